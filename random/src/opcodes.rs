//! Any vector opcode that a GPU has, read from the engine's target tables, with operands of the right kinds.
//!
//! Left out are those that use `$m0`, and those that take halves of VGPRs or only the first 128.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex};

use crate::Gpu;
use crate::registers::{Bank, Shape};
use crate::template::{Access, Filler};

/// The rows of a table in `core/tables`, each as its columns.
macro_rules! table {
    ($name:literal) => {
        include_str!(concat!("../../core/tables/", $name, ".tsv"))
            .lines()
            .filter(|line| !line.starts_with('#'))
            .map(|line| line.split('\t').collect::<Vec<_>>())
    };
}

/// `quad_perm:[1,0,0,0]`, and the broadcast within a row, which is all that 64-bit operations may use.
const DPP_QUAD_PERM: i32 = 1;
const DPP_ROW_SHARE: i32 = 0x151;

/// llc's verifier asks more of the operands of these than the tables say.
const PARTICULAR: [&str; 3] = ["V_DIV_SCALE", "V_WRITELANE", "V_FMAC_F64_e64_dpp"];

struct Opcode {
    name: &'static str,
    properties: Vec<&'static str>,
    implicit_defs: Vec<&'static str>,
    implicit_uses: Vec<&'static str>,
    defs: usize,
    operands: Vec<Operand>,
    /// The assembler's dialects that have it.
    dialects: HashSet<&'static str>,
}

struct Operand {
    role: &'static str,
    /// The register class in each hardware mode, or `-`.
    classes: &'static str,
    tied_to: Option<usize>,
    is_early_clobber: bool,
}

static OPCODES: LazyLock<Vec<Opcode>> = LazyLock::new(|| {
    let (behaviours, signatures): (Vec<_>, Vec<_>) = (table!("behaviours").collect(), table!("signatures").collect());
    let sets: Vec<_> = table!("dialect_sets").collect();
    let number = |text: &str| text.parse::<usize>().expect("tables refer to rows by number");
    let words = |text: &'static str| text.split(' ').filter(|&word| word != "-");

    let mut dialects: HashMap<_, HashSet<_>> = HashMap::new();
    for form in table!("forms").filter(|form| form[4].starts_with("V_")) {
        dialects.entry(form[4]).or_default().extend(words(sets[number(form[1])][1]));
    }
    for synonym in table!("synonyms") {
        let known = dialects.get(synonym[1]).cloned();
        dialects.entry(synonym[0]).or_default().extend(known.into_iter().flatten());
    }
    let opcode = |row: Vec<&'static str>| {
        let (behaviour, signature) = (&behaviours[number(row[1])], &signatures[number(row[2])]);
        Some(Opcode {
            name: row[0],
            dialects: dialects.remove(row[0])?,
            properties: words(behaviour[1]).collect(),
            implicit_defs: words(behaviour[2]).collect(),
            implicit_uses: words(behaviour[3]).collect(),
            defs: number(signature[1]),
            operands: words(signature[2]).map(Operand::parse).collect(),
        })
    };
    table!("opcodes").filter(|row| row[0].starts_with("V_")).filter_map(opcode).filter(Opcode::can_be_written).collect()
});

impl Operand {
    fn parse(text: &'static str) -> Self {
        let fields: Vec<_> = text.split(':').collect();
        let tied_to = fields.iter().find_map(|field| field.strip_prefix("tied")?.parse().ok());
        Self { role: fields[0], classes: fields[2], tied_to, is_early_clobber: fields.contains(&"early") }
    }

    /// The family and the width in words of its register class, such as `VReg` and 4.
    fn class(&self, gpu: &Gpu) -> Option<(&'static str, u32)> {
        let mut words = self.classes.split(['_', '|']);
        let (family, bits) = (words.next()?, words.next()?.parse::<u32>().ok()?);
        let is_lane_mask = family == "SReg" && self.classes.contains('|');
        Some((family, if is_lane_mask && gpu.wave32 { 1 } else { bits / 32 }))
    }
}

impl Opcode {
    fn has(&self, property: &str) -> bool {
        self.properties.contains(&property)
    }

    fn can_be_written(&self) -> bool {
        let is_narrow = |operand: &Operand| operand.classes.contains("_Lo128") || operand.classes.contains("_16");
        (self.has("PSEUDO") || self.has("VOPD"))
            && !self.implicit_uses.contains(&"m0")
            && !self.operands.iter().any(is_narrow)
            && !PARTICULAR.iter().any(|name| self.name.starts_with(name))
    }
}

/// The opcodes of a GPU that have this property, or whose names start with it.
fn of_kind(gpu: &Gpu, kind: &str) -> Arc<[&'static Opcode]> {
    /// By GPU, wave size and kind.
    type Known = HashMap<(u32, bool, String), Arc<[&'static Opcode]>>;
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    let find = || {
        let row = table!("dialects").find(|row| row[0] == gpu.name).expect("the tables have every GPU");
        let dialect = row[if gpu.wave32 { 2 } else { 1 }];
        let is_of_kind = |opcode: &&Opcode| opcode.has(kind) || opcode.name.starts_with(kind);
        let exists = |opcode: &&Opcode| opcode.dialects.contains(dialect) && (gpu.has_sdwa() || !opcode.has("SDWA"));
        OPCODES.iter().filter(exists).filter(is_of_kind).collect()
    };
    let mut known = KNOWN.lock().expect("no thread fails while it holds the lock");
    known.entry((gpu.number, gpu.wave32, kind.to_owned())).or_insert_with(find).clone()
}

impl Filler<'_> {
    /// An instruction of this kind, and the register that it writes.
    pub(crate) fn any_instruction(&mut self, kind: &str) -> (String, Option<String>) {
        let opcodes = of_kind(self.gpu, kind);
        assert!(!opcodes.is_empty(), "{} has no opcode of the kind {kind}", self.gpu.name);
        let opcode = self.pick(&opcodes);
        let shapes = self.shapes(opcode);
        let mut operands: Vec<String> = Vec::new();
        for (index, (operand, shape)) in opcode.operands.iter().zip(shapes).enumerate() {
            let is_updated = opcode.operands.iter().any(|other| other.tied_to == Some(index));
            operands.push(match (operand.tied_to, shape) {
                (Some(def), _) => operands[def].clone(),
                (None, Some(shape)) if is_updated => self.register(shape, Access::Update),
                (None, Some(shape)) if index < opcode.defs => self.register(shape, Access::Write),
                (None, Some(shape)) => self.register(shape, Access::Read),
                (None, None) => self.immediate(opcode, operand).to_string(),
            });
        }
        let result = operands[..opcode.defs].first().cloned();
        for (text, _) in operands.iter_mut().zip(&opcode.operands).filter(|(_, operand)| operand.is_early_clobber) {
            text.insert_str(0, "early-clobber ");
        }
        operands.extend(opcode.implicit_defs.iter().map(|name| format!("implicit-def ${name}")));
        operands.extend(opcode.implicit_uses.iter().map(|name| format!("implicit ${name}")));
        let (defs, uses) = operands.split_at(opcode.defs);
        let equals = if defs.is_empty() { "" } else { " = " };
        (format!("{}{equals}{} {}", defs.join(", "), opcode.name, uses.join(", ")), result)
    }

    /// For each operand, the kind of its register, unless it is a constant.
    fn shapes(&mut self, opcode: &Opcode) -> Vec<Option<Shape>> {
        let classes: Vec<_> = opcode.operands.iter().map(|operand| operand.class(self.gpu)).collect();
        // Before gfx10 an instruction reads one scalar or literal at most, and these kinds may read none, or only some.
        let mut takes_scalar = !classes[opcode.defs..].iter().flatten().any(|&(family, _)| family == "SReg")
            && !["DPP", "SDWA", "MAI", "PACKED"].iter().any(|property| opcode.has(property))
            && !opcode.operands.iter().any(|operand| operand.role == "Imm")
            && !opcode.implicit_uses.contains(&"vcc");
        let shape = |(operand, class): (&Operand, Option<(&str, u32)>)| {
            let (family, width) = class.filter(|_| !operand.classes.contains("_Lo256"))?;
            let bank = match family {
                "SReg" => Bank::Scalar,
                "AReg" | "AGPR" => Bank::Accumulator,
                "AV" if self.gpu.has_accumulators() && self.rng.u32(..3) == 0 => Bank::Accumulator,
                "VS" if takes_scalar && self.rng.u32(..5) == 0 => {
                    takes_scalar = false;
                    Bank::Scalar
                }
                _ => Bank::Vector,
            };
            Some((bank, width))
        };
        opcode.operands.iter().zip(classes).map(shape).collect()
    }

    fn immediate(&mut self, opcode: &Opcode, operand: &Operand) -> i32 {
        match operand.role {
            "DppCtrl" if self.gpu.number < 0x90a => DPP_QUAD_PERM,
            "DppCtrl" => DPP_ROW_SHARE,
            "RowMask" | "BankMask" => 15,
            "DstSel" | "Src0Sel" | "Src1Sel" => self.pick(&[0, 4, 5, 6, 6]),
            // These choose the formats of a product's inputs, and with them its length.
            "Cbsz" | "Blgp" | "MatrixAFmt" | "MatrixBFmt" => self.pick(&[0, 0, 1, 2, 4]),
            "Src0Modifiers" | "Src1Modifiers" | "Src2Modifiers" => {
                self.pick(if opcode.has("VOP3") { &[0, 0, 1, 4, 8, 12] } else { &[0] })
            }
            "ByteSel" => self.pick(&[0, 1, 3]),
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Module, Options};

    #[test]
    fn every_matrix_opcode_of_a_gpu_is_written() {
        for (name, kind, at_least) in [("gfx950", "MAI", 200), ("gfx1250", "WMMA", 100)] {
            let options = Options { gpus: vec![name.to_owned()], ..Options::opcodes() };
            let module = Module::random(0, 1500, &options);
            let text = module.to_string();
            let words: HashSet<_> = text.split_whitespace().collect();
            let opcodes = of_kind(&module.gpu, kind);
            let missing: Vec<_> = opcodes.iter().map(|it| it.name).filter(|name| !words.contains(name)).collect();
            assert!(opcodes.len() >= at_least && missing.is_empty(), "of {}: {missing:?}", opcodes.len());
        }
    }
}
