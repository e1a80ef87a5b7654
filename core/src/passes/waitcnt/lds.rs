//! An access to LDS waits for the loads that may still be writing there.

use super::gauge::Gauge;
use super::location::ALL_LDS;
use super::needs::Needs;
use super::reason::{Hazard, Overlap};
use super::scoreboard::Scoreboard;
use super::site::{MEMORY, Site};
use crate::analysis::alias::{alias_metadata, are_disjoint};
use crate::ir::{AddressSpace, Function, MemOperand, Pointer};
use crate::target::{Prop, Role, op};

/// With more pairs of memory operands than this, llc takes two instructions to overlap.
const MAX_PAIRS: usize = 16;

pub fn ir_pointer(access: &MemOperand) -> Option<&Pointer> {
    access.pointer.as_ref().filter(|pointer| !matches!(pointer, Pointer::Frame(_) | Pointer::Pseudo(_)))
}

pub fn require(board: &Scoreboard, needs: &mut Needs, function: &Function, site: Site) {
    if board.age(ALL_LDS, Gauge::LOAD).is_none() || site.loads_into_lds() {
        return;
    }
    // llc goes by memory operands alone. Assembly has none, so there the opcode must tell.
    let is_assembly = site.rare.as_ref().is_some_and(|rare| rare.spelling.is_some());
    let by_opcode = site.is(Prop::DS) && site.is(MEMORY) || site.is(Prop::FLAT) && site.reaches_lds(board.model);
    let may_be_lds = |access: &&MemOperand| matches!(access.address_space, AddressSpace::LOCAL | AddressSpace::FLAT);
    let mut accesses = site.memory.iter().filter(may_be_lds);
    let is_vague = |access: &MemOperand| ir_pointer(access).is_none() || alias_metadata(access).next().is_none();
    if is_assembly && by_opcode || accesses.clone().any(is_vague) {
        needs.depend(board, ALL_LDS, Gauge::LOAD, site.id, Hazard::Lds(Overlap::Unknown));
    }
    if accesses.all(is_vague) {
        return;
    }
    let context = board.model.context;
    let by_ir = |a: &MemOperand, b: &MemOperand| are_disjoint(context.ir, &function.name, a, b);
    for (index, &writer) in board.state.lds_writers.iter().enumerate() {
        let (object, writer) = (board.locations.lds_object(index), Site::new(function, writer));
        if board.age(object, Gauge::LOAD).is_none()
            || !may_overlap(site, writer, |a, b| context.alias_info && by_ir(a, b))
        {
            continue;
        }
        let is_avoidable = board.explains() && !may_overlap(site, writer, by_ir);
        let overlap = if is_avoidable { Overlap::Ignored } else { Overlap::MayAlias };
        needs.depend(board, object, Gauge::LOAD, site.id, Hazard::Lds(overlap));
    }
}

fn may_overlap(site: Site, writer: Site, disjoint: impl Fn(&MemOperand, &MemOperand) -> bool) -> bool {
    let meet = |a: &MemOperand, b: &MemOperand| match (ir_pointer(a), ir_pointer(b)) {
        _ if !a.is_store() && !b.is_store() => false,
        (Some(p), Some(q)) if p == q => !are_apart((a.offset, a), (b.offset, b)),
        (Some(_), Some(_)) => !disjoint(a, b),
        _ => true,
    };
    let pairs = site.memory.len() * writer.memory.len();
    site.is(MEMORY)
        && !offsets_differ(site, writer)
        && (pairs > MAX_PAIRS || site.memory.iter().any(|a| writer.memory.iter().any(|b| meet(a, b))))
}

/// Whether two plain LDS instructions reach different bytes from one address register.
fn offsets_differ(a: Site, b: Site) -> bool {
    fn place<'a>(site: &'a Site) -> Option<(i64, &'a MemOperand)> {
        let [access] = &site.memory[..] else { return None };
        (site.is(Prop::DS) && !site.has_side_effects() && !access.is_ordered()).then_some((offset(site)?, access))
    }
    let base = |site: Site| site.reg(Role::Addr).map(|base| (base.reg, base.sub));
    base(a).is_some() && base(a) == base(b) && place(&a).zip(place(&b)).is_some_and(|(a, b)| are_apart(a, b))
}

/// In bytes. An instruction with two offsets has one only if its elements are adjacent.
fn offset(site: &Site) -> Option<i64> {
    site.imm(Role::Offset).or_else(|| {
        let (first, second) = (site.imm(Role::Offset0)? & 0xff, site.imm(Role::Offset1)? & 0xff);
        let bytes = |role| Some(i64::from(site.reg(role)?.reg.phys()?.bits() / 8));
        let element = bytes(Role::Data0).or_else(|| Some(bytes(Role::Vdst)? / 2))?;
        let strided = [op::DS_READ2ST64_B32, op::DS_READ2ST64_B64, op::DS_WRITE2ST64_B32, op::DS_WRITE2ST64_B64];
        (first + 1 == second).then_some(first * element * if strided.contains(&site.opcode) { 64 } else { 1 })
    })
}

fn are_apart(a: (i64, &MemOperand), b: (i64, &MemOperand)) -> bool {
    let (low, high) = if a.0 <= b.0 { (a, b) } else { (b, a) };
    high.1.bytes().and(low.1.bytes()).is_some_and(|bytes| bytes <= high.0.abs_diff(low.0))
}
