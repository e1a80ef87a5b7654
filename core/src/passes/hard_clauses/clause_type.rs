//! Which instructions may share a clause.

use crate::ir::Inst;
use crate::target::{Feature, Generation, Prop, Role, Subtarget};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseType {
    /// Buffer, global and scratch instructions, and the image instructions of gfx10 and gfx12.
    Vmem(Access),
    Flat(Access),
    /// Those of gfx11.
    Image(Access),
    Sample,
    Bvh,
    Smem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    Atomic,
    /// gfx10 does not tell those two apart.
    LoadOrAtomic,
    /// gfx12.5 tells none of them apart.
    Any,
}

/// Why an instruction is in no clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Illegal {
    /// It is no scalar or vector memory instruction. LLVM makes no clauses of LDS or ALU instructions.
    OtherUnit,
    StoreBeforeGfx11,
    /// On gfx10.1, an image instruction whose address registers are not adjacent must stay out of clauses.
    NsaClauseBug,
    /// It moves no data through registers, as a cache operation or a DMA into LDS.
    NoAddress,
}

impl ClauseType {
    pub(super) fn of(inst: &Inst, subtarget: &Subtarget) -> Result<Self, Illegal> {
        if !inst.has(Prop::VMEM | Prop::SMRD) {
            return Err(Illegal::OtherUnit);
        }
        let is_gfx10 = subtarget.generation() < Generation::Gfx11;
        let access = match (inst.may_load(), inst.may_store()) {
            (false, false) => return Err(Illegal::NoAddress),
            (false, true) if is_gfx10 => return Err(Illegal::StoreBeforeGfx11),
            (true, _) if is_gfx10 => Access::LoadOrAtomic,
            _ if subtarget.has(Feature::Gfx1250Insts) => Access::Any,
            (true, false) => Access::Load,
            (false, true) => Access::Store,
            (true, true) => Access::Atomic,
        };
        let is_image = inst.has(Prop::MIMG);
        if is_image && is_gfx10 && subtarget.has(Feature::NsaClauseBug) && inst.position(Role::Vaddr1).is_some() {
            return Err(Illegal::NsaClauseBug);
        }
        Ok(if inst.has(Prop::SMRD) {
            Self::Smem
        } else if inst.has(Prop::FLAT) && !inst.has(Prop::SEGMENT_SPECIFIC_FLAT) {
            Self::Flat(access)
        } else if !is_image || is_gfx10 {
            Self::Vmem(access)
        } else if inst.has(Prop::IMAGE_BVH) {
            Self::Bvh
        } else if inst.has(Prop::IMAGE_SAMPLER | Prop::IMAGE_MSAA) {
            Self::Sample
        } else {
            Self::Image(access)
        })
    }
}
