//! Tells the audit whether llc has yet to mend a function's hazards. MIR does not say which passes it has been through.

use super::{Options, Run};
use crate::audit::hazards::{Mending, Setting};
use crate::ir::{Function, Inst};
use crate::syntax::Source;
use crate::syntax::dump::Banner;
use crate::target::op;

/// llc's passes from the first that mends hazards to the end.
const LAST_PASSES: [&str; 11] = [
    "post-RA-hazard-rec",
    "amdgpu-wait-sgpr-hazards",
    "amdgpu-lower-vgpr-encoding",
    "amdgpu-insert-delay-alu",
    "branch-relaxation",
    "RegUsageInfoCollector",
    "remove-loads-into-fake-uses",
    "livedebugvalues",
    "machine-sanmd",
    "amdgpu-preload-kern-arg-prolog",
    "stack-frame-layout",
];
const HAZARD_REC: usize = 0;
const SGPR_HAZARDS: usize = 1;

pub(super) fn of_input(source: &Source, function: &Function, options: &Options) -> Setting {
    let attribute = source.ir.function(&function.name).and_then(|ir| ir.attribute("amdgpu-expert-scheduling-mode"));
    let is_expert = options.expert_scheduling.unwrap_or(attribute == Some("true"));
    let has = |test: fn(&Inst) -> bool| function.all_insts().any(|id| test(&function[id]));
    let mending = |pass: usize| {
        if function.assembly.is_some() || has(|inst| inst.opcode == op::S_DELAY_ALU) {
            return Mending::Done;
        }
        match passes_done(source, function) {
            Some(done) if done > pass => Mending::Done,
            None if has(is_remedy) && !options.passes().iter().any(|run| run.name == LAST_PASSES[HAZARD_REC]) => {
                Mending::Unsure
            }
            _ => Mending::Pending,
        }
    };
    Setting { hazard_rec: mending(HAZARD_REC), sgpr_hazards: mending(SGPR_HAZARDS), is_expert }
}

/// An `S_NOP` with registers only stands for a use of them.
fn is_remedy(inst: &Inst) -> bool {
    inst.opcode == op::S_WAITCNT_DEPCTR || (inst.opcode == op::S_NOP && inst.regs().next().is_none())
}

/// How many of [`LAST_PASSES`] the function's last dump has been through, if its banner names a pass.
fn passes_done(source: &Source, function: &Function) -> Option<usize> {
    let history = source.log.as_ref()?.functions.iter().find(|history| history.name == function.name)?;
    let Banner { is_before, name, .. } = history.dumps.last()?.banner.as_ref()?;
    let name = name.as_deref()?;
    Some(LAST_PASSES.iter().position(|&pass| pass == name).map_or(0, |place| place + usize::from(!is_before)))
}

impl Run {
    /// For the function before this stage.
    pub fn hazard_setting(&self, stage: usize) -> Setting {
        let after = |pass: usize, before| {
            let has_run = self.stages[..stage].iter().any(|stage| stage.pass.name == LAST_PASSES[pass]);
            if has_run { Mending::Done } else { before }
        };
        Setting {
            hazard_rec: after(HAZARD_REC, self.hazards.hazard_rec),
            sgpr_hazards: after(SGPR_HAZARDS, self.hazards.sgpr_hazards),
            ..self.hazards
        }
    }
}
