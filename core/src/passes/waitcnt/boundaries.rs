//! What goes at the ends of a function and around its calls, once for the whole function.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::brackets::WaitcntBrackets;
use super::events::WaitEvent;
use super::generator::Step;
use super::inst_ref::InstRef;
use super::model::{Model, Trait};
use super::needs::Needs;
use super::placement::{InsertPoint, Placer};
use super::reason::{Decision, Reason, Release, Rule};
use super::requirements::returns;
use super::wait_opcode::WaitOpcode;
use crate::analysis::Cfg;
use crate::ir::{BlockId, Editor, Function, Inst, InstId, Operand, Position};
use crate::target::{Bank, Counter, Feature, Opcode, PhysReg, Prop, RegMask, op};

const MESSAGE_DEALLOC_VGPRS: i64 = 3;
/// The operand of `S_SETREG` for the low two bits of hardware register 26, `SCHED_MODE`.
const SCHEDULING_MODE: i64 = 26 | 1 << 11;
const EXPERT_MODE: i64 = 2;

/// The start of the function's code. Labels, CFI and debug values before it keep the function's own address.
fn entry(function: &Function) -> InsertPoint {
    let next = function.heads(BlockId::ENTRY).find(|&id| !function[id].has(Prop::META));
    InsertPoint { block: BlockId::ENTRY, next }
}

/// A caller does not wait before a call, so a callee starts by waiting for everything but stores.
pub fn wait_on_entry(editor: &mut Editor<Reason>, brackets: &WaitcntBrackets, placer: &mut Placer) {
    let model = brackets.model;
    let mut forms = vec![WaitOpcode::PACKED];
    if model.is(Trait::EXTENDED_WAIT_COUNTS) {
        forms = vec![WaitOpcode::LOAD_AND_DS];
        if model.has(Feature::ImageInsts) {
            forms.extend([Counter::Exp, Counter::Sample, Counter::Bvh].map(WaitOpcode::single));
        }
        forms.push(WaitOpcode::single(Counter::Km));
        forms.extend(model.expert_mode.then_some(WaitOpcode::DEPCTR));
    }
    let mut needs = Needs::NONE;
    needs.drain(brackets, forms.iter().flat_map(|form| form.counters()), Rule::Entry);
    let steps: Vec<Step> =
        forms.iter().map(|&form| Step::Insert(form, form.encode(needs.wait, None, model.subtarget))).collect();
    let point = entry(editor);
    let decision = Decision { block: point.block, demands: needs.demands, backlogs: Vec::new() };
    placer.apply(editor, point, &steps, None, editor.explains().then(|| Arc::new(decision)).as_ref());
}

fn insert_before(editor: &mut Editor<Reason>, id: InstId, opcode: Opcode, immediate: Option<i64>, reason: Reason) {
    let inst = Inst::new(opcode, immediate.map(Operand::Imm)).derived_from(id, &editor[id]);
    editor.insert(Position::Before(id), inst, || reason);
}

/// The scalar cache outlives the wave, and would write back over the scratch memory of the next one.
pub fn flush_scalar_stores(editor: &mut Editor<Reason>) {
    let is_store = |inst: &Inst| inst.has(Prop::SCALAR_STORE) && !inst.in_bundle;
    let Some(any_store) = editor.all_insts().find(|&id| is_store(&editor[id])) else { return };
    let mut exits = Vec::new();
    for block in editor.blocks() {
        let mut unflushed = Some(any_store);
        for id in editor.heads(block) {
            match editor[id].opcode {
                op::S_DCACHE_WB => unflushed = None,
                op::S_ENDPGM | op::SI_RETURN_TO_EPILOG => exits.extend(unflushed.map(|store| (id, store))),
                _ if is_store(&editor[id]) => unflushed = Some(id),
                _ => {}
            }
        }
    }
    for (exit, store) in exits {
        insert_before(editor, exit, op::S_DCACHE_WB, None, Reason::FlushScalarCache { store });
    }
}

/// Other functions expect the normal scheduling mode.
pub fn switch_expert_mode(editor: &mut Editor<Reason>, cfg: &Cfg) {
    let mut switches = vec![(entry(editor).position(), None)];
    for id in cfg.reverse_post_order().iter().flat_map(|&block| editor.insts(block)) {
        if returns(editor[id].opcode) {
            switches.push((Position::Before(id), Some(id)));
        } else if InstRef::new(editor, id).is(Prop::CALL) {
            switches.extend([(Position::Before(id), Some(id)), (Position::After(id), None)]);
        }
    }
    for (position, off_for) in switches {
        let mode = if off_for.is_some() { 0 } else { EXPERT_MODE };
        let inst = Inst::new(op::S_SETREG_IMM32_B32, [mode, SCHEDULING_MODE].map(Operand::Imm));
        editor.insert(position, inst, || Reason::ExpertMode { off_for });
    }
}

/// The ends of the wave at which it may give up its VGPRs, so that another can start while its stores drain.
#[derive(Default)]
pub struct Releases(FxHashMap<InstId, Option<InstId>>);

impl Releases {
    /// As in llc, it is enough that one visit finds the release safe.
    pub fn consider(&mut self, brackets: &WaitcntBrackets, end: InstId) {
        let model = brackets.model;
        // A store to scratch memory needs the wave's resources until it has finished.
        let is_draining = brackets.in_flight(Counter::Store) > 0 && !brackets.has_event(WaitEvent::ScratchWrite);
        if model.optimizes && (model.dynamic_vgprs || model.is(Trait::RELEASES_VGPRS) && is_draining) {
            self.0.insert(end, brackets.example(WaitEvent::VmemWrite).map(|store| store.inst));
        }
    }

    pub fn insert(self, editor: &mut Editor<Reason>, model: &Model) {
        if self.0.is_empty() {
            return;
        }
        let used = used_vgprs(editor);
        let limits_occupancy =
            used.is_none_or(|used| model.subtarget.waves_with_vgprs(used) < model.subtarget.max_waves());
        let ends: Vec<_> = editor.all_insts().filter_map(|id| Some((id, *self.0.get(&id)?))).collect();
        for (end, store) in ends {
            let mut add =
                |opcode, value, release| insert_before(editor, end, opcode, Some(value), Reason::ReleaseVgprs(release));
            if model.dynamic_vgprs {
                add(op::S_ALLOC_VGPR, 0, Release::Dynamic);
            } else if limits_occupancy {
                if !model.has(Feature::Gfx1250Insts) {
                    add(op::S_NOP, 0, Release::Pause);
                }
                add(op::S_SENDMSG, MESSAGE_DEALLOC_VGPRS, Release::Message { store, used });
            }
        }
    }
}

/// One more than the highest VGPR that the function names; `None` if it has calls, which may use any.
fn used_vgprs(function: &Function) -> Option<u32> {
    let mut used = 0;
    let insts = function.all_insts().map(|id| &function[id]).filter(|inst| !inst.is_debug());
    for operand in insts.flat_map(|inst| &inst.operands) {
        match operand {
            Operand::RegMask(name) if !RegMask::named(name)?.preserves(PhysReg::vgpr(0)?) => return None,
            Operand::Reg(operand) if let Some(reg) = operand.reg.phys().filter(|reg| reg.bank() == Bank::Vgpr) => {
                used = used.max(reg.index() + reg.dwords());
            }
            _ => {}
        }
    }
    (!function.properties.is_true("frameInfo.hasCalls")).then_some(used)
}
