//! What an explainer is given: one instruction, and all that one pass did.

use super::LogIndex;
use crate::explore::Change;
use crate::explore::inspect::register_name;
use crate::ir::{Entry, Function, Inst, InstId, Reg};
use crate::passes::Context;
use crate::syntax::mir::Printer;
use crate::target::SubReg;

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
    pub(super) index: &'a LogIndex,
}

impl<'a, R> Subject<'a, R> {
    /// The instruction as the pass left it, also if it removed it.
    pub fn inst(&self) -> &'a Inst {
        &self.after[self.id]
    }

    /// A register as the input's dialect spells it.
    pub fn reg(&self, reg: impl Into<Reg>, sub: Option<SubReg>) -> String {
        register_name(self.printer, reg.into(), sub)
    }

    /// The log's entries on the selected instruction, in order.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &'a Entry<R>> + Clone + use<'a, R> {
        self.entries_of(self.id)
    }

    pub fn entries_of(&self, id: InstId) -> impl DoubleEndedIterator<Item = &'a Entry<R>> + Clone + use<'a, R> {
        let log = self.log;
        self.index.of(id).map(move |at| &log[at])
    }
}
