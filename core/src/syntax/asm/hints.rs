//! What assembly says of the GPU that it is for.

use crate::ir::Assembly;
use crate::target::{Families, Gpu, Os, Subtarget};

/// One GPU for each way of counting, the most used first.
const TYPICAL: [&str; 8] = ["gfx942", "gfx1100", "gfx1201", "gfx1030", "gfx1250", "gfx803", "gfx700", "gfx600"];

/// More than any GPU's name takes.
const LONGEST_NAME: usize = 32;

/// The GPUs that `text` names, as in `amdgcn-amd-amdhsa--gfx90a:xnack-` or "fails on gfx942".
pub fn mentions(text: &str) -> impl Iterator<Item = Gpu> {
    memchr::memmem::find_iter(text.as_bytes(), "gfx").filter_map(|at| {
        let rest = &text[at..text.floor_char_boundary(at + LONGEST_NAME)];
        let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').next()?;
        Gpu::named(name).or_else(|| Gpu::named(name.split('-').next()?))
    })
}

/// The one GPU that `text` names, if it names no other.
pub fn sole_mention(text: &str) -> Option<Gpu> {
    let mut gpus = mentions(text);
    gpus.next().filter(|&first| gpus.all(|gpu| gpu == first))
}

fn family(gpu: Gpu) -> Families {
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
pub fn is_too_old(family: Families, families: Families) -> bool {
    families.bits().trailing_zeros() > family.bits().trailing_zeros()
}
