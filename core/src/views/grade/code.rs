//! Compares the instructions of an answer with those of the lesson. Waits and nops are left to other goals.

use super::fault::Fault;
use super::pattern::Pattern;
use super::statement::{Listing, Statement, is_nop};
use crate::ir::{Inst, Reg};
use crate::target::{PhysReg, Prop};

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// Instructions that `but` names are not compared.
    AsGiven,
    /// Instructions that `but` names may also pass accesses to memory and changes of the exec mask.
    Dependences,
}

pub fn compare(given: &Listing, answer: &Listing, order: Order, but: &[Pattern]) -> Result<(), Fault> {
    let is_named = |statement: &Statement| but.iter().any(|pattern| pattern.matches(statement));
    let compared = |listing: &Listing, statement: &Statement| {
        let is_free = order == Order::AsGiven && is_named(statement);
        !(is_free || statement.is_wait || is_nop(&listing.function[statement.id]))
    };
    let old: Vec<_> = given.statements.iter().filter(|it| compared(given, it)).collect();
    let new: Vec<_> = answer.statements.iter().filter(|it| compared(answer, it)).collect();
    let places = places(&old, &new, given, answer)?;

    // A debug instruction may stand anywhere.
    let pairs = old.iter().zip(places).filter(|(was, _)| !given.function[was.id].is_debug());
    let pairs: Vec<(&Statement, usize)> = pairs.map(|(was, place)| (*was, place)).collect();
    for (at, &(later, place)) in pairs.iter().enumerate() {
        let must_precede = |earlier: &Statement| {
            let is_loose = is_named(earlier) || is_named(later);
            order == Order::AsGiven || depends(&given.function[earlier.id], &given.function[later.id], is_loose)
        };
        if let Some((_, passed)) = pairs[..at].iter().rfind(|(earlier, other)| *other > place && must_precede(earlier))
        {
            return Err(Fault::Overtakes { inst: new[place].id, passed: new[*passed].id });
        }
    }
    let strayed = pairs.iter().find(|(was, place)| was.region != new[*place].region);
    strayed.map_or(Ok(()), |(_, place)| Err(Fault::CrossesBranch(new[*place].id)))
}

/// Where in `new` each of `old` is. Equal instructions are taken to keep their order.
fn places(old: &[&Statement], new: &[&Statement], given: &Listing, answer: &Listing) -> Result<Vec<usize>, Fault> {
    let mut unmatched: Vec<usize> = (0..new.len()).collect();
    let (mut places, mut missing) = (Vec::new(), Vec::new());
    for was in old {
        match unmatched.iter().position(|&place| new[place].key == was.key) {
            Some(at) => places.push(unmatched.remove(at)),
            None => missing.push(was.id),
        }
    }
    // In LLVM IR, an access that is gone takes the copies of its operands with it, and is the one to name.
    let added = unmatched.iter().map(|&place| new[place].id).min_by_key(|&id| !is_ordered(&answer.function[id]));
    let missing = missing.into_iter().min_by_key(|&id| !is_ordered(&given.function[id]));
    match (added, missing) {
        (Some(inst), Some(was)) if answer.function[inst].opcode == given.function[was].opcode => {
            Err(Fault::Changed { inst, was })
        }
        (Some(inst), _) => Err(Fault::Added(inst)),
        (None, Some(was)) => Err(Fault::Missing(was)),
        (None, None) => Ok(places),
    }
}

/// Whether no access to memory may pass it.
fn is_ordered(inst: &Inst) -> bool {
    inst.may_store() || inst.has_side_effects() || inst.has(Prop::CALL)
}

/// Whether two instructions must keep their order. With `is_loose`, memory and the exec mask are no reason.
fn depends(first: &Inst, second: &Inst, is_loose: bool) -> bool {
    let counts = |reg: Reg| reg != Reg::None && !(is_loose && reg.overlaps(PhysReg::EXEC.into()));
    let holds_back = |one: &Inst, other: &Inst| {
        let shares_register = one.defs().any(|def| counts(def.reg) && other.regs().any(|it| it.reg.overlaps(def.reg)));
        let shares_memory = !is_loose && is_ordered(one) && (other.may_load() || is_ordered(other));
        shares_register || shares_memory || one.has(Prop::TERMINATOR | Prop::CALL)
    };
    holds_back(first, second) || holds_back(second, first)
}
