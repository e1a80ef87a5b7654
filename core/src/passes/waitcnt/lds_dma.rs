//! An access to LDS waits for the loads that may still be writing there.

use super::brackets::WaitcntBrackets;
use super::inst_ref::InstRef;
use super::location::ALL_LDS;
use super::needs::Needs;
use super::reason::{DependenceKind, Overlap};
use crate::analysis::alias::{alias_metadata, are_declared_apart};
use crate::analysis::overlap::{Access, is_in_ir};
use crate::analysis::pointers::Pointers;
use crate::ir::{AddressSpace, Function, MemOperand, Pointer};
use crate::target::{Counter, Prop};

pub fn ir_pointer(access: &MemOperand) -> Option<&Pointer> {
    access.pointer.as_ref().filter(|pointer| is_in_ir(pointer))
}

pub fn require(brackets: &WaitcntBrackets, needs: &mut Needs, function: &Function, inst: InstRef) {
    if brackets.age(ALL_LDS, Counter::Load).is_none() || inst.opcode.may_write_lds_through_dma() {
        return;
    }
    // llc goes by memory operands alone. Assembly has none, so there the opcode must tell.
    let is_assembly = inst.spelling.is_some();
    let by_opcode = inst.is(Prop::DS) && inst.is(Prop::MAY_LOAD_OR_STORE)
        || inst.is(Prop::FLAT) && inst.may_access_lds(brackets.model);
    let may_be_lds = |access: &&MemOperand| matches!(access.address_space, AddressSpace::LOCAL | AddressSpace::FLAT);
    let mut accesses = inst.memory.iter().filter(may_be_lds);
    let is_vague = |access: &MemOperand| ir_pointer(access).is_none() || alias_metadata(access).next().is_none();
    if is_assembly && by_opcode || accesses.clone().any(is_vague) {
        needs.determine_wait(brackets, ALL_LDS, Counter::Load, inst.id, DependenceKind::Lds(Overlap::Unknown));
    }
    if accesses.all(is_vague) {
        return;
    }
    let (context, access) = (brackets.model.context, Access::new(function, inst.id));
    let pointers = Pointers::new(context.ir, &function.name, &brackets.model.captures);
    for (index, &writer) in brackets.state.lds_writers.iter().enumerate() {
        let object = brackets.locations.lds_object(index);
        let may_alias = |use_ir: bool| {
            access.may_alias(&Access::new(function, writer), |a, b| {
                use_ir && (are_declared_apart(context.ir, a, b) || pointers.are_disjoint(a, b))
            })
        };
        if brackets.age(object, Counter::Load).is_some() && may_alias(context.alias_info) {
            let overlap = if brackets.explains() && !may_alias(true) { Overlap::Ignored } else { Overlap::MayAlias };
            needs.determine_wait(brackets, object, Counter::Load, inst.id, DependenceKind::Lds(overlap));
        }
    }
}
