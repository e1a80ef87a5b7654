//! Random functions of the LLVM IR that mirx compiles. They always end, and nothing that they do is undefined.
//!
//! Blocks branch forward anywhere, and back to any block that dominates them while a counter lasts. A few variables go
//! through phis in every block, and any value of a dominating block may be used too.

use std::fmt::Write;

use fastrand::Rng;

/// `-mcpu` and `-mattr` for each generation and wave size that llc 20 has.
pub const TARGETS: [(&str, &str); 16] = [
    ("gfx600", ""),
    ("gfx700", ""),
    ("gfx701", "+flat-for-global"),
    ("gfx803", ""),
    ("gfx900", ""),
    ("gfx908", "+enable-flat-scratch"),
    ("gfx90a", ""),
    ("gfx942", ""),
    ("gfx950", "+unaligned-access-mode"),
    ("gfx1010", ""),
    ("gfx1030", "+wavefrontsize64"),
    ("gfx1100", ""),
    ("gfx1100", "+wavefrontsize64"),
    ("gfx1151", ""),
    ("gfx1201", ""),
    ("gfx1201", "+wavefrontsize64"),
];

const INTEGERS: [u32; 12] = [1, 8, 8, 16, 16, 32, 32, 32, 64, 64, 24, 37];
const POINTERS: [&str; 3] = ["ptr addrspace(1)", "ptr addrspace(3)", "ptr"];
const SCOPES: [&str; 8] = ["", "", "agent", "workgroup", "wavefront", "singlethread", "one-as", "agent-one-as"];
const PRELUDE: &str = "\
%record = type { i8, i64, [4 x i64] }
declare i64 @wide(i32, i64)
declare hidden i16 @narrow(i8 zeroext, i16 signext, i1 zeroext)
declare <4 x half> @vector()
!0 = !{!\"colour\", !\"red\"}
!1 = !{!\"amdgpu-synchronize-as\", !\"local\"}
!2 = !{!0, !1}
";

/// A module and the flags to compile it with. The seed also picks one of [`TARGETS`]. Pointer arguments must be
/// multiples of 8.
pub fn module(seed: u64, functions: usize) -> (String, Vec<String>) {
    let (gpu, features) = TARGETS[seed as usize % TARGETS.len()];
    let (mut rng, mut text) = (Rng::with_seed(seed), PRELUDE.to_owned());
    let pointers = &POINTERS[..if gpu == "gfx600" { 2 } else { 3 }];
    for index in 0..functions {
        text += &Writer { rng: &mut rng, pointers, text: String::new(), values: Vec::new(), count: 0 }.function(index);
    }
    (text, vec!["-mtriple=amdgcn".into(), format!("-mcpu={gpu}"), format!("-mattr={features}")])
}

/// A type and a name.
type Value = (String, String);

struct Writer<'a> {
    rng: &'a mut Rng,
    pointers: &'a [&'a str],
    /// The block so far, and the values that it may use.
    text: String,
    values: Vec<Value>,
    count: usize,
}

impl Writer<'_> {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn temporary(&mut self, code: String) -> String {
        self.count += 1;
        _ = writeln!(self.text, "  %t{} = {code}", self.count);
        format!("%t{}", self.count)
    }

    fn define(&mut self, ty: &str, code: String) -> String {
        let name = self.temporary(code);
        self.values.push((ty.into(), name.clone()));
        name
    }

    /// One of the latest values of a type.
    fn existing(&mut self, ty: &str) -> Option<String> {
        let names: Vec<_> = self.values.iter().rev().filter(|it| it.0 == ty).map(|it| it.1.clone()).take(4).collect();
        self.rng.choice(names)
    }

    fn value(&mut self, ty: &str) -> String {
        let Some(bits) = ty.strip_prefix('i').and_then(|bits| bits.parse::<u32>().ok()) else {
            return self.existing(ty).expect("each kind of pointer is an argument");
        };
        match (self.rng.u32(..8), self.existing(ty)) {
            (0 | 1, _) => {
                let (small, any) = (self.rng.i64(-70..70), self.rng.i64(..));
                let number = self.pick(&[0, 1, -1, 3, 8, 255, -256, 0xffff, -0x10000, 1 << 32, small, small, any]);
                if bits == 1 {
                    (number & 1 == 1).to_string()
                } else {
                    (number << (64 - bits) >> (64 - bits)).to_string()
                }
            }
            (3.., Some(name)) => name,
            _ => self.cast_to(bits),
        }
    }

    fn cast_to(&mut self, bits: u32) -> String {
        let recent = self.values[self.values.len().saturating_sub(12)..].to_vec();
        let (from, name) = self.pick(&recent);
        let cast = match from[1..].parse::<u32>() {
            Err(_) => "ptrtoint",
            Ok(from) if from < bits => self.word("zext sext"),
            Ok(from) if from > bits => "trunc",
            Ok(_) => "bitcast",
        };
        self.define(&format!("i{bits}"), format!("{cast} {from} {name} to i{bits}"))
    }

    fn any_type(&mut self) -> String {
        if self.rng.u32(..8) == 0 { self.pick(self.pointers).into() } else { format!("i{}", self.pick(&INTEGERS)) }
    }

    fn comparison(&mut self) -> String {
        let (ty, test) = (self.any_type(), self.word("eq ne ult ule ugt uge slt sle sgt sge"));
        let (a, b) = (self.value(&ty), self.value(&ty));
        let holds = self.define("i1", format!("icmp {test} {ty} {a}, {b}"));
        if self.rng.u32(..4) == 0 {
            self.define(&ty, format!("select i1 {holds}, {ty} {a}, {ty} {b}"));
        }
        holds
    }

    fn condition(&mut self) -> String {
        if self.rng.bool() { self.comparison() } else { self.value("i1") }
    }

    fn arithmetic(&mut self) {
        let bits = self.pick(&INTEGERS);
        let divides = bits > 1 && self.rng.u32(..8) == 0;
        let op =
            self.word(if divides { "udiv sdiv urem srem" } else { "add add sub mul and and or or xor shl lshr ashr" });
        let ty = format!("i{bits}");
        let (a, mut b) = (self.value(&ty), self.value(&ty));
        if divides {
            // Neither 0 nor -1.
            let even = self.temporary(format!("and {ty} {b}, -2"));
            b = self.temporary(format!("or {ty} {even}, 2"));
        } else if op.contains("sh") && self.rng.bool() {
            b = self.rng.u32(..bits).to_string();
        } else if op.contains("sh") {
            b = self.temporary(format!("and {ty} {b}, {}", (1 << bits.ilog2()) - 1));
        }
        self.define(&ty, format!("{op} {ty} {a}, {b}"));
    }

    fn pointer(&mut self) {
        let ty = self.pick(self.pointers);
        let (base, bits) = (self.value(ty), self.pick(&[8, 32, 64]));
        let index = self.value(&format!("i{bits}"));
        let index = self.temporary(format!("ashr i{bits} {index}, {}", bits - 3));
        match self.rng.u32(..5) {
            0 => self.define(ty, format!("getelementptr %record, {ty} {base}, i32 1, i32 2, i{bits} {index}")),
            1 if ty != "ptr" && self.pointers.contains(&"ptr") => {
                let flat = self.define("ptr", format!("addrspacecast {ty} {base} to ptr"));
                self.define(ty, format!("addrspacecast ptr {flat} to {ty}"))
            }
            2 => {
                let number = self.temporary(format!("ptrtoint {ty} {base} to i64"));
                self.define(ty, format!("inttoptr i64 {number} to {ty}"))
            }
            _ => self.define(ty, format!("getelementptr inbounds i64, {ty} {base}, i{bits} {index}")),
        };
    }

    fn atomicity(&mut self, orderings: &'static str) -> String {
        format!("syncscope(\"{}\") {}", self.pick(&SCOPES), self.word(orderings))
    }

    fn memory(&mut self) {
        const ALL: &str = "monotonic acquire release acq_rel seq_cst";
        const FENCES: &str = "acquire release acq_rel seq_cst";
        let kind = self.rng.u32(..10);
        let bits = if kind < 4 { self.pick(&INTEGERS) } else { self.pick(&[8, 16, 32, 64]) };
        let least = if kind < 4 { 1 } else { bits / 8 };
        let (align, space) = (self.pick(&[1, 2, 4, 8]).max(least), self.pick(self.pointers));
        let (base, offset) = (self.value(space), self.pick(&[0, 0, 1, 2, 3, -1, 5000]) * i64::from(align));
        let address = format!("{space} {}", self.temporary(format!("getelementptr i8, {space} {base}, i32 {offset}")));
        let (ty, tag) = (format!("i{bits}"), self.pick(&["", "", ", !mmra !0", ", !mmra !1", ", !mmra !2"]));
        let (value, volatile) = (self.value(&ty), self.pick(&["", "", "volatile "]));
        let end = format!(", align {align}{tag}");
        match kind {
            // Only what was stored as such may be loaded as a type that does not fill its bytes.
            0 | 1 if bits % 8 == 0 => _ = self.define(&ty, format!("load {volatile}{ty}, {address}{end}")),
            0..4 => {
                _ = writeln!(self.text, "  store {volatile}{ty} {value}, {address}{end}");
                self.define(&ty, format!("load volatile {ty}, {address}{end}"));
            }
            4 => {
                let how = self.atomicity("unordered monotonic acquire seq_cst");
                self.define(&ty, format!("load atomic {volatile}{ty}, {address} {how}{end}"));
            }
            5 => {
                let (how, fence) = (self.atomicity("unordered monotonic release seq_cst"), self.atomicity(FENCES));
                _ = writeln!(self.text, "  store atomic {ty} {value}, {address} {how}{end}\n  fence {fence}{tag}");
            }
            6 => {
                let expected = if self.rng.bool() {
                    self.temporary(format!("load {ty}, {address}{end}"))
                } else {
                    self.value(&ty)
                };
                let (weak, how, failure) =
                    (self.pick(&["", "", "weak "]), self.atomicity(ALL), self.word("monotonic acquire seq_cst"));
                let pair = self.temporary(format!(
                    "cmpxchg {weak}{volatile}{address}, {ty} {expected}, {ty} {value} {how} {failure}{end}"
                ));
                self.define(&ty, format!("extractvalue {{ {ty}, i1 }} {pair}, 0"));
                self.define("i1", format!("extractvalue {{ {ty}, i1 }} {pair}, 1"));
            }
            _ => {
                let op =
                    self.word("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat");
                let how = self.atomicity(ALL);
                self.define(&ty, format!("atomicrmw {volatile}{op} {address}, {ty} {value} {how}{end}"));
            }
        }
    }

    fn instruction(&mut self) {
        match self.rng.u32(..40) {
            0..20 => self.arithmetic(),
            20..23 => _ = self.comparison(),
            23..26 => {
                let ty = self.any_type();
                let (holds, a, b) = (self.condition(), self.value(&ty), self.value(&ty));
                self.define(&ty, format!("select i1 {holds}, {ty} {a}, {ty} {b}"));
            }
            26..29 => self.pointer(),
            29 => {
                let [a, b, c, d, e] = ["i32", "i64", "i8", "i16", "i1"].map(|ty| self.value(ty));
                _ = match self.rng.u32(..3) {
                    0 => self.define("i64", format!("call i64 @wide(i32 {a}, i64 {b})")),
                    1 => self.define(
                        "i16",
                        format!("tail call i16 @narrow(i8 zeroext {c}, i16 signext {d}, i1 zeroext {e})"),
                    ),
                    _ => self.temporary("call <4 x half> @vector()".into()),
                };
            }
            _ => self.memory(),
        }
    }

    /// Each block's successors, and its dominators as a set of bits.
    fn graph(&mut self) -> (Vec<Vec<usize>>, Vec<u32>) {
        let count = self.rng.usize(1..=10);
        let (mut successors, mut dominators) = (Vec::new(), vec![u32::MAX; count]);
        dominators[0] = 0;
        for block in 0..count {
            dominators[block] |= 1 << block;
            let wanted = if block + 1 == count { 0 } else { self.pick(&[0, 1, 1, 2, 2, 2, 2, 4]) };
            let mut targets: Vec<_> = (0..wanted).map(|_| self.rng.usize(block + 1..count)).collect();
            if dominators.get(block + 1) == Some(&u32::MAX) && !targets.contains(&(block + 1)) {
                targets.push(block + 1);
            }
            targets.iter().for_each(|&target| dominators[target] &= dominators[block]);
            let header = self.rng.choice((1..=block).filter(|it| dominators[block] >> it & 1 == 1).collect::<Vec<_>>());
            targets.extend(header.filter(|_| targets.len() == 1 && self.rng.u32(..4) > 0));
            successors.push(targets);
        }
        (successors, dominators)
    }

    /// Ends a block. Going back uses up `fuel`.
    fn branch(&mut self, block: usize, targets: &[usize], fuel: &mut String, result: &str) -> String {
        match *targets {
            [] => format!("ret {result} {}", self.value(result)),
            [only] => format!("br label %b{only}"),
            [forward, back] if back <= block => {
                *fuel = self.temporary(format!("sub i32 {fuel}, 1"));
                let (lasts, other) = (self.temporary(format!("icmp sgt i32 {fuel}, 0")), self.condition());
                let again = if self.rng.bool() { lasts } else { self.temporary(format!("and i1 {lasts}, {other}")) };
                format!("br i1 {again}, label %b{back}, label %b{forward}")
            }
            [then, otherwise] => format!("br i1 {}, label %b{then}, label %b{otherwise}", self.condition()),
            [default, ref cases @ ..] => {
                let number = self.value("i8");
                let number = self.temporary(format!("and i8 {number}, 3"));
                let cases: String =
                    cases.iter().enumerate().map(|(case, to)| format!("i8 {case}, label %b{to} ")).collect();
                format!("switch i8 {number}, label %b{default} [ {cases}]")
            }
        }
    }

    fn function(mut self, index: usize) -> String {
        let mut types: Vec<String> = self.pointers.iter().map(|&ty| ty.into()).collect();
        types.extend(["i32".into(), self.any_type(), self.any_type(), self.any_type()]);
        let arguments: Vec<Value> = types.into_iter().zip(0..).map(|(ty, at)| (ty, format!("%a{at}"))).collect();
        let variables = ["i1".into(), self.any_type(), self.any_type()];
        let (result, (successors, dominators)) = (self.any_type(), self.graph());
        // Each block's text, its own values, and what it hands on: the fuel, then the variables.
        let mut blocks: Vec<(String, Vec<Value>, Vec<String>)> = Vec::new();
        for (block, targets) in successors.iter().enumerate() {
            let above = blocks.iter().enumerate().filter(|(it, _)| dominators[block] >> it & 1 == 1);
            self.values = arguments.iter().chain(above.flat_map(|(_, it)| &it.1)).cloned().collect();
            let inherited = self.values.len();
            let mut fuel = format!("%b{block}.0");
            if block == 0 {
                let start = self.value("i32");
                fuel = if self.rng.bool() { "4".into() } else { self.temporary(format!("and i32 {start}, 7")) };
            } else {
                self.values.extend(variables.iter().zip(1..).map(|(ty, at)| (ty.clone(), format!("%b{block}.{at}"))));
            }
            (0..self.rng.u32(..6)).for_each(|_| self.instruction());
            // Storing a value makes any mistake in it show.
            let (ty, name) = self.values[self.values.len() - 1].clone();
            if self.rng.u32(..4) > 0 {
                _ = writeln!(self.text, "  store volatile {ty} {name}, {} %a0, align 8", POINTERS[0]);
            }
            let values = variables.clone().map(|ty| self.value(&ty));
            let end = self.branch(block, targets, &mut fuel, &result);
            let text = format!("{}  {end}\n", std::mem::take(&mut self.text));
            blocks.push((text, self.values.split_off(inherited), [fuel].into_iter().chain(values).collect()));
        }
        let parameters: Vec<_> = arguments.iter().map(|(ty, name)| format!("{ty} {name}")).collect();
        let extension = if result.starts_with('i') { self.pick(&["", "zeroext ", "signext "]) } else { "" };
        let mut text = format!("define {extension}{result} @f{index}({}) {{\n", parameters.join(", "));
        for (block, (body, ..)) in blocks.iter().enumerate() {
            _ = writeln!(text, "b{block}:");
            for (at, ty) in
                ["i32"].into_iter().chain(variables.iter().map(String::as_str)).enumerate().filter(|_| block > 0)
            {
                let edges = successors.iter().enumerate().flat_map(|(from, to)| to.iter().map(move |&to| (from, to)));
                let inputs =
                    edges.filter(|it| it.1 == block).map(|(from, _)| format!("[ {}, %b{from} ]", blocks[from].2[at]));
                _ = writeln!(text, "  %b{block}.{at} = phi {ty} {}", inputs.collect::<Vec<_>>().join(", "));
            }
            text += body;
        }
        text + "}\n"
    }
}
