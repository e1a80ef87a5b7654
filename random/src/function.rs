//! One random function: its blocks, its text, and the ways to make it smaller.

mod late;
mod masks;
mod memory_model;

use std::fmt;

use fastrand::Rng;

use crate::registers::Registers;
use crate::template::{Family, Filler, Template};
use crate::{Gpu, Options};

/// `Display` gives the function's YAML document.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    is_entry: bool,
    tracks_liveness: bool,
    attributes: Vec<&'static str>,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
struct Block {
    /// An item is one instruction, or several lines that stand or fall together.
    items: Vec<String>,
    /// A conditional branch: its text with `@` for the target, and the target.
    branch: Option<(String, usize)>,
    exit: Exit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Exit {
    FallThrough,
    Jump(usize),
    End(&'static str),
}

const BRANCHES: [&str; 4] = [
    "S_CMP_LG_U32 {s1}, 0, implicit-def $scc ; S_CBRANCH_SCC1 @, implicit $scc",
    "{vcc} = S_AND_{B} {exec}, {m}, implicit-def dead $scc ; S_CBRANCH_VCCNZ @, implicit $vcc",
    "S_CBRANCH_EXECZ @, implicit $exec",
    "{>m} = V_CMP_LT_I32_e64 {v1}, {v1}, implicit $exec ; {>v1} = V_CNDMASK_B32_e64 0, 0, 0, 1, {=}, implicit $exec ; \
     {>m} = V_CMP_NE_U32_e64 1, {=}, implicit $exec ; {vcc} = S_AND_{B} {exec}, {=}, implicit-def dead $scc ; \
     S_CBRANCH_VCCNZ @, implicit $vcc",
];
/// These read a flag that nothing before them need have set, which only allocated code may do.
const BARE_BRANCHES: [&str; 2] = ["S_CBRANCH_SCC0 @, implicit $scc", "S_CBRANCH_VCCZ @, implicit $vcc"];
const RETURNS: [&str; 4] = [
    "SI_RETURN",
    "S_SETPC_B64_return undef $sgpr30_sgpr31",
    "SI_RETURN_TO_EPILOG",
    "SI_TCRETURN undef $sgpr4_sgpr5, @callee, 0, csr_amdgpu",
];
const ATTRIBUTES: [&str; 5] = [
    "noinline optnone",
    "\"amdgpu-expert-scheduling-mode\"=\"true\"",
    "\"amdgpu-expand-waitcnt-profiling\"",
    "\"amdgpu-no-flat-scratch-init\"",
    "\"amdgpu-dynamic-vgpr-block-size\"=\"16\"",
];

/// The instructions that one function draws from.
struct Palette {
    families: Vec<Vec<&'static Template>>,
    bundles: bool,
}

impl Palette {
    fn random(rng: &mut Rng, gpu: &Gpu, options: &Options) -> Self {
        let one_in = rng.u32(2..7);
        let mut chosen = [&Family::ALL[..], &options.with].concat();
        chosen.retain(|family| !options.without.contains(family) && rng.u32(..one_in) == 0);
        chosen.extend(&options.always);
        let rows = |&family: &Family| -> Vec<_> {
            Template::available(gpu, options.virtual_registers).filter(|row| row.family == family).collect()
        };
        Self {
            families: chosen.iter().map(rows).filter(|rows| !rows.is_empty()).collect(),
            bundles: chosen.contains(&Family::Bundle)
                && !options.virtual_registers
                && !gpu.features.contains(&"+precise-memory"),
        }
    }

    fn template(&self, rng: &mut Rng) -> &'static Template {
        let rows = &self.families[rng.usize(..self.families.len())];
        rows[rng.usize(..rows.len())]
    }

    fn items(&self, filler: &mut Filler, length: usize) -> Vec<String> {
        let mut items = Vec::new();
        for _ in 0..length {
            let template = self.template(filler.rng);
            match filler.rng.u32(..120) {
                // A run that may overflow a counter.
                0 if length > 8 => items.extend((0..filler.rng.usize(6..70)).map(|_| filler.fill(template.text))),
                1..20 if self.bundles => items.extend(self.bundle(filler)),
                _ => items.push(filler.fill(template.text)),
            }
        }
        items
    }

    fn bundle(&self, filler: &mut Filler) -> Option<String> {
        filler.named.clear();
        let mut members = String::new();
        for _ in 0..3 {
            let template = self.template(filler.rng);
            // llc corrupts a bundle when it deletes a wait or follows an `s_setreg` inside it, and looks for calls at
            // the top level.
            let stands_alone =
                [Family::Fence, Family::Call, Family::Debug, Family::Gds, Family::Setreg].contains(&template.family);
            if !stands_alone && !template.text.starts_with("S_WAIT") {
                members.extend(filler.fill(template.text).lines().map(|line| format!("  {line}\n")));
            }
        }
        (!members.is_empty()).then(|| format!("BUNDLE {} {{\n{members}}}", filler.named.join(", ")))
    }
}

impl Function {
    pub(crate) fn random(name: String, rng: &mut Rng, gpu: &Gpu, options: &Options) -> Self {
        let palette = Palette::random(rng, gpu, options);
        let is_entry = rng.u32(..3) != 0;
        let mut attributes = ATTRIBUTES.to_vec();
        attributes.retain(|text| {
            options.rare_modes && rng.u32(..12) == 0 && (gpu.number >= 0x1200 || !text.contains("dynamic-vgpr"))
        });
        let count = rng.usize(1..=options.max_blocks);
        let max_length = rng.usize(options.max_block_length.div_ceil(4)..=options.max_block_length);
        let registers = Registers::new(rng, gpu, options);
        let mut filler = Filler { rng, gpu, registers, named: Vec::new() };
        let mut blocks: Vec<Block> = Vec::new();
        for index in 0..count {
            let length = filler.rng.usize(..=max_length);
            let items = palette.items(&mut filler, length);
            let next_is_reached = blocks.iter().any(|block| block.branch.as_ref().is_some_and(|b| b.1 == index + 1));
            let (branch, exit) = ending(&mut filler, index, count, is_entry, next_is_reached);
            blocks.push(Block { items, branch, exit });
            filler.registers.end_block(index == 0);
        }
        blocks[0].items.splice(0..0, filler.registers.into_arguments());
        Self { name, is_entry, tracks_liveness: options.virtual_registers, attributes, blocks }
    }

    /// The same function with no debug instructions.
    pub fn without_debug_instructions(&self) -> Self {
        self.edited(|copy| copy.remove_items("DBG_"))
    }

    pub(crate) fn remove_items(&mut self, start: &str) {
        self.blocks.iter_mut().for_each(|block| block.items.retain(|item| !item.starts_with(start)));
    }

    /// Functions that lack one piece of this one, the boldest cuts first. With virtual registers, some are invalid.
    pub fn smaller(&self) -> Vec<Self> {
        let mut smaller = Vec::new();
        let mut length = self.blocks.iter().map(|block| block.items.len()).max().unwrap_or(0);
        while length > 0 {
            for (index, block) in self.blocks.iter().enumerate().filter(|(_, block)| block.items.len() >= length.min(2))
            {
                for start in (0..block.items.len()).step_by(length) {
                    let cut = start..block.items.len().min(start + length);
                    smaller.push(self.edited(|copy| drop(copy.blocks[index].items.drain(cut))));
                }
            }
            length /= 2;
        }
        for (index, block) in self.blocks.iter().enumerate() {
            let is_last = index + 1 == self.blocks.len();
            if block.branch.is_some() {
                smaller.push(self.edited(|copy| copy.blocks[index].branch = None));
            } else if block.exit == Exit::FallThrough {
                smaller.push(self.edited(|copy| copy.join_with_next(index)));
            }
            if block.exit != Exit::FallThrough && !is_last {
                smaller.push(self.edited(|copy| copy.blocks[index].exit = Exit::FallThrough));
            }
        }
        smaller.extend((0..self.attributes.len()).map(|index| self.edited(|copy| _ = copy.attributes.remove(index))));
        smaller
    }

    fn edited(&self, edit: impl FnOnce(&mut Self)) -> Self {
        let mut copy = self.clone();
        edit(&mut copy);
        copy
    }

    fn join_with_next(&mut self, index: usize) {
        let first = self.blocks.remove(index);
        self.blocks[index].items.splice(0..0, first.items);
        for block in &mut self.blocks {
            let jump = if let Exit::Jump(target) = &mut block.exit { Some(target) } else { None };
            for target in block.branch.as_mut().map(|(_, target)| target).into_iter().chain(jump) {
                *target -= usize::from(*target > index);
            }
        }
    }

    /// The function in LLVM IR, with the pointers that memory operands name.
    pub(crate) fn definition(&self) -> String {
        let pointers =
            [0, 1, 3].map(|space| format!("ptr addrspace({space}) %a{space}, ptr addrspace({space}) %b{space}"));
        let convention = if self.is_entry { "amdgpu_kernel " } else { "" };
        format!(
            "define {convention}void @{}({}) {} {{ ret void }}",
            self.name,
            pointers.join(", "),
            self.attributes.join(" ")
        )
    }
}

/// How a block ends. With virtual registers, every block stays reachable and nothing branches to the entry.
fn ending(
    filler: &mut Filler,
    index: usize,
    count: usize,
    is_entry: bool,
    next_is_reached: bool,
) -> (Option<(String, usize)>, Exit) {
    let allocated = !filler.registers.are_virtual();
    let rng = &mut *filler.rng;
    let end = Exit::End(if is_entry { "S_ENDPGM 0" } else { RETURNS[rng.usize(..RETURNS.len())] });
    if index + 1 == count {
        return (None, end);
    }
    let lowest = usize::from(!allocated || rng.u32(..10) != 0);
    let exit = match rng.u32(..12) {
        0..3 if next_is_reached => Exit::Jump(rng.usize(index + 1..count)),
        3 if next_is_reached => return (None, end),
        4 if next_is_reached || allocated => Exit::Jump(rng.usize(lowest..count)),
        5 => Exit::Jump(index + 1),
        _ => Exit::FallThrough,
    };
    let target = match rng.u32(..6) {
        0 | 1 => return (None, exit),
        2 => index.max(lowest),
        _ => rng.usize(lowest..count),
    };
    let texts = if allocated && rng.bool() { &BARE_BRANCHES[..] } else { &BRANCHES[..] };
    let text = texts[rng.usize(..texts.len())];
    (Some((filler.fill(text), target)), exit)
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "---\nname: {}\ntracksRegLiveness: {}", self.name, self.tracks_liveness)?;
        writeln!(f, "machineFunctionInfo:\n  isEntryFunction: {}\nbody: |", self.is_entry)?;
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(f, "  bb.{index}:")?;
            let branch = block.branch.as_ref().map(|(text, target)| text.replace('@', &format!("%bb.{target}")));
            let exit = match block.exit {
                Exit::FallThrough => None,
                Exit::Jump(target) => Some(format!("S_BRANCH %bb.{target}")),
                Exit::End(text) => Some(text.to_owned()),
            };
            for line in block.items.iter().chain(&branch).chain(&exit).flat_map(|item| item.lines()) {
                writeln!(f, "    {line}")?;
            }
        }
        writeln!(f, "...")
    }
}
