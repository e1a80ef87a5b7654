//! One walk through one block.

use rustc_hash::FxHashMap;

use super::boundaries::Releases;
use super::form::Form;
use super::needs::Needs;
use super::placement::{Gap, Placer};
use super::plan::{Existing, Written};
use super::preheader::Preheaders;
use super::reason::Reason;
use super::scalar_loads::ScalarLoads;
use super::scoreboard::Scoreboard;
use super::site::Site;
use super::vccz::Vccz;
use super::{events, requirements};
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
    pub board: Scoreboard<'a>,
    pub placer: Placer,
    pub scalar_loads: ScalarLoads,
    pub preheaders: Preheaders<'a>,
    pub releases: Releases,
    pub phi_inputs: PhiInputs,
}

impl Visitor<'_> {
    pub fn visit(&mut self, editor: &mut Editor<Reason>, block: BlockId) {
        let mut vccz = Vccz::at_block_start(self.board.model);
        let mut existing = Vec::new();
        let mut has_left = false;
        let mut cursor = editor.first(block);
        while let Some(id) = cursor {
            if !self.passes_over(editor, id, &mut existing) {
                let site = Site::new(editor, id);
                let is_exit = site.is(Prop::TERMINATOR) && is_first_terminator(editor, id);
                let mut needs = requirements::before(&mut self.board, &mut self.scalar_loads, editor, site);
                if requirements::ends_wave(site.opcode) {
                    self.releases.consider(&self.board, id);
                }
                if is_exit {
                    self.require_at_exit(&mut needs, editor, block);
                    has_left = true;
                }
                self.placer.place(editor, &mut self.board, Gap { block, next: Some(id) }, &existing, needs);
                existing.clear();
                self.issue(editor, block, id, &mut vccz);
            }
            cursor = editor.next(id);
        }
        let mut needs = Needs::NONE;
        if !has_left {
            self.require_at_exit(&mut needs, editor, block);
        }
        self.placer.place(editor, &mut self.board, Gap { block, next: None }, &existing, needs);
    }

    /// Whether the instruction emits no code, or is a wait. Waits are collected, to be judged with the next instruction.
    fn passes_over(&self, editor: &mut Editor<Reason>, id: InstId, existing: &mut Vec<Existing>) -> bool {
        let (inst, model) = (&editor[id], self.board.model);
        if inst.opcode == op::S_WAITCNT_lds_direct {
            existing.push(Existing::LdsRelease(id));
            return true;
        }
        if !inst.has(Prop::SOPP | Prop::SOPK) {
            return inst.has(Prop::META) || inst.opcode == op::PHI;
        }
        let Some(form) = Form::of(inst).filter(|&form| form != Form::DEPENDENCIES || model.expert_mode) else {
            return inst.has(Prop::META);
        };
        match inst.operand(Role::Simm16).and_then(Operand::imm).filter(|_| form.is_native(model)) {
            Some(immediate) => {
                let soft = inst.opcode.is_soft_wait() && model.optimizes;
                existing.push(Existing::Wait(Written { id, form, immediate, soft }));
            }
            None => editor.note(id, || Reason::Unmanaged),
        }
        true
    }

    fn require_at_exit(&mut self, needs: &mut Needs, function: &Function, block: BlockId) {
        // Register allocation will turn each of these into a copy here.
        for (phi, value) in self.phi_inputs.get(&block).into_iter().flatten() {
            requirements::register(&mut self.board, needs, *phi, value, false);
        }
        self.preheaders.require(&self.board, needs, function, block);
    }

    fn issue(&mut self, editor: &mut Editor<Reason>, block: BlockId, id: InstId, vccz: &mut Vccz) {
        let site = Site::new(editor, id);
        vccz.observe(&self.board, site);
        if site.is(Prop::SMRD) {
            self.scalar_loads.add(site);
        }
        events::issue(&mut self.board, editor, site);
        let needs = requirements::after(&self.board, site);
        let is_gds = site.opcode.is_always_gds();
        if site.branches_on_vccz() {
            vccz.refresh(editor, self.board.model, id);
        } else if site.is_inline_asm()
            && matches!(site.operands.first(), Some(Operand::Symbol(text)) if !text.is_empty())
        {
            editor.note(id, || Reason::Opaque);
        }
        if needs.counts.is_empty() {
            return;
        }
        let gap = Gap { block, next: editor.next(id) };
        if self.placer.place(editor, &mut self.board, gap, &[], needs) && is_gds && falls_into_end(editor, gap) {
            let pause = Inst::new(op::S_NOP, [Operand::Imm(0)]).derived_from(id, &editor[id]);
            editor.insert(gap.position(), pause, || Reason::PauseAfterGds(id));
        }
    }
}

/// Whether the run of terminators that ends the block starts here.
fn is_first_terminator(function: &Function, id: InstId) -> bool {
    let counts = |&id: &InstId| !function[id].is_debug() && !function[id].in_bundle;
    let terminates = |id| Site::new(function, id).is(Prop::TERMINATOR);
    let mut earlier = std::iter::successors(function.prev(id), |&id| function.prev(id)).filter(counts);
    let mut later = std::iter::successors(function.next(id), |&id| function.next(id)).filter(counts);
    counts(&id) && !earlier.next().is_some_and(terminates) && later.all(terminates)
}

/// Whether the next code in the layout is `S_ENDPGM`.
fn falls_into_end(function: &Function, gap: Gap) -> bool {
    let rest = std::iter::successors(gap.next, |&id| function.next(id));
    let later_blocks = function.blocks().skip(gap.block.index() + 1).flat_map(|block| function.insts(block));
    let next = rest.chain(later_blocks).map(|id| &function[id]).find(|inst| !inst.has(Prop::META));
    next.is_some_and(|inst| inst.opcode == op::S_ENDPGM)
}
