//! The passes that mirx has.

use super::Options;
use crate::ir::{Diagnostic, Editor, Function, Log};
use crate::passes::{Context, exec_mask, legalizer, scheduler, waitcnt};
use crate::target::op;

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

    /// Whether llc has yet to run it on such code.
    pub(super) fn suits(self, function: &Function, options: &Options) -> bool {
        let insts = || function.all_insts().map(|id| &function[id]);
        match self {
            _ if function.assembly.is_some() => false,
            Self::Scheduler | Self::ExecMask => function.has_virtual_registers(),
            Self::Legalizer => {
                let is_legalized = insts().any(|inst| inst.opcode.is_soft_wait() || inst.opcode == op::S_WAITCNT);
                let is_atomic = insts().flat_map(|inst| &inst.memory).any(|memory| memory.ordering.is_some());
                insts().any(|inst| inst.opcode == op::ATOMIC_FENCE) || (is_atomic && !is_legalized)
            }
            Self::Waitcnt => options.preview_virtual || !function.has_virtual_registers(),
        }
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
                let (log, diagnostics) = waitcnt::recompute::run(function, context, explain);
                (PassLog::Waitcnt(log), diagnostics)
            }
            Self::Waitcnt => run!(waitcnt, Waitcnt),
        }
    }
}
