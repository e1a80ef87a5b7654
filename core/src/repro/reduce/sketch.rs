//! A function with parts taken away. Blocks and instructions keep their ids in the original, and every cut leaves
//! a control-flow graph that [`build`](super::build) can make into valid code.

use crate::ir::{BlockId, Function, InstId, Operand};
use crate::target::{Prop, op};

#[derive(Clone, Default, PartialEq)]
pub struct Part {
    pub body: Vec<InstId>,
    /// The terminators, but for a final `S_BRANCH`.
    pub branches: Vec<InstId>,
    /// Where `branches` lead.
    pub targets: Vec<BlockId>,
    /// Where control goes when no branch is taken.
    pub next: Option<BlockId>,
    /// The `S_BRANCH` to `next`, if the original has one.
    pub jump: Option<InstId>,
    /// It now ends the program.
    pub exits: bool,
    /// It is gone, and edges to it lead to `next`.
    bypassed: bool,
}

/// A simplification of the whole function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Switch {
    /// No `tracksRegLiveness`, no lists of live-ins, and no `killed` or `dead`.
    ForgetLiveness,
    /// No names of blocks, pointers or metadata from the IR module.
    ForgetIr,
    Unbundle,
    /// No `S_BRANCH` to the next block.
    FallThrough,
    /// llc wants the two ends of each call's frame to pair up, so they go all at once.
    DropCallFrames,
}

#[derive(Clone, Copy)]
pub enum Cut {
    Switch(Switch),
    Drop(InstId),
    /// End the program at the end of this block.
    Exit(BlockId),
    /// Always leave the first block for the second.
    Take(BlockId, BlockId),
    /// Lead edges past this empty block.
    Bypass(BlockId),
    /// Append this block to its only predecessor.
    Merge(BlockId),
}

/// The kinds of cut, in the order tried: first those that make later trials cheap.
#[derive(Clone, Copy)]
pub enum Phase {
    Switches,
    Instructions,
    Exits,
    /// The successor with this index, counted from the last.
    Edges(usize),
    EmptyBlocks,
    Chains,
}

impl Phase {
    pub const ALL: [Self; 7] = [
        Self::Switches,
        Self::Instructions,
        Self::Exits,
        Self::Edges(0),
        Self::Edges(1),
        Self::EmptyBlocks,
        Self::Chains,
    ];
}

#[derive(Clone, PartialEq)]
pub struct Sketch {
    parts: Vec<Part>,
    switches: Vec<Switch>,
}

impl Sketch {
    pub fn of(function: &Function) -> Self {
        let part = |block| {
            let mut body: Vec<InstId> = function.insts(block).collect();
            let ends = |&id: &InstId| {
                !function[id].in_bundle && function.bundle(id).any(|id| function[id].has(Prop::TERMINATOR))
            };
            let mut branches = body.split_off(body.iter().position(ends).unwrap_or(body.len()));
            let target = |id: InstId| function[id].operands.iter().find_map(Operand::block);
            let jump = branches.pop_if(|&mut id| {
                function[id].opcode == op::S_BRANCH && !function[id].in_bundle && target(id).is_some()
            });
            let stops = branches.iter().any(|&id| function[id].has(Prop::BARRIER));
            let falls = |next: &BlockId| !stops && function.successors(block).any(|successor| successor == *next);
            let next = jump.and_then(target).or(function.next_block(block).filter(falls));
            let is_named = |block| branches.iter().any(|&id| target(id) == Some(block));
            let targets = function.successors(block).filter(|&to| Some(to) != next || is_named(to)).collect();
            Part { body, branches, targets, next, jump, exits: false, bypassed: false }
        };
        Self { parts: function.blocks().map(part).collect(), switches: Vec::new() }
    }

    pub fn part(&self, block: BlockId) -> &Part {
        &self.parts[block.index()]
    }

    pub fn has(&self, switch: Switch) -> bool {
        self.switches.contains(&switch)
    }

    /// Where an edge to `block` now leads.
    pub fn resolve(&self, mut block: BlockId) -> BlockId {
        while let Part { bypassed: true, next: Some(next), .. } = self.part(block) {
            block = *next;
        }
        block
    }

    pub fn successors(&self, block: BlockId) -> Vec<BlockId> {
        let part = self.part(block);
        let mut successors: Vec<_> = part.targets.iter().chain(&part.next).map(|&to| self.resolve(to)).collect();
        let mut seen = rustc_hash::FxHashSet::default();
        successors.retain(|&block| seen.insert(block));
        successors
    }

    /// The blocks that the entry leads to, in layout order.
    pub fn blocks(&self) -> Vec<BlockId> {
        let mut reached = vec![false; self.parts.len()];
        let mut pending = Vec::from_iter((!self.parts.is_empty()).then_some(BlockId::ENTRY));
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block.index()], true) {
                pending.extend(self.successors(block));
            }
        }
        (0..).map(BlockId).zip(reached).filter_map(|(block, reached)| reached.then_some(block)).collect()
    }

    /// The cuts of one kind that can be made now.
    pub fn cuts(&self, function: &Function, phase: Phase) -> Vec<Cut> {
        let blocks = self.blocks();
        let insts = || blocks.iter().flat_map(|&block| &self.part(block).body).copied();
        // A PHI names its block's predecessors, so they must stay who they are.
        let has_phis = || insts().any(|id| matches!(function[id].opcode, op::PHI | op::G_PHI));
        let blocks = blocks.iter().copied();
        match phase {
            Phase::Switches => {
                let all = [Switch::ForgetIr, Switch::Unbundle, Switch::FallThrough, Switch::DropCallFrames];
                let liveness = function.virts().is_empty().then_some(Switch::ForgetLiveness);
                all.into_iter().chain(liveness).filter(|&switch| !self.has(switch)).map(Cut::Switch).collect()
            }
            Phase::Instructions => insts().filter(|&id| !is_call_frame(function, id)).map(Cut::Drop).collect(),
            Phase::Exits => blocks.filter(|&block| !self.successors(block).is_empty()).map(Cut::Exit).collect(),
            Phase::Edges(nth) => {
                let take = |block| Some(Cut::Take(block, *self.successors(block).iter().nth_back(nth)?));
                blocks.filter(|&block| !self.part(block).branches.is_empty()).filter_map(take).collect()
            }
            Phase::EmptyBlocks | Phase::Chains if has_phis() => Vec::new(),
            Phase::EmptyBlocks => {
                let is_empty = |part: &Part| part.body.is_empty() && part.leads_only_to_next();
                blocks.skip(1).filter(|&block| is_empty(self.part(block))).map(Cut::Bypass).collect()
            }
            Phase::Chains => {
                let predecessors = self.sole_predecessors();
                blocks.filter(|block| predecessors[block.index()].is_some()).map(Cut::Merge).collect()
            }
        }
    }

    /// For each block, its only predecessor, if that leads nowhere else.
    fn sole_predecessors(&self) -> Vec<Option<BlockId>> {
        let mut edges = vec![(0, BlockId::ENTRY); self.parts.len()];
        for block in self.blocks() {
            for successor in self.successors(block) {
                edges[successor.index()] = (edges[successor.index()].0 + 1, block);
            }
        }
        let sole =
            |(index, (count, from))| (index > 0 && count == 1 && self.part(from).leads_only_to_next()).then_some(from);
        edges.into_iter().enumerate().map(sole).collect()
    }

    /// Makes cuts of one phase. Those that an earlier cut has made pointless do nothing.
    pub fn with(&self, cuts: &[Cut], function: &Function) -> Self {
        let mut sketch = self.clone();
        let mut dropped = vec![false; function.id_count()];
        let mut predecessors = if let [Cut::Merge(_), ..] = cuts { self.sole_predecessors() } else { Vec::new() };
        for &cut in cuts {
            match cut {
                Cut::Switch(switch) => sketch.switches.push(switch),
                Cut::Drop(id) if function[id].in_bundle || self.has(Switch::Unbundle) => dropped[id.index()] = true,
                Cut::Drop(head) => function.bundle(head).for_each(|id| dropped[id.index()] = true),
                Cut::Exit(block) => sketch.parts[block.index()].end(None),
                Cut::Take(block, to) => sketch.parts[block.index()].end(Some(to)),
                Cut::Bypass(block) => {
                    let is_loop = sketch.part(block).next.is_none_or(|next| sketch.resolve(next) == block);
                    sketch.parts[block.index()].bypassed = !is_loop;
                }
                Cut::Merge(block) => {
                    let Some(into) = predecessors[block.index()].take() else { continue };
                    let mut part = std::mem::take(&mut sketch.parts[block.index()]);
                    let mut body = std::mem::take(&mut sketch.parts[into.index()].body);
                    body.append(&mut part.body);
                    if let Some(next) = part.next {
                        let after = &mut predecessors[sketch.resolve(next).index()];
                        *after = after.map(|_| into);
                    }
                    sketch.parts[into.index()] = Part { body, ..part };
                }
            }
        }
        let drops_frames = sketch.has(Switch::DropCallFrames);
        for part in &mut sketch.parts {
            part.body.retain(|&id| !(dropped[id.index()] || drops_frames && is_call_frame(function, id)));
        }
        sketch
    }
}

impl Part {
    fn leads_only_to_next(&self) -> bool {
        self.next.is_some() && self.branches.is_empty() && self.targets.is_empty()
    }

    fn end(&mut self, next: Option<BlockId>) {
        *self = Self { body: std::mem::take(&mut self.body), next, exits: next.is_none(), ..Self::default() };
    }
}

fn is_call_frame(function: &Function, id: InstId) -> bool {
    matches!(function[id].opcode, op::ADJCALLSTACKUP | op::ADJCALLSTACKDOWN)
}
