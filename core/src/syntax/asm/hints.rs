//! What assembly says of the GPU that it is for.

use super::environment::Environment;
use super::expand::CodeLine;
use super::expression::split_name;
use super::instruction::mnemonic_of;
use super::line::split_string;
use crate::ir::Assembly;
use crate::target::{Families, Gpu, Os, Subtarget};

/// One GPU for each way of counting, the most used first.
const TYPICAL: [&str; 8] = ["gfx942", "gfx1100", "gfx1201", "gfx1030", "gfx1250", "gfx803", "gfx700", "gfx600"];

/// More than any GPU's name takes.
const LONGEST_NAME: usize = 32;

/// The GPUs that `text` names, as in `amdgcn-amd-amdhsa--gfx90a:xnack-` or "fails on gfx942".
fn mentions(text: &str) -> impl Iterator<Item = Gpu> {
    memchr::memmem::find_iter(text.as_bytes(), "gfx").filter_map(|at| {
        let rest = &text[at..text.floor_char_boundary(at + LONGEST_NAME)];
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()?;
        Gpu::named(name).or_else(|| Gpu::named(name.split('-').next()?))
    })
}

/// The one GPU that `text` names, if it names no other.
fn sole_mention(text: &str) -> Option<Gpu> {
    let mut gpus = mentions(text);
    gpus.next().filter(|&first| gpus.all(|gpu| gpu == first))
}

/// The GPU in the operand of `.amdgcn_target`. `None` if it leaves that open. The error is a name that is not known.
pub fn target_gpu(operands: &str) -> Result<Option<Gpu>, &str> {
    let target = split_string(operands).map_or(operands, |(target, _)| target);
    // The triple has four parts, and features follow the GPU's name.
    let name = target.splitn(5, '-').nth(4).and_then(|gpu| gpu.split([':', '+']).next()).unwrap_or("");
    match Gpu::named(name).or_else(|| mentions(target).next()) {
        None if matches!(name, "gfx940" | "gfx941") => Ok(Gpu::named("gfx942")),
        None if !name.is_empty() || target.contains("gfx") => Err(target.find("gfx").map_or(name, |at| &target[at..])),
        gpu => Ok(gpu),
    }
}

/// Whether the operand of `.amdgcn_target` has XNACK on or off. Code object version 3 wrote `+xnack`.
pub fn target_xnack(operands: &str) -> Option<bool> {
    operands.contains("xnack").then(|| !operands.contains("xnack-"))
}

/// The families that have all of these mnemonics. An older name that they still accept does not rule them out.
fn narrowed(mnemonics: impl Iterator<Item = Families>) -> Families {
    mnemonics.fold(Families::all(), |known, next| match known & next {
        both if !both.is_empty() => both,
        _ if next.bits() > known.bits() => next,
        _ => known,
    })
}

/// The GPU for which the text is expanded and read, until an `.amdgcn_target` names another.
#[derive(Debug)]
pub struct Assumption {
    pub gpu: Gpu,
    /// By the first directive that no conditional or macro holds.
    pub declared: Option<Gpu>,
    pub mentioned: Option<Gpu>,
    /// If neither a directive nor a flag names the GPU: those that have the mnemonics.
    pub families: Option<Families>,
}

impl Assumption {
    /// `whole` is the text before its repair, since the prose round a fence may name the GPU.
    pub fn new(code: &[CodeLine], whole: &str, environment: &Environment) -> Self {
        let (declared, mentioned) = (first_declared(code), sole_mention(whole));
        match environment.gpu_override.or(declared).or(environment.gpu) {
            Some(gpu) => Self { gpu, declared, mentioned, families: None },
            None => {
                let mnemonics = code.iter().filter_map(|line| mnemonic_of(&line.text));
                Self::guess(mentioned, narrowed(mnemonics.map(|mnemonic| mnemonic.families())))
            }
        }
    }

    fn guess(mentioned: Option<Gpu>, families: Families) -> Self {
        let plausible = mentioned.filter(|&gpu| !is_too_old(family(gpu), families));
        let gpu = plausible.or_else(|| typical_gpus(families).next()).expect("each family has a typical GPU");
        Self { gpu, declared: None, mentioned, families: Some(families) }
    }
}

fn first_declared(code: &[CodeLine]) -> Option<Gpu> {
    let mut depth = 0_usize;
    for line in code.iter().filter(|line| line.text.starts_with('.')) {
        match split_name(&line.text) {
            (".amdgcn_target" | ".amd_amdgpu_isa", operands) if depth == 0 => return target_gpu(operands).ok()?,
            (".endif" | ".endm" | ".endmacro", _) => depth = depth.saturating_sub(1),
            (directive, _) if directive == ".macro" || directive.starts_with(".if") => depth += 1,
            _ => {}
        }
    }
    None
}

pub fn family(gpu: Gpu) -> Families {
    Families::of(&Subtarget::new(Some(gpu), Os::Unknown, "").0)
}

/// A GPU for each way of counting that these families have, the most used first.
pub fn typical_gpus(families: Families) -> impl Iterator<Item = Gpu> {
    TYPICAL.into_iter().filter_map(Gpu::named).filter(move |&gpu| families.intersects(family(gpu)))
}

impl Assembly {
    /// The GPU that a comment or the prose round the code names, unless it is too old for the mnemonics.
    pub fn plausible_mention(&self) -> Option<Gpu> {
        self.mentioned.filter(|&gpu| !is_too_old(family(gpu), self.families))
    }
}

/// Whether every one of `families` is newer than `family`.
fn is_too_old(family: Families, families: Families) -> bool {
    families.bits().trailing_zeros() > family.bits().trailing_zeros()
}
