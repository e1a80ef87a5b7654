//! The kinds of instruction that a scheduling directive names.

use crate::hazards::class::is_mfma;
use crate::ir::Inst;
use crate::passes::scheduler::region::immediate;
use crate::target::Prop;

bitflags::bitflags! {
    /// The kinds of instruction, as in a directive's mask.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct SchedGroupMask: i64 {
        const ALU = 1;
        const VALU = 1 << 1;
        const SALU = 1 << 2;
        const MFMA = 1 << 3;
        const VMEM = 1 << 4;
        const VMEM_READ = 1 << 5;
        const VMEM_WRITE = 1 << 6;
        const DS = 1 << 7;
        const DS_READ = 1 << 8;
        const DS_WRITE = 1 << 9;
        const TRANS = 1 << 10;
    }
}

pub fn is_mfma_or_wmma(inst: &Inst) -> bool {
    is_mfma(inst) || inst.has(Prop::WMMA | Prop::SWMMAC)
}

pub fn is_lds_read(inst: &Inst) -> bool {
    inst.has(Prop::DS) && inst.may_load()
}

impl SchedGroupMask {
    pub fn of(directive: &Inst) -> Self {
        Self::from_bits_truncate(immediate(directive, 0))
    }

    pub fn admits(self, inst: &Inst) -> bool {
        let asks = |kind, is: bool| is && self.contains(kind);
        let (matrix, trans) = (is_mfma_or_wmma(inst), inst.has(Prop::TRANS));
        let (loads, stores) = (inst.may_load(), inst.may_store());

        if inst.has(Prop::META) {
            false
        } else if asks(Self::ALU, matrix || trans || inst.has(Prop::VALU | Prop::SALU))
            || asks(Self::VALU, inst.has(Prop::VALU) && !matrix && !trans)
            || asks(Self::SALU, inst.has(Prop::SALU))
        {
            !loads && !stores
        } else {
            let moves = |any, read, write| self.contains(any) || asks(read, loads) || asks(write, stores);
            asks(Self::MFMA, matrix)
                || asks(Self::TRANS, trans)
                || inst.has(Prop::VMEM) && moves(Self::VMEM, Self::VMEM_READ, Self::VMEM_WRITE)
                || inst.has(Prop::DS) && moves(Self::DS, Self::DS_READ, Self::DS_WRITE)
        }
    }

    /// The kinds that a `SCHED_BARRIER` with this mask stops.
    pub fn inverted(self) -> Self {
        let families = [
            (Self::ALU, Self::VALU | Self::SALU | Self::MFMA | Self::TRANS),
            (Self::VMEM, Self::VMEM_READ | Self::VMEM_WRITE),
            (Self::DS, Self::DS_READ | Self::DS_WRITE),
        ];
        families.into_iter().fold(!self, |inverted, (general, parts)| match self {
            _ if self.contains(general) => inverted - parts,
            _ if self.intersects(parts) => inverted - general,
            _ => inverted,
        })
    }
}
