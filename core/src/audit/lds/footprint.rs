//! Which bytes of LDS an instruction touches, in all the waves of a workgroup.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use crate::analysis::values::{Arithmetic, Number, Registers, Source, Value, source_of};
use crate::ir::{Inst, Operand};
use crate::target::{PhysReg, Prop, Role};

/// No GPU has more. An access past the end of LDS touches nothing.
const LDS_BYTES: u32 = 320 << 10;
const DWORD: u32 = 4;

/// The workgroup that addresses are worked out for.
#[derive(Clone, Copy)]
pub struct Workgroup {
    pub lanes: u32,
    /// Accesses are apart if they are so with this many work-items,
    pub at_most: u32,
    /// and meet if they do so with this many.
    pub presumed: u32,
}

#[derive(Clone, Debug)]
pub struct Footprint {
    /// They hold every byte that it may touch.
    bounds: SmallVec<[Range<u32>; 2]>,
    exact: Option<Exact>,
}

/// Each work-item touches `bytes` at `base + offset + lane * stride`, for each offset. All are multiples of a dword.
#[derive(Clone, Debug)]
struct Exact {
    base: Value,
    shape: Shape,
    /// Every work-item makes the access.
    is_sure: bool,
}

#[derive(Clone, Debug)]
struct Shape {
    offsets: SmallVec<[u32; 2]>,
    stride: u32,
    bytes: u32,
}

/// The register that the LDS address comes from.
pub fn base_of(inst: &Inst) -> Source {
    let operand = |role| inst.operand(role).map_or(Source::Unknown, source_of);
    if inst.has(Prop::DS) {
        operand(Role::Addr)
    } else if inst.has(Prop::ASYNC_CNT) {
        operand(if inst.has(Prop::ASYNC_STORE) { Role::Vdata } else { Role::Vdst })
    } else if inst.opcode.lds_dma_bytes().is_some() {
        source_of(&Operand::read(PhysReg::M0))
    } else {
        Source::Unknown
    }
}

impl Shape {
    fn of(inst: &Inst) -> Option<Self> {
        let offset = inst.imm(Role::Offset).map(|offset| offset as u32);
        if let Some(bytes) = inst.opcode.lds_dma_bytes() {
            let stride = if inst.has(Prop::ASYNC_CNT) { 0 } else { bytes.next_power_of_two() };
            return Some(Self { offsets: smallvec![offset?], stride, bytes });
        }
        let size = |role| Some(inst.reg(role)?.reg.phys()?.dwords() * DWORD);
        let (data, result) = (size(Role::Data0), size(Role::Vdst));
        if let Some(offset) = offset {
            return Some(Self { offsets: smallvec![offset], stride: 0, bytes: data.max(result)? });
        }
        let bytes = data.or(result.map(|both| both / 2))?;
        let unit = bytes * inst.opcode.elements_per_offset();
        let offsets = [inst.imm(Role::Offset0)?, inst.imm(Role::Offset1)?].map(|offset| u32::from(offset as u8) * unit);
        Some(Self { offsets: offsets.into(), stride: 0, bytes })
    }
}

impl Footprint {
    pub fn unknown() -> Self {
        Self { bounds: std::iter::once(0..LDS_BYTES).collect(), exact: None }
    }

    pub fn of(inst: &Inst, registers: &Registers, is_run_together: bool, workgroup: Workgroup) -> Self {
        let base = registers.read(base_of(inst));
        // A bare work-item id is no address, so `v0` must have been given another meaning.
        let is_id = base.by_item.as_deref().is_some_and(|items| matches!(items, [a, b, ..] if a.abs_diff(*b) == 1));
        let (Some(shape), false) = (Shape::of(inst), is_id) else { return Self::unknown() };
        // The hardware takes only the low bits of M0.
        if shape.stride > 0 && base.number.ranges().any(|range| *range.end() >= LDS_BYTES) {
            return Self::unknown();
        }
        let reach = shape.stride * (workgroup.lanes - 1) + shape.bytes;
        let mut bounds = SmallVec::new();
        for &offset in &shape.offsets {
            let starts = base.number.apply(Arithmetic::Add, &Number::constant(offset));
            let inside = starts.ranges().filter(|range| *range.start() < LDS_BYTES);
            bounds.extend(inside.map(|range| *range.start()..range.end().saturating_add(reach).min(LDS_BYTES)));
        }
        let is_aligned = base.number.is_multiple_of(DWORD) && shape.offsets.iter().all(|offset| offset % DWORD == 0);
        let is_exact = is_aligned && (base.by_item.is_some() || base.number.value().is_some());
        let is_sure = is_run_together && registers.has_all_lanes_on();
        Self { bounds, exact: is_exact.then_some(Exact { base, shape, is_sure }) }
    }

    /// Whether it can be shown to meet another.
    pub fn is_sure(&self) -> bool {
        self.exact.as_ref().is_some_and(|exact| exact.is_sure)
    }

    /// The first wave that is sure to touch LDS at `end` or beyond.
    pub fn first_wave_past(&self, end: u32, workgroup: Workgroup) -> Option<u32> {
        let reaches = self.bounds.iter().any(|bounds| bounds.end > end);
        let exact = self.exact.as_ref().filter(|exact| exact.is_sure && reaches)?;
        let mut first = None;
        exact.for_each_dword(workgroup.at_most, workgroup.lanes, |wave, dword| {
            first = first.or((dword * DWORD >= end).then_some(wave));
        });
        first
    }

    pub fn may_meet(&self, other: &Self) -> bool {
        self.bounds.iter().any(|one| other.bounds.iter().any(|other| one.start < other.end && other.start < one.end))
    }
}

impl Exact {
    /// Calls `visit` with the wave and the number of each dword that the first `items` work-items touch.
    fn for_each_dword(&self, items: u32, lanes: u32, mut visit: impl FnMut(u32, u32)) {
        let constant = self.base.number.value().unwrap_or(0);
        for item in 0..items {
            let base = self.base.by_item.as_ref().map_or(constant, |bases| bases[item as usize]);
            for &offset in &self.shape.offsets {
                let start = base.wrapping_add(offset).wrapping_add(item % lanes * self.shape.stride);
                if start < LDS_BYTES {
                    (start / DWORD..(start + self.shape.bytes).div_ceil(DWORD))
                        .for_each(|dword| visit(item / lanes, dword));
                }
            }
        }
    }
}

/// How two accesses that are both exact meet.
#[derive(Clone, Copy, Default)]
pub struct Meeting {
    /// In any workgroup that is allowed.
    pub is_possible: bool,
    /// The rest are addresses at which they are sure to meet: in one wave; in two waves; in two waves, where the second
    /// did not itself make the first access.
    pub in_one_wave: Option<u32>,
    pub in_two_waves: Option<u32>,
    pub only_in_two_waves: Option<u32>,
}

/// For each dword of an exact access, the waves that touch it, a bit for each.
pub struct Owners {
    first: u32,
    waves: Vec<u32>,
    is_sure: bool,
}

impl Owners {
    pub fn of(footprint: &Footprint, workgroup: Workgroup) -> Option<Self> {
        let exact = footprint.exact.as_ref()?;
        let first = footprint.bounds.iter().map(|bounds| bounds.start / DWORD).min()?;
        let end = footprint.bounds.iter().map(|bounds| bounds.end.div_ceil(DWORD)).max()?;
        let mut waves = vec![0; (end - first) as usize];
        exact.for_each_dword(workgroup.at_most, workgroup.lanes, |wave, dword| {
            if let Some(waves) = waves.get_mut(dword.wrapping_sub(first) as usize) {
                *waves |= 1 << wave;
            }
        });
        Some(Self { first, waves, is_sure: exact.is_sure })
    }

    /// Looks at the first `items` work-items of the other access. `None` if that is not exact.
    pub fn meet(&self, other: &Footprint, items: u32, workgroup: Workgroup) -> Option<Meeting> {
        let exact = other.exact.as_ref()?;
        let presumed_waves = workgroup.presumed.div_ceil(workgroup.lanes);
        let presumed = if self.is_sure && exact.is_sure { !u32::MAX.unbounded_shl(presumed_waves) } else { 0 };
        let mut meeting = Meeting::default();
        exact.for_each_dword(items, workgroup.lanes, |wave, dword| {
            let owners = self.waves.get(dword.wrapping_sub(self.first) as usize).copied().unwrap_or(0);
            meeting.is_possible |= owners != 0;
            if owners & presumed != 0 && wave < presumed_waves {
                let (own, others) = (owners & 1 << wave != 0, owners & presumed & !(1 << wave) != 0);
                let note = |place: &mut Option<u32>, holds: bool| *place = place.or(holds.then_some(dword * DWORD));
                note(&mut meeting.in_one_wave, own);
                note(&mut meeting.in_two_waves, others);
                note(&mut meeting.only_in_two_waves, others && !own);
            }
        });
        Some(meeting)
    }
}
