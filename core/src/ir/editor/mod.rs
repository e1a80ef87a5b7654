//! The only way in which a pass changes a function.

mod blocks;

use rustc_hash::FxHashMap;

use super::{
    Action, Diagnostic, Entry, Function, Inst, InstId, Log, Metadata, Operand, Position, RegFlags, RegOperand, Span,
    VirtInfo, VirtReg, bundle, stays_in_place,
};
use crate::progress::Monitor;

/// Edits a function and logs each edit with its reason. It dereferences to the function, for reading.
///
/// Reasons are closures, and are called only when someone will read the log.
pub struct Editor<'a, R> {
    function: &'a mut Function,
    log: Option<Log<R>>,
    diagnostics: Vec<Diagnostic>,
    /// For a pass that can say how far it has come.
    pub monitor: Monitor,
}

impl<R> std::ops::Deref for Editor<'_, R> {
    type Target = Function;

    fn deref(&self) -> &Function {
        self.function
    }
}

impl<'a, R> Editor<'a, R> {
    pub fn new(function: &'a mut Function, explain: bool) -> Self {
        Self { function, log: explain.then(Vec::new), diagnostics: Vec::new(), monitor: Monitor::default() }
    }

    pub fn finish(self) -> (Log<R>, Vec<Diagnostic>) {
        (self.log.unwrap_or_default(), self.diagnostics)
    }

    /// Lends the function to work that has editors of its own, and takes over what that logs and reports.
    pub fn delegate(&mut self, work: impl FnOnce(&mut Function) -> (Log<R>, Vec<Diagnostic>)) {
        let (entries, diagnostics) = work(self.function);
        if let Some(log) = &mut self.log {
            log.extend(entries);
        }
        self.diagnostics.extend(diagnostics);
    }

    /// Whether reasons are kept. If not, a pass can skip the work that only they need.
    pub fn explains(&self) -> bool {
        self.log.is_some()
    }

    fn record(&mut self, inst: InstId, action: Action, reason: impl FnOnce() -> R) {
        if let Some(log) = &mut self.log {
            log.push(Entry { inst, action, reason: reason() });
        }
    }

    /// Inserts an instruction. Between two instructions of a bundle, it joins the bundle.
    /// If it has no line, it takes its neighbour's.
    pub fn insert(&mut self, at: Position, mut inst: Inst, reason: impl FnOnce() -> R) -> InstId {
        let gap = self.function.layout.around(at);
        inst.in_bundle |= gap.next.is_some_and(|next| self[next].in_bundle);
        if inst.line == 0 {
            inst.line = match at {
                Position::Before(id) | Position::After(id) => self[id].line,
                Position::End(block) => gap.prev.map_or(self[block].line, |last| self[last].line),
            };
        }
        let id = self.function.add_inst(at, inst);
        self.record(id, Action::Insert, reason);
        id
    }

    /// Takes one instruction out of its block; it can still be read by its id. The rest of its bundle stays.
    pub fn remove(&mut self, id: InstId, reason: impl FnOnce() -> R) {
        if let Some(next) = self.next(id).filter(|&next| self[next].in_bundle && !self[id].in_bundle) {
            self.function[next].in_bundle = false;
        }
        self.function.layout_mut().unlink(id);
        self.record(id, Action::Remove, reason);
    }

    pub fn rewrite(&mut self, id: InstId, change: impl FnOnce(&mut Inst), reason: impl FnOnce() -> R) {
        change(&mut self.function[id]);
        self.record(id, Action::Rewrite, reason);
    }

    /// Sets or clears liveness flags on one operand. The diff shows this, but it is no edit and has no reason.
    pub fn set_liveness(&mut self, id: InstId, operand: usize, flags: RegFlags, value: bool) {
        debug_assert!(RegFlags::LIVENESS.contains(flags));
        let Some(&Operand::Reg(old)) = self[id].operands.get(operand) else { return };
        let new = if value { old.flags | flags } else { old.flags - flags };
        if new != old.flags {
            self.function[id].operands[operand] = Operand::Reg(RegOperand { flags: new, ..old });
        }
    }

    /// Moves one instruction, to another block if need be.
    pub fn move_to(&mut self, id: InstId, at: Position, reason: impl FnOnce() -> R) {
        self.function.layout_mut().unlink(id);
        self.function.layout_mut().link(id, at);
        self.record(id, Action::Move, reason);
    }

    /// Puts a run of adjacent instructions, `old`, in the order `new`. Logs the fewest moves that explain it,
    /// preferring to move debug instructions.
    pub fn reorder(&mut self, old: &[InstId], new: &[InstId], mut reason: impl FnMut(InstId) -> R) {
        debug_assert_eq!(old.len(), new.len());
        let Some((&last, block)) = old.last().and_then(|last| Some((last, self.block_of(*last)?))) else { return };
        let end = self.next(last).map_or(Position::End(block), Position::Before);
        for &id in new {
            self.function.layout_mut().unlink(id);
            self.function.layout_mut().link(id, end);
        }
        if self.explains() {
            let was: FxHashMap<InstId, usize> = old.iter().copied().zip(0..).collect();
            let weight = |id: InstId| if self[id].is_debug() { 1 } else { new.len() as u64 };
            let items: Vec<_> = new.iter().map(|id| (was[id], weight(*id))).collect();
            for (&id, _) in new.iter().zip(stays_in_place(&items)).filter(|(_, stays)| !stays) {
                self.record(id, Action::Move, || reason(id));
            }
        }
    }

    /// Bundles the adjacent instructions from `first` to `last` under a new `BUNDLE`, which it returns.
    pub fn make_bundle(
        &mut self,
        first: InstId,
        last: InstId,
        at: Option<Metadata>,
        reason: impl FnOnce() -> R,
    ) -> InstId {
        let end = self.next(last);
        let members: Vec<_> =
            [first].into_iter().chain(self.insts_after(first)).take_while(|&id| Some(id) != end).collect();
        let header = Inst { debug_location: at, ..bundle::finalize(self.function, &members) };
        let header = self.insert(Position::Before(first), header, reason);
        members.iter().for_each(|&id| self.function[id].in_bundle = true);
        header
    }

    pub fn add_virt(&mut self, info: VirtInfo) -> VirtReg {
        self.function.add_virt(info)
    }

    /// Logs a decision about an instruction that changes nothing.
    pub fn note(&mut self, id: InstId, reason: impl FnOnce() -> R) {
        self.record(id, Action::Note, reason);
    }

    /// Says, at an instruction's line, that the result may differ from llc's.
    pub fn warn(&mut self, id: InstId, message: impl Into<String>) {
        self.report(Diagnostic::warning(Span::line(self[id].line), message));
    }

    /// Adds a diagnostic, unless it repeats the one before.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.last() != Some(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }
}
