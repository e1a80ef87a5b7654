//! The graph while it is being reshaped: each block has any number of exits, and each lane takes exactly one.
//!
//! Its one operation is the funnel, which leads a set of edges through a new block. Phis in that block remember, for
//! each lane, where it was going and with which values.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Editor, InsertPoint};
use crate::analysis::Cfg;
use crate::ir::BlockId;
use crate::llvm_ir::{Binary, Instruction, Op, Predicate, Type, Value, ValueId};
use crate::passes::select::Reason;

type Incoming = Vec<(Value, BlockId)>;

#[derive(Clone, Copy)]
pub struct Exit {
    pub target: BlockId,
    /// A lane takes the exit if `test` is `when`.
    pub test: Value,
    pub when: bool,
}

impl Exit {
    pub fn always(target: BlockId) -> Self {
        Self { target, test: Value::TRUE, when: true }
    }
}

pub struct Exits<'e, 'a> {
    pub editor: &'e mut Editor<'a>,
    /// No two exits of a block have the same target.
    pub of: Vec<Vec<Exit>>,
    /// How many edges lead to each block.
    pub entries: Vec<usize>,
    /// The new blocks that are laid out just before each block.
    pub before: Vec<Vec<BlockId>>,
    /// A block's place in the reverse post-order. A new block has that of the block that it stands before.
    pub ranks: Vec<usize>,
    /// The new phis that say where each lane is going.
    steering: FxHashSet<ValueId>,
}

impl<'e, 'a> Exits<'e, 'a> {
    pub fn new(editor: &'e mut Editor<'a>, cfg: &Cfg) -> Self {
        let count = cfg.block_count();
        let mut exits = Self {
            editor,
            of: vec![Vec::new(); count],
            entries: vec![0; count],
            before: vec![Vec::new(); count],
            ranks: (0..count as u32).map(|block| cfg.rank(BlockId(block)).unwrap_or(0)).collect(),
            steering: FxHashSet::default(),
        };
        cfg.reverse_post_order().iter().for_each(|&block| exits.read(block));
        exits
    }

    pub fn add_exit(&mut self, block: BlockId, exit: Exit) {
        self.entries[exit.target.index()] += 1;
        self.of[block.index()].push(exit);
    }

    /// Adds a block that has only its last instruction.
    pub fn add_block(&mut self, name: &str, end: Instruction, origin: ValueId, reason: Reason) -> BlockId {
        let end = self.editor.make(end, origin, reason);
        let block = self.editor.function.add_block(name, self.editor.function[origin].line);
        self.editor.function[block].insts.push(end);
        self.of.push(Vec::new());
        self.entries.push(0);
        self.before.push(Vec::new());
        self.ranks.push(usize::MAX);
        block
    }

    /// Computes a condition at the end of a block, for its branch.
    fn compute(&mut self, block: BlockId, op: Op, operands: [Value; 2], reason: Reason) -> Value {
        let branch = self.editor.function.terminator(block);
        let inst = Instruction::new(op, Type::BOOL, &operands);
        self.editor.insert(block, InsertPoint::BeforeBranch, inst, branch, reason)
    }

    /// The value that is true for the lanes that take an exit of `block`.
    pub fn taken(&mut self, block: BlockId, exit: Exit) -> Value {
        match exit.test.constant() {
            _ if exit.when => exit.test,
            Some(bit) => Value::int(Type::BOOL, !bit),
            None => self.compute(block, Op::Binary(Binary::Xor), [exit.test, Value::TRUE], Reason::Negated),
        }
    }

    fn either(&mut self, block: BlockId, exits: &[Exit], reason: Reason) -> Exit {
        let mut all = exits[0];
        for &exit in &exits[1..] {
            let tests = [self.taken(block, all), self.taken(block, exit)];
            (all.test, all.when) = (self.compute(block, Op::Binary(Binary::Or), tests, reason), true);
        }
        all
    }

    /// Reads a block's exits off its last instruction.
    fn read(&mut self, block: BlockId) {
        let inst = self.editor.function[self.editor.function.terminator(block)].clone();
        let mut exits: Vec<Exit> = Vec::new();
        match (&inst.op, &inst.blocks[..]) {
            (Op::Branch, &[then, otherwise]) => {
                let test = inst.operands[0];
                exits = vec![Exit { target: then, test, when: true }, Exit { target: otherwise, test, when: false }];
            }
            (_, [default, ..]) => {
                let mut cases: Vec<_> = inst.incoming().skip(1).filter(|(_, target)| target != default).collect();
                cases.sort_by_key(|&(_, target)| target);
                let mut matches = |&(case, target): &(Value, BlockId)| {
                    let test = self.compute(block, Op::Compare(Predicate::Eq), [inst.operands[0], case], Reason::Cases);
                    Exit { target, test, when: true }
                };
                let cases: Vec<_> = cases.iter().map(&mut matches).collect();
                let by_target = cases.chunk_by(|a, b| a.target == b.target);
                exits.extend(by_target.map(|it| self.either(block, it, Reason::Cases)));
                let any = (!exits.is_empty()).then(|| self.either(block, &exits, Reason::Cases));
                exits.push(any.map_or(Exit::always(*default), |any| Exit { target: *default, when: false, ..any }));
            }
            _ => {}
        }
        exits.into_iter().for_each(|exit| self.add_exit(block, exit));
    }

    /// Leads those exits of `sources` whose targets `is_moved` accepts through a new block, and returns it.
    pub fn funnel(&mut self, name: &str, sources: &[BlockId], is_moved: &dyn Fn(BlockId) -> bool) -> BlockId {
        let origin = self.editor.function.terminator(sources[0]);
        let flow = self.add_block(name, Instruction::new(Op::Branch, Type::Void, &[]), origin, Reason::Rerouted);
        let mut moved: Vec<(BlockId, Vec<Exit>)> = Vec::new();
        for &source in sources {
            let (gone, kept): (Vec<Exit>, Vec<Exit>) =
                self.of[source.index()].iter().partition(|it| is_moved(it.target));
            let exit = match (&gone[..], &kept[..]) {
                ([], _) => continue,
                (_, []) => Exit::always(flow),
                ([_, _, ..], [only]) => Exit { when: !only.when, ..*only },
                _ => self.either(source, &gone, Reason::Rerouted),
            };
            gone.iter().for_each(|exit| self.entries[exit.target.index()] -= 1);
            self.of[source.index()] = kept;
            self.add_exit(source, Exit { target: flow, ..exit });
            moved.push((source, gone));
        }
        let mut targets: Vec<_> = moved.iter().flat_map(|(_, gone)| gone).map(|exit| exit.target).collect();
        targets.sort_by_key(|&target| (self.ranks[target.index()], target));
        targets.dedup();
        targets.iter().for_each(|&target| self.carry(flow, target, &moved));
        for &target in &targets {
            let mut arrives = |(source, gone): &(BlockId, Vec<Exit>)| match gone.iter().find(|it| it.target == target) {
                None => (Value::FALSE, *source),
                Some(_) if gone.len() == 1 => (Value::TRUE, *source),
                Some(&exit) => (self.taken(*source, exit), *source),
            };
            let incoming = moved.iter().map(&mut arrives).collect();
            let test = self.steer(flow, incoming, origin, Reason::Steers(target));
            self.add_exit(flow, Exit { target, test, when: true });
        }
        // Back edges are funnelled too, and the new block never goes before its loop.
        let earliest = sources.iter().map(|source| self.ranks[source.index()]).min().unwrap_or(0);
        let next = targets.iter().find(|target| self.ranks[target.index()] > earliest).or(targets.last());
        if let Some(next) = next {
            self.before[next.index()].push(flow);
            self.ranks[flow.index()] = self.ranks[next.index()];
        }
        flow
    }

    /// Moves the values that the phis of `target` had from the sources to phis of `flow`.
    fn carry(&mut self, flow: BlockId, target: BlockId, moved: &[(BlockId, Vec<Exit>)]) {
        for id in self.editor.function.phis(target) {
            let phi = &mut self.editor.function[id];
            let (ty, old): (_, Vec<_>) = (phi.ty, phi.incoming().collect());
            let mut values: FxHashMap<_, _> = old.iter().map(|&(value, from)| (from, value)).collect();
            let incoming = moved.iter().map(|(source, gone)| {
                let value = gone.iter().any(|exit| exit.target == target).then(|| values.remove(source)).flatten();
                (value.unwrap_or(Value::Undef(ty)), *source)
            });
            let value = if self.steering.contains(&id) {
                self.steer(flow, incoming.collect(), id, Reason::Carried)
            } else {
                self.merge(flow, ty, incoming.collect(), id, Reason::Carried)
            };
            let kept = old.into_iter().filter(|(_, from)| values.contains_key(from));
            self.editor.function[id].set_incoming(kept.chain([(value, flow)]));
        }
    }

    /// As [`Self::merge`], for a condition that steers lanes. If all lanes that need it have one constant, it is that
    /// constant; otherwise each level of a nest would carry a phi for each level round it.
    fn steer(&mut self, at: BlockId, incoming: Incoming, origin: ValueId, why: Reason) -> Value {
        let mut needed = incoming.iter().map(|&(value, _)| value).filter(|&value| value != Value::Undef(Type::BOOL));
        if let Some(first @ Value::Const(..)) = needed.next()
            && needed.all(|value| value == first)
        {
            return first;
        }
        let first_new = self.editor.function.values.len();
        let value = self.merge(at, Type::BOOL, incoming, origin, why);
        self.steering.extend(value.id().filter(|id| id.index() >= first_new));
        value
    }

    /// A phi, unless all its values are the same.
    pub fn merge(&mut self, at: BlockId, ty: Type, incoming: Incoming, origin: ValueId, why: Reason) -> Value {
        match incoming.first() {
            Some(&(first, _)) if incoming.iter().all(|&(value, _)| value == first) => first,
            _ => self.editor.insert(at, InsertPoint::AfterPhis, Instruction::phi(ty, incoming), origin, why),
        }
    }
}
