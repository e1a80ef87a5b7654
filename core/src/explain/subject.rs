//! What an explainer is given: one instruction, and all that one pass did.

use std::any::Any;
use std::cell::OnceCell;

use super::names::register_name;
use super::{Doc, Index, code};
use crate::ir::{Entry, Function, Inst, InstId, Reg, RegOperand};
use crate::passes::Context;
use crate::records::{ArrowKind, Change, Inline};
use crate::syntax::mir::Printer;

pub struct Subject<'a, R> {
    /// The selected instruction. It is in `before`, in `after` or in both.
    pub id: InstId,
    /// What this pass did to it, net.
    pub change: Change,
    pub before: &'a Function,
    pub after: &'a Function,
    pub context: Context<'a>,
    /// The pass's whole log.
    pub log: &'a [Entry<R>],
    /// For `after`.
    pub printer: &'a Printer<'a>,
    /// From each instruction to the positions of its entries in `log`.
    pub index: &'a Index,
    /// See [`kept`](Self::kept).
    pub kept: &'a OnceCell<Box<dyn Any>>,
}

impl<'a, R> Subject<'a, R> {
    /// The instruction as the pass left it, also if it removed it.
    pub fn inst(&self) -> &'a Inst {
        &self.after[self.id]
    }

    /// A register as the input's dialect spells it.
    pub fn name(&self, reg: impl Into<Reg>) -> String {
        register_name(self.printer, reg.into(), None)
    }

    /// The same for an operand, which may name a part of its register.
    pub fn operand_name(&self, operand: &RegOperand) -> String {
        register_name(self.printer, operand.reg, operand.sub)
    }

    /// A register, in a sentence.
    pub fn reg(&self, reg: impl Into<Reg>) -> Inline {
        code(self.name(reg))
    }

    pub fn operand(&self, operand: &RegOperand) -> Inline {
        code(self.operand_name(operand))
    }

    pub fn exec(&self) -> Inline {
        self.reg(self.context.subtarget.exec())
    }

    /// The first register that an instruction defined, before the pass.
    pub fn result(&self, id: InstId) -> Option<Inline> {
        self.before[id].defs().next().map(|def| self.operand(def))
    }

    /// Points at what kept the pass from changing the selected instruction.
    pub fn blocked_by(&self, doc: &mut Doc, blocker: InstId) {
        if blocker != self.id {
            doc.arrow(blocker, self.id, ArrowKind::Blocker, "");
        }
        if self.after[blocker].is_debug() {
            doc.debug_may_change_code();
        }
    }

    /// The log's entries on the selected instruction, in order.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &'a Entry<R>> + Clone + use<'a, R> {
        self.entries_of(self.id)
    }

    pub fn entries_of(&self, id: InstId) -> impl DoubleEndedIterator<Item = &'a Entry<R>> + Clone + use<'a, R> {
        let log = self.log;
        self.index.of(id.0).map(move |at| &log[at as usize])
    }

    /// The one value that the explainer keeps from row to row, so that explaining all of them takes linear time.
    pub fn kept<T: Any>(&self, make: impl FnOnce() -> T) -> &'a T {
        self.kept.get_or_init(|| Box::new(make())).downcast_ref().expect("an explainer keeps values of one type")
    }
}
