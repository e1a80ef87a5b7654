//! An instruction, and the questions that the pass asks of it.

use std::ops::Deref;

use super::model::Model;
use crate::analysis::alias::excludes_space;
use crate::ir::{AddressSpace, Function, Inst, InstId, MemOperand};
use crate::target::{Feature, Prop};

bitflags::bitflags! {
    /// A set of LLVM's `VmemType`s. Only results of one type are written in order.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct VmemTypes: u8 {
        const NOSAMPLER = 1;
        const SAMPLER = 1 << 1;
        const BVH = 1 << 2;
    }
}

#[derive(Clone, Copy)]
pub struct InstRef<'a> {
    pub id: InstId,
    inst: &'a Inst,
    props: Prop,
}

impl Deref for InstRef<'_> {
    type Target = Inst;

    fn deref(&self) -> &Inst {
        self.inst
    }
}

impl<'a> InstRef<'a> {
    /// A bundle's first instruction also loads, stores, calls and ends the block for the others.
    pub fn new(function: &'a Function, id: InstId) -> Self {
        let inst = &function[id];
        let mut props = inst.opcode.props();
        if inst.is_inline_asm() {
            props.set(Prop::MAY_LOAD, inst.may_load());
            props.set(Prop::MAY_STORE, inst.may_store());
        }
        if !inst.in_bundle && function.next(id).is_some_and(|next| function[next].in_bundle) {
            for member in function.bundle(id).skip(1) {
                props |= function[member].opcode.props() & (Prop::MAY_LOAD_OR_STORE | Prop::CALL | Prop::TERMINATOR);
            }
        }
        Self { id, inst, props }
    }

    /// Whether it has any of these properties.
    pub fn is(&self, props: Prop) -> bool {
        self.props.intersects(props)
    }

    /// Whether it has no memory operands, or one that satisfies the test.
    fn may_access(&self, test: impl Fn(&MemOperand) -> bool) -> bool {
        self.memory.is_empty() || self.memory.iter().any(test)
    }

    /// Whether it is vector memory that may go to memory, not only to LDS (`mayAccessVMEMThroughFlat`).
    pub fn may_access_vmem(&self) -> bool {
        if self.is(Prop::FLAT) {
            return self.is(Prop::VM_CNT) && self.may_access(|access| access.address_space != AddressSpace::LOCAL);
        }
        self.is(Prop::VMEM)
    }

    /// Of a FLAT instruction. A workgroup that is split across compute units has no LDS.
    pub fn may_access_lds(&self, model: &Model) -> bool {
        self.is(Prop::LGKM_CNT)
            && !model.has(Feature::Tgsplit)
            && self.may_access(|access| matches!(access.address_space, AddressSpace::LOCAL | AddressSpace::FLAT))
    }

    pub fn may_access_scratch(&self, model: &Model) -> bool {
        let is_scratch = |access: &MemOperand| match access.address_space {
            AddressSpace::FLAT => !excludes_space(model.context.ir, access, AddressSpace::PRIVATE),
            space => space == AddressSpace::PRIVATE,
        };
        let by_address = self.is(Prop::BUFFER | Prop::FLAT) && !self.is(Prop::FLAT_GLOBAL);
        self.is(Prop::FLAT_SCRATCH) || by_address && model.has_scratch && self.may_access(is_scratch)
    }

    /// The type of its result, for vector memory other than plain FLAT, whose result may come from LDS.
    pub fn vmem_type(&self) -> Option<VmemTypes> {
        self.is(Prop::BUFFER | Prop::IMAGE | Prop::SEGMENT_SPECIFIC_FLAT).then(|| {
            if self.is(Prop::IMAGE_BVH) {
                VmemTypes::BVH
            } else if self.is(Prop::USES_SAMPLER) {
                VmemTypes::SAMPLER
            } else {
                VmemTypes::NOSAMPLER
            }
        })
    }

    /// Whether the hardware may choose to run this sample as a plain load.
    pub fn has_point_sample_accel(&self, model: &Model) -> bool {
        self.is(Prop::IMAGE_POINT_SAMPLE_ACCEL) && self.is(Prop::MIMG) && model.has(Feature::PointSampleAccel)
    }

    pub fn branches_on_vccz(&self) -> bool {
        self.opcode.is_vccz_branch() && !self.uses().any(|vcc| vcc.is_undef())
    }
}
