//! Replaces the atomics that the GPU lacks by those that it has.
//!
//! The GPU reads, changes and writes 32 or 64 bits at once, with most of LLVM's operations. Anything else becomes a
//! loop that computes the new value and swaps it in if memory still holds the old one. Each block is walked from its
//! end, and the blocks that this makes are walked in turn, since one replacement may call for another.

mod builder;
mod narrow;
mod spaces;

use rustc_hash::FxHashMap;

use super::{Lack, Log, Reason};
use crate::ir::{AddressSpace, Ordering};
use crate::llvm_ir::{
    Access, Binary, Cast, Function, Instruction, Intrinsic, Nodes, Op, Predicate, Type, Update, Value, ValueId, ones,
};
use builder::Builder;

/// The metadata that lists, as ranges, the address spaces that a flat address is not in.
const EXCLUDED_SPACES: &str = "noalias.addrspace";

pub fn run(function: &mut Function, nodes: &mut Nodes, log: &mut Log) {
    spaces::infer(function, log);
    let mut replacements = FxHashMap::default();
    let mut pending: Vec<_> = function.layout.drain(..).rev().collect();
    while let Some(block) = pending.pop() {
        function.layout.push(block);
        let mut rest = Vec::new();
        while let Some(id) = function[block].insts.pop() {
            let Some(reason) = diagnose(function, nodes, id) else {
                rest.push(id);
                continue;
            };
            log.push((id, reason));
            let mut builder = Builder { function, source: id, block, rest: &mut rest, added: Vec::new() };
            let result = builder.expand(reason, nodes);
            let (last, added) = (builder.block, builder.added);
            if last != block {
                function[last].insts.extend(rest.drain(..).rev());
                pending.extend(added.into_iter().rev());
            }
            replacements.insert(id, result);
            if let Some(new) = result.id().filter(|&new| function[new].name.is_none()) {
                function[new].name = function[id].name.clone();
            }
        }
        function[block].insts.extend(rest.into_iter().rev());
    }
    function.substitute(&replacements);
}

/// What must be done about an instruction, if anything.
fn diagnose(function: &Function, nodes: &Nodes, id: ValueId) -> Option<Reason> {
    use Update::*;
    let inst = &function[id];
    let (update, access) = match &inst.op {
        Op::Rmw(update, access) => (Some(*update), access),
        Op::CmpXchg(access) => (None, access),
        _ => return None,
    };
    let (space, bits) = (function.type_of(inst.operands[0]).space()?, function.type_of(inst.operands[1]).bits());
    let changes_nothing = match update {
        Some(Add | Sub | Or | Xor) => inst.operands[1].constant() == Some(0),
        Some(And) => inst.operands[1].constant() == Some(ones(bits)),
        _ => false,
    };
    let releases = !matches!(access.ordering, Some(Ordering::Monotonic | Ordering::Acquire));
    let may_cross_bus = space != AddressSpace::LOCAL && matches!(access.scope.as_deref(), None | Some("one-as"));
    Some(match update {
        _ if changes_nothing && !releases => Reason::Idempotent,
        _ if bits == 64 && may_be_private(function, nodes, inst) => Reason::MayBePrivate,
        None if bits < 32 => Reason::NarrowSwap,
        Some(And | Or | Xor) if bits < 32 => Reason::Widened,
        Some(_) if bits < 32 => Reason::SwapLoop(Lack::Width),
        Some(Sub | Or | Xor) if changes_nothing && may_cross_bus => Reason::AddsZero,
        Some(Nand | SubCond | SubSat) => Reason::SwapLoop(Lack::Operation),
        Some(Max | Min | UMax | UMin) if may_cross_bus => Reason::SwapLoop(Lack::Bus),
        _ => return None,
    })
}

fn may_be_private(function: &Function, nodes: &Nodes, inst: &Instruction) -> bool {
    let list = inst.attached(EXCLUDED_SPACES).and_then(|node| nodes.get(node)).unwrap_or_default();
    let bounds: Vec<u32> = list.split([' ', ',', '}']).filter_map(|word| word.parse().ok()).collect();
    function.type_of(inst.operands[0]) == Type::Ptr(AddressSpace::FLAT)
        && !bounds.chunks_exact(2).any(|range| (range[0]..range[1]).contains(&AddressSpace::PRIVATE.0))
}

impl Builder<'_> {
    /// Returns what stands for the atomic's result.
    fn expand(&mut self, reason: Reason, nodes: &mut Nodes) -> Value {
        let mut atomic = Instruction { metadata: Vec::new(), ..self.function[self.source].clone() };
        let (ty, address, value) = (atomic.ty, atomic.operands[0], atomic.operands[1]);
        let access = atomic.op.access().cloned().unwrap_or_default();
        let update = if let Op::Rmw(update, _) = atomic.op { update } else { Update::Xchg };
        match reason {
            Reason::Idempotent => self.load(ty, address, Access { volatile: false, ..access }, ""),
            Reason::MayBePrivate => self.expand_flat_private(atomic, nodes),
            Reason::AddsZero => {
                atomic.op = Op::Rmw(Update::Add, access);
                let is_flat = may_be_private(self.function, nodes, &self.function[self.source]);
                if is_flat { self.expand_flat_private(atomic, nodes) } else { self.push(atomic, "") }
            }
            Reason::NarrowSwap => self.partword_cmpxchg([address, value, atomic.operands[2]], &access),
            Reason::Widened | Reason::SwapLoop(Lack::Width) => {
                let partword = self.partword(address, ty, &access);
                let expand = if reason == Reason::Widened { Self::widen } else { Self::partword_rmw };
                expand(self, &partword, update, value)
            }
            _ => self.cmpxchg_loop(ty, address, &access, |this, old| this.updated(update, old, value)),
        }
    }

    /// What an `atomicrmw` leaves in memory.
    fn updated(&mut self, update: Update, old: Value, value: Value) -> Value {
        let zero = Value::Const(self.function.type_of(old), 0);
        let (predicate, then, otherwise) = match update {
            Update::Xchg => return value,
            Update::Add => return self.binary(Binary::Add, old, value, "new"),
            Update::Sub => return self.binary(Binary::Sub, old, value, "new"),
            Update::And => return self.binary(Binary::And, old, value, "new"),
            Update::Or => return self.binary(Binary::Or, old, value, "new"),
            Update::Xor => return self.binary(Binary::Xor, old, value, "new"),
            Update::Nand => {
                let both = self.binary(Binary::And, old, value, "");
                return self.with_constant(Binary::Xor, both, -1, "new");
            }
            Update::DecWrap => {
                let less = self.with_constant(Binary::Sub, old, 1, "");
                let (is_zero, is_above) =
                    (self.compare(Predicate::Eq, old, zero), self.compare(Predicate::Ugt, old, value));
                let wraps = self.binary(Binary::Or, is_zero, is_above, "");
                return self.select(wraps, value, less, "new");
            }
            Update::Max => (Predicate::Sgt, old, value),
            Update::Min => (Predicate::Sle, old, value),
            Update::UMax => (Predicate::Ugt, old, value),
            Update::UMin => (Predicate::Ule, old, value),
            Update::IncWrap => (Predicate::Uge, zero, self.with_constant(Binary::Add, old, 1, "")),
            Update::SubCond => (Predicate::Uge, self.binary(Binary::Sub, old, value, ""), old),
            Update::SubSat => (Predicate::Uge, self.binary(Binary::Sub, old, value, ""), zero),
        };
        let holds = self.compare(predicate, old, value);
        self.select(holds, then, otherwise, "new")
    }

    /// Returns the value that was in memory when the swap succeeded. The first load is only a guess at it.
    fn cmpxchg_loop(
        &mut self,
        ty: Type,
        address: Value,
        access: &Access,
        new: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let [end, attempt] = ["atomicrmw.end", "atomicrmw.start"].map(|name| self.add_block(name));
        self.split(&[attempt, end]);
        let first_guess = self.load(ty, address, Access::plain(access.align), "");
        let guess = self.enter_loop(attempt, first_guess, "loaded");
        let new = new(self, guess);
        // A swap that fails writes nothing, so it has nothing to release.
        let failure = access.ordering.map(|ordering| match ordering {
            Ordering::Release => Ordering::Monotonic,
            Ordering::AcqRel => Ordering::Acquire,
            other => other,
        });
        let access = Access { failure, volatile: false, ..access.clone() };
        let swap = self.add(Op::CmpXchg(access), ty.paired(), &[address, guess, new], "");
        let success = self.add(Op::Extract(1), Type::BOOL, &[swap], "success");
        let seen = self.add(Op::Extract(0), ty, &[swap], "newloaded");
        self.branch(Some(success), &[end, attempt]);
        self.close_loop(guess, seen);
        self.block = end;
        seen
    }

    /// No other thread sees a lane's scratch memory, so there a load and a store will do.
    fn expand_flat_private(&mut self, atomic: Instruction, nodes: &mut Nodes) -> Value {
        let [end, private, shared, join] =
            ["end", "private", "global", "phi"].map(|it| self.add_block(&format!("atomicrmw.{it}")));
        self.split(&[private, shared, join, end]);
        let (ty, address, value) = (atomic.ty, atomic.operands[0], atomic.operands[1]);
        let is_private = self.add(Op::Intrinsic(Intrinsic::IsPrivate), Type::BOOL, &[address], "is.private");
        self.branch(Some(is_private), &[private, shared]);

        self.block = private;
        let first = self.function.values.len();
        let scratch = self.cast(Cast::AddressSpace, address, Type::Ptr(AddressSpace::PRIVATE), "");
        let access = Access::plain(atomic.op.access().map_or(1, |access| access.align));
        let name = if ty == self.function.type_of(value) { "loaded.private" } else { "" };
        let old = self.load(self.function.type_of(value), scratch, access.clone(), name);
        let (new, success) = if let Op::Rmw(update, _) = atomic.op {
            (self.updated(update, old, value), None)
        } else {
            let success = self.compare(Predicate::Eq, old, value);
            (self.select(success, atomic.operands[2], old, ""), Some(success))
        };
        self.add(Op::Store(access), Type::Void, &[new, scratch], "");
        let private_result = success.map_or(old, |success| self.pair(old, success));
        self.branch(None, &[join]);
        for id in first as u32..self.function.values.len() as u32 {
            self.function[ValueId(id)].metadata.retain(|(kind, _)| &**kind != "mmra");
        }

        self.block = shared;
        let shared_result = self.push(atomic, "");
        if let Some(id) = shared_result.id() {
            self.function[id].metadata.retain(|(kind, _)| &**kind != EXCLUDED_SPACES);
            self.function[id].metadata.push((EXCLUDED_SPACES.into(), nodes.intern("!{i32 5, i32 6}")));
        }
        self.branch(None, &[join]);

        self.block = join;
        let result = self.push(Instruction::phi(ty, [(private_result, private), (shared_result, shared)]), "");
        self.branch(None, &[end]);
        self.block = end;
        result
    }
}
