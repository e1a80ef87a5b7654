//! One visit to one block: LLVM's `insertWaitcntInBlock`.

use rustc_hash::FxHashMap;

use super::boundaries::Releases;
use super::brackets::WaitcntBrackets;
use super::generator::{Existing, Written};
use super::inst_ref::InstRef;
use super::needs::Needs;
use super::placement::{InsertPoint, Placer};
use super::preheader::Preheaders;
use super::reason::Reason;
use super::scalar_loads::ScalarLoads;
use super::vccz::Vccz;
use super::wait_opcode::WaitOpcode;
use super::{requirements, update};
use crate::ir::{BlockId, Editor, Function, Inst, InstId, Operand, RegOperand};
use crate::target::{Prop, Role, op};

/// For each block, the registers that the `PHI`s of its successors take from it.
pub type PhiInputs = FxHashMap<BlockId, Vec<(InstId, RegOperand)>>;

pub fn phi_inputs(function: &Function) -> PhiInputs {
    let mut inputs = PhiInputs::default();
    for id in function.all_insts().filter(|&id| function[id].opcode == op::PHI) {
        for pair in function[id].operands.windows(2) {
            if let [Operand::Reg(value), Operand::Block(block)] = pair {
                inputs.entry(*block).or_default().push((id, *value));
            }
        }
    }
    inputs
}

/// What lasts from one visit to the next.
pub struct Visitor<'a> {
    pub brackets: WaitcntBrackets<'a>,
    pub placer: Placer<'a>,
    pub scalar_loads: ScalarLoads,
    pub preheaders: Preheaders<'a>,
    pub releases: Releases,
    pub phi_inputs: PhiInputs,
}

impl Visitor<'_> {
    pub fn visit(&mut self, editor: &mut Editor<Reason>, block: BlockId) {
        let mut vccz = Vccz::at_block_start(self.brackets.model);
        let mut existing = Vec::new();
        let mut has_left = false;
        let mut cursor = editor.first(block);
        while let Some(id) = cursor {
            if !self.skips(editor, id, &mut existing) {
                let inst = InstRef::new(editor, id);
                let is_exit = inst.is(Prop::TERMINATOR) && is_first_terminator(editor, id);
                let mut needs = requirements::before(&mut self.brackets, &mut self.scalar_loads, editor, inst);
                if requirements::ends_wave(inst.opcode) {
                    self.releases.consider(&self.brackets, id);
                }
                if is_exit {
                    self.require_at_exit(&mut needs, editor, block);
                    has_left = true;
                }
                self.placer.place(editor, &mut self.brackets, InsertPoint { block, next: Some(id) }, &existing, needs);
                existing.clear();
                self.issue(editor, block, id, &mut vccz);
            }
            cursor = editor.next(id);
        }
        let mut needs = Needs::NONE;
        if !has_left {
            self.require_at_exit(&mut needs, editor, block);
        }
        self.placer.place(editor, &mut self.brackets, InsertPoint { block, next: None }, &existing, needs);
    }

    /// Whether the instruction emits no code, or is a wait. Waits are collected for the next instruction.
    fn skips(&self, editor: &mut Editor<Reason>, id: InstId, existing: &mut Vec<Existing>) -> bool {
        let (inst, model) = (&editor[id], self.brackets.model);
        if inst.opcode == op::S_WAITCNT_lds_direct {
            existing.push(Existing::LdsRelease(id));
            return true;
        }
        if !inst.has(Prop::SOPP | Prop::SOPK) {
            return inst.has(Prop::META) || inst.opcode == op::PHI;
        }
        let Some(form) = WaitOpcode::of(inst).filter(|&form| form != WaitOpcode::DEPCTR || model.expert_mode) else {
            return inst.has(Prop::META);
        };
        match inst.operand(Role::Simm16).and_then(Operand::imm) {
            Some(immediate) if form.is_native(model) => {
                let soft = inst.opcode.is_soft_wait() && model.optimizes;
                existing.push(Existing::Wait(Written { id, form, immediate, soft }));
            }
            _ => editor.note(id, || Reason::Unmanaged),
        }
        true
    }

    fn require_at_exit(&mut self, needs: &mut Needs, function: &Function, block: BlockId) {
        // Register allocation will turn each of these into a copy here.
        for (phi, value) in self.phi_inputs.get(&block).into_iter().flatten() {
            requirements::register(&mut self.brackets, needs, *phi, value, false);
        }
        self.preheaders.require(&self.brackets, needs, function, block);
    }

    fn issue(&mut self, editor: &mut Editor<Reason>, block: BlockId, id: InstId, vccz: &mut Vccz) {
        let inst = InstRef::new(editor, id);
        vccz.observe(&self.brackets, inst);
        if inst.is(Prop::SMRD) {
            self.scalar_loads.add(inst);
        }
        update::update_after(&mut self.brackets, editor, inst);
        let needs = requirements::after(&self.brackets, inst);
        let is_gds = inst.opcode.is_always_gds();
        if inst.branches_on_vccz() {
            vccz.refresh(editor, self.brackets.model, id);
        } else if inst.is_inline_asm()
            && matches!(inst.operands.first(), Some(Operand::Symbol(text)) if !text.is_empty())
        {
            editor.note(id, || Reason::Opaque);
        }
        if needs.wait.is_empty() {
            return;
        }
        let point = InsertPoint { block, next: editor.next(id) };
        if self.placer.place(editor, &mut self.brackets, point, &[], needs) && is_gds && falls_into_end(editor, point) {
            let pause = Inst::new(op::S_NOP, [Operand::Imm(0)]).derived_from(id, &editor[id]);
            editor.insert(point.position(), pause, || Reason::PauseAfterGds(id));
        }
    }
}

/// Whether the run of terminators that ends the block starts here.
fn is_first_terminator(function: &Function, id: InstId) -> bool {
    let is_code = |&id: &InstId| !function[id].is_debug();
    let terminates = |id| InstRef::new(function, id).is(Prop::TERMINATOR);
    !function[id].in_bundle
        && !function.heads_before(id).find(is_code).is_some_and(terminates)
        && function.heads_after(id).filter(is_code).all(terminates)
}

/// Whether the next code in the layout is `S_ENDPGM`.
fn falls_into_end(function: &Function, point: InsertPoint) -> bool {
    let rest = std::iter::successors(point.next, |&id| function.next(id));
    let later_blocks = function.blocks().skip(point.block.index() + 1).flat_map(|block| function.insts(block));
    let next = rest.chain(later_blocks).map(|id| &function[id]).find(|inst| !inst.has(Prop::META));
    next.is_some_and(|inst| inst.opcode == op::S_ENDPGM)
}
