//! `GCNRegPressure`: how many registers of each kind hold live values.

use std::array::from_fn;

use crate::target::{LaneMask, RegClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegKind {
    Sgpr,
    Vgpr,
    Agpr,
    /// The `av_` classes, which the allocator may put in VGPRs or in AGPRs.
    Avgpr,
}

/// Indices into the pairs of counts and of limits.
pub const SGPR: usize = RegKind::Sgpr as usize;
pub const VGPR: usize = RegKind::Vgpr as usize;

/// What a register costs while it is live.
#[derive(Clone, Copy, Debug)]
pub struct Weight {
    pub kind: RegKind,
    /// The 32-bit registers that the whole of it takes.
    pub whole: u32,
    is_tuple: bool,
}

impl Weight {
    pub fn of(class: RegClass) -> Self {
        let kind = match (class.has_vgprs(), class.has_agprs()) {
            _ if class.is_sgpr() => RegKind::Sgpr,
            (false, true) => RegKind::Agpr,
            (true, true) => RegKind::Avgpr,
            _ => RegKind::Vgpr,
        };
        Self { kind, whole: (class.bits() + 16) / 32, is_tuple: class.bits() != 32 }
    }

    pub fn single(kind: RegKind) -> Self {
        Self { kind, whole: 1, is_tuple: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegPressure {
    /// By [`RegKind`]: the 32-bit registers with a live lane.
    live: [u32; 4],
    /// By [`RegKind`]: the whole size of the tuples with a live lane.
    tuples: [u32; 4],
}

impl RegPressure {
    /// Accounts for a register whose live lanes change.
    #[inline]
    pub fn change(&mut self, weight: Weight, from: LaneMask, to: LaneMask) {
        if from == to {
            return;
        }
        let dwords = |lanes: LaneMask| match lanes {
            0..4 => u32::from(lanes != 0),
            _ => ((lanes | lanes >> 1) & 0x5555_5555_5555_5555).count_ones(),
        };
        let tuple = |lanes: LaneMask| if weight.is_tuple && lanes != 0 { weight.whole } else { 0 };
        let kind = weight.kind as usize;
        self.live[kind] = (self.live[kind] + dwords(to)).saturating_sub(dwords(from));
        self.tuples[kind] = (self.tuples[kind] + tuple(to)).saturating_sub(tuple(from));
    }

    /// The higher figure of each kind.
    pub fn max(self, other: Self) -> Self {
        Self {
            live: from_fn(|kind| self.live[kind].max(other.live[kind])),
            tuples: from_fn(|kind| self.tuples[kind].max(other.tuples[kind])),
        }
    }

    pub fn sgprs(&self) -> u32 {
        self.live[SGPR]
    }

    pub fn plain_vgprs(&self) -> u32 {
        self.live[VGPR] + self.live[RegKind::Avgpr as usize]
    }

    pub fn agprs(&self) -> u32 {
        self.live[RegKind::Agpr as usize]
    }

    /// What counts against the VGPR budget. Where AGPRs share one file with VGPRs, they start at a multiple of 4.
    pub fn vgprs(&self, shared_file: bool) -> u32 {
        match self.agprs() {
            agprs if shared_file && agprs > 0 => self.plain_vgprs().next_multiple_of(4) + agprs,
            agprs => self.plain_vgprs().max(agprs),
        }
    }

    pub fn sgpr_tuples(&self) -> u32 {
        self.tuples[SGPR]
    }

    pub fn vgpr_tuples(&self) -> u32 {
        (self.tuples[VGPR] + self.tuples[RegKind::Avgpr as usize]).max(self.tuples[RegKind::Agpr as usize])
    }
}
