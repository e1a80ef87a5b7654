//! Numbers for what has a score: 16-bit parts of registers, and LDS.

use std::ops::Range;

use super::model::Model;
use crate::ir::{Function, Reg, RegOperand};
use crate::target::{Bank, Feature, PhysReg};

pub type Location = u32;

const PART_BITS: u32 = 16;
const WIDEST_REGISTER_BITS: u32 = 1024;

/// Written by barrier instructions, long after they issue.
pub const SCC: Location = PhysReg::UNIT_COUNT as u32;
/// These two stand for no storage: their scores are LLVM's `LastFlat` and `LastGDS`.
pub const NEWEST_FLAT: Location = SCC + 1;
pub const NEWEST_GDS: Location = SCC + 2;
pub const ALL_LDS: Location = SCC + 3;

/// Where a register operand is. It has no parts if the pass does not track it.
#[derive(Clone)]
pub struct RegInterval {
    pub parts: Range<Location>,
    pub is_vector: bool,
}

pub struct Locations {
    /// For the preview: each virtual register, as if allocation gave it a place of its own.
    virtuals: Vec<RegInterval>,
    first_lds_object: Location,
    halves_share_a_write: bool,
}

impl Locations {
    pub fn new(function: &Function, model: &Model) -> Self {
        let mut next = ALL_LDS + 1;
        let tracked = if model.context.preview_virtual { function.virts() } else { &[] };
        let virtuals = tracked.iter().map(|info| {
            let start = next;
            next += info.class.map_or(WIDEST_REGISTER_BITS, |class| class.bits()).div_ceil(PART_BITS);
            let is_vector = info.class.map_or(info.bank.as_deref() != Some("sgpr"), |class| !class.is_sgpr());
            RegInterval { parts: start..next, is_vector }
        });
        let virtuals = virtuals.collect();
        Self { virtuals, first_lds_object: next, halves_share_a_write: model.has(Feature::D16WriteVgpr32) }
    }

    /// The LDS that the stores with one set of alias scopes write.
    pub fn lds_object(&self, index: usize) -> Location {
        self.first_lds_object + index as u32
    }

    /// Exactly the parts that the operand names.
    #[inline]
    pub fn named(&self, operand: &RegOperand) -> RegInterval {
        match operand.reg {
            Reg::Phys(reg) => {
                RegInterval { parts: reg.units().start.into()..reg.units().end.into(), is_vector: reg.is_vector() }
            }
            Reg::Virt(reg) if let Some(RegInterval { parts, is_vector }) = self.virtuals.get(reg.index()) => {
                let part = |bit: u32| parts.end.min(parts.start + bit / PART_BITS);
                let parts =
                    operand.sub.map_or(parts.clone(), |sub| part(sub.offset())..part(sub.offset() + sub.bits()));
                RegInterval { parts, is_vector: *is_vector }
            }
            _ => RegInterval { parts: 0..0, is_vector: false },
        }
    }

    /// The parts that are scored for the operand. A 16-bit write may count for its whole VGPR.
    #[inline(always)]
    pub fn of(&self, operand: &RegOperand) -> RegInterval {
        let mut interval = self.named(operand);
        let Reg::Phys(reg) = operand.reg else { return interval };
        let is_half = interval.parts.len() == 1;
        if reg == PhysReg::SCC {
            interval.parts = SCC..SCC + 1;
        } else if (is_half || reg.units().start >= Bank::Special.units().start) && !reg.is_allocatable() {
            interval.parts = 0..0;
        } else if is_half && interval.is_vector && self.halves_share_a_write {
            interval.parts = interval.parts.start & !1..(interval.parts.start | 1) + 1;
        }
        interval
    }
}
