//! The job of `StructurizeCFG`: reshapes any reducible graph into nested regions, without copying a block.
//!
//! 1. All returns become one.
//! 2. From the outside in, each loop's back edges and exits are funnelled into one block at its end.
//! 3. From the entry on, each branch takes one target and all that only that target reaches as its region. The
//!    region's exits and the branch's other exits are funnelled into one join, which may be a branch in turn.

use rustc_hash::{FxHashMap, FxHashSet};

use super::exits::{Exit, Exits};
use super::{Editor, Region, Regions};
use crate::analysis::{Cfg, Loops};
use crate::ir::{BlockId, Diagnostic};
use crate::llvm_ir::{Binary, Function, Instruction, Op, Type, Value, ValueId};
use crate::passes::select::{Reason, error, graph, llc20};
use crate::syntax::MAX_NESTING;

struct Structurizer<'e, 'a> {
    exits: Exits<'e, 'a>,
    /// The last block of the loop that each header starts.
    latches: FxHashMap<BlockId, BlockId>,
    /// The new blocks that are named last.
    flows: FxHashSet<BlockId>,
}

pub fn run(editor: &mut Editor) -> Result<Regions, Diagnostic> {
    let cfg = graph::cfg(editor.function);
    let (count, first_new) = (cfg.block_count(), editor.function.values.len());
    let blocks = || (0..count as u32).map(BlockId);
    let exits = Exits::new(editor, &cfg);
    let mut this = Structurizer { exits, latches: FxHashMap::default(), flows: FxHashSet::default() };

    // The targets of a `switch` are tried in turn, each inside the other side of the one before.
    if let Some(wide) = blocks().find(|&block| this.targets(block).nth(MAX_NESTING).is_some()) {
        return Err(too_deep(this.exits.editor.function, wide));
    }
    let loops = Loops::new(&cfg);
    if let Some(deep) = surely_too_deep(this.exits.editor.function, &cfg, &loops) {
        return Err(too_deep(this.exits.editor.function, deep));
    }
    let headed = |&block: &BlockId| loops.innermost(block).filter(|&it| loops.header(it) == block);
    let mut bodies = Vec::new();
    for id in cfg.reverse_post_order().iter().filter_map(headed) {
        if std::iter::successors(Some(id), |&inner| loops.parent(inner)).nth(MAX_NESTING).is_some() {
            return Err(too_deep(this.exits.editor.function, loops.header(id)));
        }
        bodies.push(loops.blocks(id));
    }
    this.unify_returns(&bodies);
    bodies.iter().for_each(|body| this.close_loop(body));
    let regions = this.nest()?;
    this.write_branches(&regions);
    this.lay_out();
    let latches = this.latches.values().copied().collect();
    llc20::name_flow_blocks(this.exits.editor.function, &this.flows, &latches);
    remove_dead_conditions(editor, first_new);
    Ok(regions)
}

/// Each level of nesting costs a walk over all that it holds, so a long chain of branches, such as early returns, is
/// refused before any is enclosed. A block that only one branch of its own loop leads to is a level below that branch.
fn surely_too_deep(function: &Function, cfg: &Cfg, loops: &Loops) -> Option<BlockId> {
    let mut depths = vec![0; cfg.block_count()];
    cfg.reverse_post_order().iter().copied().find(|&block| {
        if let [branch] = *cfg.predecessors(block) {
            let is_onward =
                |next: BlockId| loops.innermost(next) == loops.innermost(branch) && cfg.rank(next) > cfg.rank(branch);
            if function.successors(branch).iter().copied().all(is_onward) {
                depths[block.index()] = depths[branch.index()] + usize::from(function.successors(branch).len() > 1);
            }
        }
        depths[block.index()] > MAX_NESTING
    })
}

fn too_deep(function: &Function, block: BlockId) -> Diagnostic {
    let message = format!("over {MAX_NESTING} branches, cases or loops are nested here; split the function");
    error(function[block].line, message)
}

impl Structurizer<'_, '_> {
    fn targets(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.exits.of[block.index()].iter().map(|exit| exit.target)
    }

    /// A loop that never ends gets an exit that no lane takes, so that it has the form of any other.
    fn unify_returns(&mut self, bodies: &[&[BlockId]]) {
        let function = &*self.exits.editor.function;
        let ends: Vec<_> = function.layout.iter().copied().filter(|&it| function.successors(it).is_empty()).collect();
        let latch_if_endless = |body: &&[BlockId]| {
            let inside: FxHashSet<_> = body.iter().copied().collect();
            let is_endless = body.iter().all(|&block| self.targets(block).all(|next| inside.contains(&next)));
            body.iter().copied().find(|&block| is_endless && self.targets(block).any(|next| next == body[0]))
        };
        let endless: Vec<_> = bodies.iter().filter_map(latch_if_endless).collect();
        if ends.len() == 1 && endless.is_empty() {
            return;
        }
        let sources: Vec<_> = ends.iter().chain(&endless).map(|&block| (function.terminator(block), block)).collect();
        let returned = |id: ValueId| match (&function[id].op, &function[id].operands[..]) {
            (Op::Return, &[value]) => Some(value),
            _ => None,
        };
        let (origin, ty) = (sources[0].0, function.result);
        let incoming = sources.iter().map(|&(id, block)| (returned(id).unwrap_or(Value::Poison(ty)), block)).collect();
        let end = Instruction::new(Op::Return, Type::Void, &[]);
        let block = self.exits.add_block("UnifiedReturnBlock", end, origin, Reason::OneReturn);
        self.exits.editor.function.layout.push(block);
        if ty != Type::Void {
            let first_new = self.exits.editor.function.values.len();
            let value = self.exits.merge(block, ty, incoming, origin, Reason::OneReturn);
            let editor = &mut *self.exits.editor;
            if editor.function.values.len() > first_new {
                editor.name(value, "UnifiedRetVal");
            }
            let end = editor.function.terminator(block);
            editor.function[end].operands.push(value);
        }
        ends.iter().for_each(|&end| self.exits.add_exit(end, Exit::always(block)));
        endless.iter().for_each(|&latch| self.exits.add_exit(latch, Exit { when: false, ..Exit::always(block) }));
    }

    /// A name for a new block, after one of its neighbours.
    fn name_after(&self, block: BlockId, suffix: &str) -> String {
        format!("{}{suffix}", self.exits.editor.function[block].name.as_deref().unwrap_or(""))
    }

    fn flow(&mut self, sources: &[BlockId], is_moved: &dyn Fn(BlockId) -> bool) -> BlockId {
        let flow = self.exits.funnel("", sources, is_moved);
        self.flows.insert(flow);
        flow
    }

    /// Gives a loop one block that goes round or leaves, and one block after it that nothing else leads to.
    fn close_loop(&mut self, body: &[BlockId]) {
        let (header, inside) = (body[0], body.iter().copied().collect::<FxHashSet<_>>());
        let leaves = |target: BlockId| !inside.contains(&target);
        let outside: Vec<_> = body.iter().flat_map(|&block| self.targets(block)).filter(|&it| leaves(it)).collect();
        let is_last = |&block: &BlockId| self.targets(block).any(|target| target == header || leaves(target));
        let lasts: Vec<_> = body.iter().copied().filter(is_last).collect();
        let is_one_exit = outside.iter().all(|&target| target == outside[0]);
        if !is_one_exit {
            self.flow(&lasts, &leaves);
        } else if self.exits.entries[outside[0].index()] > outside.len() {
            self.exits.funnel(&self.name_after(outside[0], ".loopexit"), &lasts, &leaves);
        }
        let latch = match lasts[..] {
            [only] if self.targets(only).count() == 2 => only,
            _ => self.flow(&lasts, &|target| target == header || leaves(target)),
        };
        self.latches.insert(header, latch);
    }

    /// How many edges lead to a block from before it.
    fn forward_entries(&self, block: BlockId) -> usize {
        self.exits.entries[block.index()] - usize::from(self.latches.contains_key(&block))
    }

    fn forward_targets(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.targets(block).filter(move |target| self.latches.get(target) != Some(&block))
    }

    /// Makes a branch go round one region. Returns the region's first block, and its join.
    fn enclose(&mut self, branch: BlockId) -> (BlockId, BlockId) {
        // All that is still to be done here lies behind this branch, so its earliest target has no other entry.
        let own = self.targets(branch).filter(|&target| self.forward_entries(target) == 1);
        let first = own.min_by_key(|target| self.exits.ranks[target.index()]).expect("the graph is reducible");
        let mut blocks = vec![first];
        let mut arrivals: FxHashMap<BlockId, usize> = FxHashMap::default();
        for index in 0.. {
            let Some(&block) = blocks.get(index) else { break };
            for target in self.forward_targets(block) {
                let count = arrivals.entry(target).or_default();
                *count += 1;
                if *count == self.forward_entries(target) {
                    blocks.push(target);
                }
            }
        }
        let inside: FxHashSet<_> = blocks.iter().copied().collect();
        let leaves = |target: BlockId| !inside.contains(&target);
        blocks.insert(0, branch);
        let outside: Vec<_> = blocks.iter().flat_map(|&block| self.targets(block)).filter(|&it| leaves(it)).collect();
        let (next, is_one_exit) = (outside[0], outside.iter().all(|&target| target == outside[0]));
        let join = if is_one_exit && self.exits.entries[next.index()] == outside.len() {
            next
        } else if is_one_exit && self.forward_entries(next) == outside.len() {
            self.exits.funnel(&self.name_after(next, ".preheader"), &blocks, &leaves)
        } else {
            self.flow(&blocks, &leaves)
        };
        (first, join)
    }

    /// Walks the function from its entry, and encloses each branch that it meets.
    fn nest(&mut self) -> Result<Regions, Diagnostic> {
        let (mut all, mut homes): (Vec<Region>, _) = (Vec::new(), Vec::new());
        let mut open: Vec<usize> = Vec::new();
        let (mut previous, mut next) = (BlockId::ENTRY, Some(BlockId::ENTRY));
        while let Some(block) = next {
            if let Some(region) = open.pop_if(|&mut region| all[region].join == block) {
                all[region].last = previous;
            }
            let mut enter = |open: &mut Vec<usize>, is_loop, before, first, join| {
                all.push(Region { is_loop, before, first, last: first, join, parent: open.last().copied() });
                open.push(all.len() - 1);
            };
            if let Some(exit) = self.latches.get(&block).and_then(|&latch| self.forward_targets(latch).next()) {
                enter(&mut open, true, previous, block, exit);
            }
            homes.push((block, open.last().copied()));
            next = self.forward_targets(block).next();
            if self.forward_targets(block).count() > 1 {
                let (first, join) = self.enclose(block);
                enter(&mut open, false, block, first, join);
                next = Some(first);
            }
            if open.len() > MAX_NESTING {
                return Err(too_deep(self.exits.editor.function, block));
            }
            previous = block;
        }
        let mut innermost = vec![None; self.exits.of.len()];
        homes.into_iter().for_each(|(block, region)| innermost[block.index()] = region);
        Ok(Regions { all, innermost })
    }

    /// Turns exits back into branches. A region is entered, and a loop is left, if the condition is true.
    fn write_branches(&mut self, regions: &Regions) {
        let if_true: FxHashMap<_, _> =
            regions.all.iter().map(|it| (it.branch_block(), if it.is_loop { it.join } else { it.first })).collect();
        for block in (0..self.exits.of.len() as u32).map(BlockId) {
            let mut exits = self.exits.of[block.index()].clone();
            if let Some(first) = exits.iter().position(|exit| Some(&exit.target) == if_true.get(&block)) {
                exits[..=first].rotate_right(1);
            }
            let condition = match exits[..] {
                [] => continue,
                [_] => None,
                [first, ..] => Some(self.exits.taken(block, first)),
            };
            let editor = &mut *self.exits.editor;
            let id = editor.function.terminator(block);
            let inst = &mut editor.function[id];
            let (old_op, old_targets) = (std::mem::replace(&mut inst.op, Op::Branch), std::mem::take(&mut inst.blocks));
            inst.operands = condition.into_iter().collect();
            inst.blocks = exits.iter().map(|exit| exit.target).collect();
            match old_op {
                Op::Switch => editor.log.push((id, Reason::Cases)),
                Op::Branch if old_targets == inst.blocks || old_targets.is_empty() => {}
                Op::Branch => editor.log.push((id, Reason::Rerouted)),
                _ => editor.log.push((id, Reason::OneReturn)),
            }
        }
    }

    fn lay_out(&mut self) {
        let layout = &mut self.exits.editor.function.layout;
        let mut pending: Vec<_> = layout.drain(..).rev().collect();
        while let Some(block) = pending.pop() {
            match std::mem::take(&mut self.exits.before[block.index()]) {
                before if before.is_empty() => layout.push(block),
                before => pending.extend([block].into_iter().chain(before.into_iter().rev())),
            }
        }
    }
}

/// Drops the new conditions that no branch came to need, and folds a negation into a comparison that has no other use.
fn remove_dead_conditions(editor: &mut Editor, first_new: usize) {
    let function = &mut *editor.function;
    let is_removable = |function: &Function, id: ValueId| id.index() >= first_new && !function[id].op.ends_block();
    let mut uses = vec![0; function.values.len()];
    let mut work: Vec<_> = function.insts().map(|(_, id)| id).filter(|&id| !is_removable(function, id)).collect();
    while let Some(id) = work.pop() {
        for used in function[id].operands.iter().filter_map(|operand| operand.id()) {
            uses[used.index()] += 1;
            work.extend((uses[used.index()] == 1 && is_removable(function, used)).then_some(used));
        }
    }
    let mut replacements = FxHashMap::default();
    for block in function.layout.clone() {
        for id in std::mem::take(&mut function[block].insts) {
            let inst = &function[id];
            let negated = if inst.op == Op::Binary(Binary::Xor) { inst.operands[0].id() } else { None };
            match negated.map(|test| (test, function[test].op.clone())) {
                _ if !is_removable(function, id) => function[block].insts.push(id),
                _ if uses[id.index()] == 0 => {}
                Some((test, Op::Compare(predicate))) if uses[test.index()] == 1 => {
                    function[test].op = Op::Compare(predicate.negated());
                    replacements.insert(id, Value::Of(test));
                    editor.log.push((test, Reason::Negated));
                }
                _ => function[block].insts.push(id),
            }
        }
    }
    function.substitute(&replacements);
}
