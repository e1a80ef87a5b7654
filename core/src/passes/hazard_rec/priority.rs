//! On gfx11.5 a shader must lower its priority after its exports. So that it can, it runs at priority 2.

use super::{Pass, Reason};
use crate::hazards::{self, Conflict, Hazard, Remedy};
use crate::ir::{BlockId, Function, Inst, InstId, Operand, Position};
use crate::passes::Context;
use crate::target::{PhysReg, Prop, op};

const AFTER_EXPORT: i64 = 0;
const NORMAL: i64 = 2;
const HIGHEST: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PriorityStep {
    /// At the entry, for an export.
    Enter,
    /// At the entry, since a callee may export.
    EnterForCalls,
    /// The shader's own `s_setprio` is moved up with the rest.
    Raised,
    Lower,
    AwaitExports,
    Pause,
    Restore,
}

#[derive(Clone, Copy)]
pub struct Priority {
    hazard: &'static Hazard,
    /// Its caller has raised the priority.
    is_callee: bool,
    has_calls: bool,
}

impl Priority {
    /// `None` where the GPU does not need it, or the function cannot export.
    pub fn new(function: &Function, context: &Context) -> Option<Self> {
        let hazard =
            hazards::all().find(|row| row.remedy == Remedy::ExportPriority && row.gpus.include(context.subtarget))?;
        let convention = context.calling_convention(function).unwrap_or("");
        if matches!(convention, "amdgpu_kernel" | "amdgpu_cs" | "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve") {
            return None;
        }
        let is_callee = matches!(convention, "amdgpu_gfx" | "amdgpu_gfx_whole_wave");
        Some(Self { hazard, is_callee, has_calls: function.properties.is_true("frameInfo.hasCalls") })
    }
}

impl Pass<'_, '_> {
    pub(super) fn keep_priority(&mut self, id: InstId) {
        let Some(Priority { hazard, is_callee, has_calls }) = self.priority else { return };
        let conflict = Conflict::new(hazard, id);
        let inst = &self.editor[id];
        match inst.opcode {
            op::S_ENDPGM | op::S_ENDPGM_SAVED | op::S_ENDPGM_ORDERED_PS_DONE | op::SI_RETURN_TO_EPILOG if has_calls => {
                self.raise_at_entry(conflict, PriorityStep::EnterForCalls);
            }
            op::S_SETPRIO => {
                let Some(priority) = priority_of(inst) else { return };
                let follows_export = self.editor.prev(id).is_some_and(|prev| self.editor[prev].has(Prop::EXP));
                if priority < NORMAL && !(priority == AFTER_EXPORT && follows_export) {
                    let raise = |inst: &mut Inst| inst.operands[0] = Operand::Imm(HIGHEST.min(priority + NORMAL));
                    self.editor.rewrite(id, raise, || Reason::Priority { conflict, step: PriorityStep::Raised });
                }
            }
            _ if hazard.consumer.has(inst, self.subtarget) => {
                if !is_callee {
                    self.raise_at_entry(conflict.clone(), PriorityStep::Enter);
                }
                self.lower_after(&conflict);
            }
            _ => {}
        }
    }

    fn raise_at_entry(&mut self, conflict: Conflict, step: PriorityStep) {
        let first = self.editor.first(BlockId::ENTRY);
        if first.and_then(|first| priority_of(&self.editor[first])).is_none_or(|priority| priority < NORMAL) {
            let at = first.map_or(Position::End(BlockId::ENTRY), Position::Before);
            self.editor.insert(at, set_priority(NORMAL), || Reason::Priority { conflict, step });
        }
    }

    /// Only the last of a run of exports needs it.
    fn lower_after(&mut self, conflict: &Conflict) {
        let export = conflict.consumer;
        let next = self.editor.next(export).map(|next| &self.editor[next]);
        if next.is_some_and(|next| next.has(Prop::EXP) || priority_of(next) == Some(AFTER_EXPORT)) {
            return;
        }
        let goes_on = next.is_none_or(|next| next.opcode != op::S_ENDPGM);
        let mut steps = vec![(PriorityStep::Lower, set_priority(AFTER_EXPORT))];
        if goes_on {
            let wait = Inst::new(op::S_WAITCNT_EXPCNT, [Operand::read(PhysReg::SGPR_NULL), Operand::Imm(0)]);
            steps.push((PriorityStep::AwaitExports, wait));
        }
        steps.extend(std::iter::repeat_n((PriorityStep::Pause, Inst::new(op::S_NOP, [Operand::Imm(0)])), 2));
        if goes_on {
            steps.push((PriorityStep::Restore, set_priority(NORMAL)));
        }
        let mut last = export;
        for (step, inst) in steps {
            last = self
                .insert(Position::After(last), export, inst, || Reason::Priority { conflict: conflict.clone(), step });
        }
    }
}

fn priority_of(inst: &Inst) -> Option<i64> {
    if inst.opcode == op::S_SETPRIO { inst.operands.first()?.imm() } else { None }
}

fn set_priority(priority: i64) -> Inst {
    Inst::new(op::S_SETPRIO, [Operand::Imm(priority)])
}
