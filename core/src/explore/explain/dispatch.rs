//! Hands an instruction to the explainer of the pass that has something to say about it.

use super::{Doc, LogIndex, Subject, exec_mask, legalizer, schedule, text, waits};
use crate::explore::{Change, RowKey};
use crate::ir::{Function, InstId};
use crate::passes::Context;
use crate::pipeline::{PassLog, Stage};
use crate::syntax::mir::Printer;

/// All that one pass did.
pub struct Reasons<'a> {
    pub before: &'a Function,
    pub stage: &'a Stage,
    pub context: Context<'a>,
    pub printer: &'a Printer<'a>,
    pub index: &'a LogIndex,
}

impl Reasons<'_> {
    pub fn explain(&self, doc: &mut Doc, id: InstId, change: Change) {
        let Self { before, stage, context, printer, index } = *self;
        let after = &stage.function;
        if before.block_of(id).is_none() && after.block_of(id).is_none() {
            return;
        }
        macro_rules! explain {
            ($pass:ident, $log:ident) => {
                $pass::explain(doc, &Subject { id, change, before, after, context, log: $log, printer, index })
            };
        }
        match &stage.log {
            PassLog::Scheduler(log) => explain!(schedule, log),
            PassLog::ExecMask(log) => explain!(exec_mask, log),
            PassLog::Legalizer(log) => explain!(legalizer, log),
            PassLog::Waitcnt(log) => explain!(waits, log),
        }
    }
}

/// The headline of a change for which no reason is known.
pub fn generic(doc: &mut Doc, key: RowKey, change: Change) {
    if doc.section.headline.is_empty() && change != Change::Same {
        doc.headline(text![key, " is ", change.name(), "."]);
    }
}
