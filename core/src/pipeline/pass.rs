//! The passes that mirx has.

use crate::ir::{Diagnostic, Editor, Function, Log};
use crate::passes::{Context, exec_mask, legalizer, scheduler, waitcnt};

/// In the order of llc's pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pass {
    Scheduler,
    ExecMask,
    Legalizer,
    Waitcnt,
}

/// One pass's log, with that pass's own kind of reason.
#[derive(Clone, Debug)]
pub enum PassLog {
    Scheduler(Log<scheduler::Reason>),
    ExecMask(Log<exec_mask::Reason>),
    Legalizer(Log<legalizer::Reason>),
    Waitcnt(Log<waitcnt::Reason>),
}

impl Pass {
    pub const ALL: [Self; 4] = [Self::Scheduler, Self::ExecMask, Self::Legalizer, Self::Waitcnt];

    /// As llc names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scheduler => "machine-scheduler",
            Self::ExecMask => "si-optimize-exec-masking-pre-ra",
            Self::Legalizer => "si-memory-legalizer",
            Self::Waitcnt => "si-insert-waitcnts",
        }
    }

    /// The error lists the known passes.
    pub fn named(name: &str) -> Result<Self, String> {
        Self::ALL.into_iter().find(|pass| pass.name() == name).ok_or_else(|| {
            format!("unknown pass `{name}`; the known passes are {} and none", Self::ALL.map(Self::name).join(", "))
        })
    }

    /// Runs the pass. The log is empty unless `explain` is set.
    pub(super) fn run(self, function: &mut Function, context: &Context, explain: bool) -> (PassLog, Vec<Diagnostic>) {
        macro_rules! run {
            ($pass:ident, $log:ident) => {{
                let mut editor = Editor::new(function, explain);
                $pass::run(&mut editor, context);
                let (log, diagnostics) = editor.finish();
                (PassLog::$log(log), diagnostics)
            }};
        }
        match self {
            Self::Scheduler => run!(scheduler, Scheduler),
            Self::ExecMask => run!(exec_mask, ExecMask),
            Self::Legalizer => run!(legalizer, Legalizer),
            Self::Waitcnt if function.assembly.is_some() => {
                let (log, diagnostics) = super::recompute::run(function, context, explain);
                (PassLog::Waitcnt(log), diagnostics)
            }
            Self::Waitcnt => run!(waitcnt, Waitcnt),
        }
    }
}
