//! Register pressure: how many registers of each kind hold live values.

use std::array::from_fn;

use crate::target::{LaneMask, RegClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum File {
    Sgpr,
    Vgpr,
    Agpr,
    /// The `av_` classes, which the allocator may put in VGPRs or in AGPRs.
    Either,
}

/// What a register costs while it is live.
#[derive(Clone, Copy, Debug)]
pub struct Weight {
    pub file: File,
    /// The 32-bit registers that the whole of it takes.
    pub whole: u32,
    is_tuple: bool,
}

impl Weight {
    pub fn of(class: RegClass) -> Self {
        let file = match (class.has_vgprs(), class.has_agprs()) {
            _ if class.is_sgpr() => File::Sgpr,
            (false, true) => File::Agpr,
            (true, true) => File::Either,
            _ => File::Vgpr,
        };
        Self { file, whole: (class.bits() + 16) / 32, is_tuple: class.bits() != 32 }
    }

    pub fn single(file: File) -> Self {
        Self { file, whole: 1, is_tuple: false }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure {
    /// By [`File`]: the 32-bit registers with a live lane.
    live: [u32; 4],
    /// By [`File`]: the whole size of the tuples with a live lane.
    tuples: [u32; 4],
}

impl Pressure {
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
        let file = weight.file as usize;
        self.live[file] = (self.live[file] + dwords(to)).saturating_sub(dwords(from));
        self.tuples[file] = (self.tuples[file] + tuple(to)).saturating_sub(tuple(from));
    }

    /// The higher figure of each kind.
    pub fn max(self, other: Self) -> Self {
        Self {
            live: from_fn(|file| self.live[file].max(other.live[file])),
            tuples: from_fn(|file| self.tuples[file].max(other.tuples[file])),
        }
    }

    pub fn sgprs(&self) -> u32 {
        self.live[File::Sgpr as usize]
    }

    pub fn plain_vgprs(&self) -> u32 {
        self.live[File::Vgpr as usize] + self.live[File::Either as usize]
    }

    pub fn agprs(&self) -> u32 {
        self.live[File::Agpr as usize]
    }

    /// What counts against the VGPR budget. Where AGPRs share one file with VGPRs, they start at a multiple of 4.
    pub fn vgprs(&self, shared_file: bool) -> u32 {
        match self.agprs() {
            agprs if shared_file && agprs > 0 => self.plain_vgprs().next_multiple_of(4) + agprs,
            agprs => self.plain_vgprs().max(agprs),
        }
    }

    pub fn sgpr_tuples(&self) -> u32 {
        self.tuples[File::Sgpr as usize]
    }

    pub fn vgpr_tuples(&self) -> u32 {
        (self.tuples[File::Vgpr as usize] + self.tuples[File::Either as usize]).max(self.tuples[File::Agpr as usize])
    }
}
