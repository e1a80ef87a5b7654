//! Whether two instructions may touch the same memory, as `MachineInstr::mayAlias` tells.
//!
//! Three things can show that they do not: their kinds (LDS against buffer, say), offsets from the same base
//! registers, and their memory operands. What the IR says about two different pointers is the caller's to ask.

mod address;
#[cfg(test)]
mod tests;

pub use address::{Address, Base, bytes_of};

use crate::ir::{FrameIndex, Function, Inst, InstId, MemFlags, MemOperand, Pointer};
use crate::target::{Prop, op};

/// With more pairs of memory operands than this, two instructions are taken to overlap.
const MAX_PAIRS: usize = 16;

/// What an instruction, or a bundle as a whole, does to memory.
pub struct Access<'a> {
    function: &'a Function,
    inst: &'a Inst,
    pub loads: bool,
    pub stores: bool,
    pub has_side_effects: bool,
    calls: bool,
    /// Whether its kind and its offsets say what it touches.
    is_plain: bool,
    /// Of its only memory operand.
    bytes: Option<Option<u64>>,
    pub address: Option<Box<Address>>,
}

impl<'a> Access<'a> {
    pub fn new(function: &'a Function, id: InstId) -> Self {
        let inst = &function[id];
        let address = Address::of(function, inst).map(Box::new);
        let bytes = if let [only] = &inst.memory[..] { Some(only.bytes()) } else { None };
        let (loads, stores, has_side_effects, calls, is_plain) = Default::default();
        let mut access = Self { function, inst, loads, stores, has_side_effects, calls, is_plain, bytes, address };
        for member in function.bundle(id).take(if inst.in_bundle { 1 } else { usize::MAX }).map(|id| &function[id]) {
            // LLVM asks only the opcodes of a bundle's members, so it misses what inline asm declares there.
            if member.in_bundle && !inst.in_bundle && member.is_inline_asm() {
                continue;
            }
            access.loads |= member.may_load();
            access.stores |= member.may_store();
            access.has_side_effects |= member.has_side_effects();
            access.calls |= member.has(Prop::CALL);
        }
        let is_opaque = || inst.opcode.is_lds_dma() || inst.opcode == op::BUNDLE || access.is_ordered();
        access.is_plain = (access.loads || access.stores) && !is_opaque();
        access
    }

    /// It has side effects, is volatile or atomic, or does not say that it is not.
    pub fn is_ordered(&self) -> bool {
        self.has_side_effects
            || (self.loads || self.stores || self.calls)
                && (self.inst.memory.is_empty() || self.inst.memory.iter().any(MemOperand::is_ordered))
    }

    /// It loads, and only from memory that is there and never changes.
    pub fn is_invariant_load(&self) -> bool {
        let is_invariant = |memory: &MemOperand| {
            let is_constant = match &memory.pointer {
                _ if memory.flags.contains(MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE) => true,
                Some(Pointer::Pseudo(name)) => matches!(&**name, "got" | "constant-pool" | "jump-table"),
                Some(Pointer::Frame(index)) => {
                    frame_has(self.function, *index, "isImmutable", "true") && !has_tail_call(self.function)
                }
                _ => false,
            };
            is_constant && !memory.is_ordered() && !memory.is_store()
        };
        self.loads && !self.inst.memory.is_empty() && self.inst.memory.iter().all(is_invariant)
    }

    /// Whether one of the two may write what the other touches. As in LLVM, the answer can depend on which is asked.
    /// `are_disjoint` gets pairs of memory operands with different IR pointers.
    pub fn may_alias(&self, other: &Self, are_disjoint: impl Fn(&'a MemOperand, &'a MemOperand) -> bool) -> bool {
        if self.calls || other.calls {
            return true;
        }
        let conflict = self.stores && (other.loads || other.stores) || self.loads && other.stores;
        if !conflict || self.is_trivially_disjoint(other) {
            return false;
        }
        let may_meet = |a: &'a MemOperand, b: &'a MemOperand| match (&a.pointer, &b.pointer) {
            _ if !a.is_store() && !b.is_store() => false,
            (Some(p), Some(q)) if p == q => {
                a.bytes().and(b.bytes()).is_none() || !are_apart((a.offset, a.bytes()), (b.offset, b.bytes()))
            }
            (Some(p), Some(q)) => match (is_in_ir(p), is_in_ir(q)) {
                (true, true) => !are_disjoint(a, b),
                (true, false) => !is_hidden_from_ir(self.function, q),
                (false, true) => !is_hidden_from_ir(self.function, p),
                (false, false) => true,
            },
            _ => true,
        };
        let (ones, others) = (&self.inst.memory, &other.inst.memory);
        !(1..=MAX_PAIRS).contains(&(ones.len() * others.len()))
            || ones.iter().any(|one| others.iter().any(|other| may_meet(one, other)))
    }

    fn is_trivially_disjoint(&self, other: &Self) -> bool {
        if !self.is_plain || !other.is_plain {
            return false;
        }
        let (a, b) = (self.inst.opcode.props(), other.inst.opcode.props());
        let Some(kind) = [Prop::DS, Prop::BUFFER, Prop::SMRD, Prop::FLAT].into_iter().find(|&kind| a.intersects(kind))
        else {
            return false;
        };
        if !b.intersects(kind) {
            return match kind {
                Prop::DS => !b.intersects(Prop::FLAT) || b.intersects(Prop::SEGMENT_SPECIFIC_FLAT),
                Prop::FLAT => false,
                _ if b.intersects(Prop::FLAT) => b.intersects(Prop::FLAT_SCRATCH),
                _ => !b.intersects(Prop::BUFFER | Prop::SMRD),
            };
        }
        match (&self.address, &other.address, self.bytes, other.bytes) {
            _ if (a | b).contains(Prop::FLAT_GLOBAL | Prop::FLAT_SCRATCH) => true,
            (Some(one), Some(other), Some(a), Some(b)) => {
                are_apart((one.offset, a), (other.offset, b)) && one.bases == other.bases
            }
            _ => false,
        }
    }
}

/// Of two accesses, each an offset and a size.
fn are_apart(one: (i64, Option<u64>), other: (i64, Option<u64>)) -> bool {
    let (low, high) = if one.0 <= other.0 { (one, other) } else { (other, one) };
    low.1.is_some_and(|bytes| bytes <= high.0.abs_diff(low.0))
}

pub fn is_in_ir(pointer: &Pointer) -> bool {
    !matches!(pointer, Pointer::Frame(_) | Pointer::Pseudo(_))
}

fn frame_has(function: &Function, index: FrameIndex, key: &str, value: &str) -> bool {
    // Fixed objects are listed first, and count down.
    let place = |index: FrameIndex| (!index.fixed, if index.fixed { !index.id } else { index.id });
    let found = function.stack.binary_search_by_key(&place(index), |object| place(object.index));
    found.is_ok_and(|at| function.stack[at].properties.get(key) == Some(value))
}

fn has_tail_call(function: &Function) -> bool {
    function.properties.is_true("frameInfo.hasTailCall")
}

/// Whether no pointer of the IR can reach this memory, as with a spill slot.
pub fn is_hidden_from_ir(function: &Function, pointer: &Pointer) -> bool {
    match pointer {
        Pointer::Frame(index) => frame_has(function, *index, "type", "spill-slot"),
        Pointer::Pseudo(name) => &**name != "stack",
        _ => false,
    }
}

/// Whether this is a `PseudoSourceValue` that no other pointer aliases. A tail call reuses the frame, so then none is.
pub fn is_unaliased(function: &Function, pointer: &Pointer) -> bool {
    !has_tail_call(function)
        && match *pointer {
            Pointer::Frame(index) if index.fixed => !frame_has(function, index, "isAliased", "true"),
            Pointer::Frame(_) => is_hidden_from_ir(function, pointer),
            _ => !is_in_ir(pointer),
        }
}
