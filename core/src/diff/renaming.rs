//! Tells registers that were only renamed from operands that read another value.
//!
//! A *web* is a set of definitions and uses that must share a register: a use is in one web with each definition that
//! reaches it. Two webs are counterparts if paired instructions define them. An operand is renamed if its webs in the
//! two versions are counterparts. What a function receives, and a result that it never reads, such as one that it
//! returns, cannot be renamed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Cfg;
use crate::ir::{BlockId, Function, Inst, InstId, Reg, RegOperand};
use crate::target::Bank;

/// For each pair of instructions, whether all registers that differ between the two are renamed, and some are.
pub fn renamed(functions: [&Function; 2], pairs: &[[InstId; 2]]) -> Vec<bool> {
    let webs = functions.map(Webs::new);
    let operands = |pair: &[InstId; 2]| paired_operands(functions, &webs, *pair).unwrap_or_default();

    let (mut counterparts, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for operand in pairs.iter().flat_map(operands).filter(|operand| operand.is_def) {
        for (old, new) in operand.webs() {
            if !counterparts.contains_key(&old) && taken.insert(new) {
                counterparts.insert(old, new);
            }
        }
    }
    // An operand that keeps its name but not its value shows no change, so the definition has to.
    let kept = pairs.iter().flat_map(operands).filter(|operand| operand.keeps_name).flat_map(|it| it.webs());
    let differs = |(old, new): &(u32, u32)| counterparts.get(old) != Some(new);
    let (left, entered): (FxHashSet<u32>, FxHashSet<u32>) = kept.filter(differs).unzip();

    let is_renamed = |operand: &Paired| {
        let is_own = |(old, new): (u32, u32)| !webs[0].is_input[old as usize] && !webs[1].is_input[new as usize];
        let is_read = |(old, new): (u32, u32)| webs[0].is_read[old as usize] && webs[1].is_read[new as usize];
        let is_whole = |(old, new): (u32, u32)| !left.contains(&old) && !entered.contains(&new);
        operand.may_be_renamed
            && operand.webs().all(|webs| !differs(&webs) && is_own(webs))
            && (!operand.is_def || (operand.webs().any(is_read) && operand.webs().all(is_whole)))
    };
    let only_renames = |pair| {
        let mut differing = operands(pair).into_iter().filter(|operand| !operand.keeps_name).peekable();
        differing.peek().is_some() && differing.all(|operand| is_renamed(&operand))
    };
    pairs.iter().map(only_renames).collect()
}

/// One explicit operand in both versions.
struct Paired<'a> {
    /// One for each register unit, or one for a virtual register.
    webs: [&'a [u32]; 2],
    is_def: bool,
    keeps_name: bool,
    may_be_renamed: bool,
}

impl<'a> Paired<'a> {
    fn webs(&self) -> impl Iterator<Item = (u32, u32)> + use<'a> {
        self.webs[0].iter().copied().zip(self.webs[1].iter().copied())
    }
}

fn explicit(inst: &Inst) -> impl Iterator<Item = &RegOperand> {
    inst.regs().filter(|operand| !operand.is_implicit())
}

fn width(reg: Reg) -> usize {
    reg.phys().map_or(usize::from(reg != Reg::None), |reg| reg.units().len())
}

/// `None` unless the two have as many registers.
fn paired_operands<'a>(functions: [&Function; 2], webs: &'a [Webs; 2], pair: [InstId; 2]) -> Option<Vec<Paired<'a>>> {
    let [old, new] = [0, 1].map(|side| &functions[side][pair[side]]);
    let mut starts = [0, 1].map(|side| webs[side].starts[pair[side].index()]);
    let paired = |(old, new): (&RegOperand, &RegOperand)| {
        let mut of_side = |side: usize, reg| {
            let start = starts[side];
            starts[side] += width(reg);
            &webs[side].of_operands[start..starts[side]]
        };
        let (keeps_name, may_be_renamed) = match (old.reg, new.reg) {
            (Reg::Virt(first), Reg::Virt(second)) => {
                let names = (&functions[0][first].name, &functions[1][second].name);
                (names.0 == names.1 && (names.0.is_some() || first == second), true)
            }
            (Reg::Phys(first), Reg::Phys(second)) => {
                let is_numbered = matches!(first.bank(), Bank::Sgpr | Bank::Vgpr | Bank::Agpr);
                (first == second, is_numbered && (first.bank(), first.bits()) == (second.bank(), second.bits()))
            }
            (first, second) => (first == second, false),
        };
        Paired {
            webs: [of_side(0, old.reg), of_side(1, new.reg)],
            is_def: old.is_def() && new.is_def(),
            keeps_name: keeps_name && old.sub == new.sub,
            may_be_renamed: may_be_renamed && old.sub == new.sub,
        }
    };
    (explicit(old).count() == explicit(new).count()).then(|| explicit(old).zip(explicit(new)).map(paired).collect())
}

/// The webs of one function. Each goes by the number of one of its nodes.
#[derive(Default)]
struct Webs {
    /// For each instruction, where its explicit operands start in `of_operands`.
    starts: Vec<usize>,
    of_operands: Vec<u32>,
    /// For each node: a virtual register, a unit that an instruction defines, or one that is live into a block.
    parents: Vec<u32>,
    is_input: Vec<bool>,
    is_read: Vec<bool>,
}

impl Webs {
    fn new(function: &Function) -> Self {
        let mut webs = Self { starts: vec![0; function.id_count()], ..Self::default() };
        function.virts().iter().for_each(|_| _ = webs.add());
        // For each block, the node that each unit has at its end.
        let mut exits = vec![FxHashMap::default(); function.block_count()];
        let mut live_ins = Vec::new();
        for block in function.blocks() {
            for id in function.insts(block) {
                webs.starts[id.index()] = webs.of_operands.len();
                webs.visit(&function[id], &mut exits[block.index()], &mut |unit, node| {
                    live_ins.push((block, unit, node))
                });
            }
        }
        let cfg = Cfg::new(function);
        while let Some((block, unit, node)) = live_ins.pop() {
            webs.is_input[node as usize] = block == BlockId::ENTRY;
            for &predecessor in cfg.predecessors(block) {
                let reaching = *exits[predecessor.index()].entry(unit).or_insert_with(|| {
                    let through = webs.add();
                    live_ins.push((predecessor, unit, through));
                    through
                });
                let root = webs.root(reaching) as usize;
                webs.parents[root] = webs.root(node);
            }
        }
        for node in 0..webs.parents.len() {
            let root = webs.root(node as u32) as usize;
            webs.is_input[root] |= webs.is_input[node];
            webs.is_read[root] |= webs.is_read[node];
        }
        webs.of_operands = std::mem::take(&mut webs.of_operands).into_iter().map(|node| webs.root(node)).collect();
        webs
    }

    fn visit(&mut self, inst: &Inst, latest: &mut FxHashMap<u16, u32>, live_in: &mut dyn FnMut(u16, u32)) {
        let mut written = Vec::new();
        for operand in inst.regs() {
            let start = self.of_operands.len();
            self.of_operands.extend(operand.reg.virt().map(|reg| reg.0));
            for unit in operand.reg.phys().into_iter().flat_map(|reg| reg.units()) {
                let known = if operand.is_use() { latest.get(&unit).copied() } else { None };
                let node = known.unwrap_or_else(|| self.add());
                if operand.is_def() {
                    written.push((unit, node));
                } else if known.is_none() {
                    latest.insert(unit, node);
                    live_in(unit, node);
                }
                self.of_operands.push(node);
            }
            if operand.is_use() {
                self.of_operands[start..].iter().for_each(|&node| self.is_read[node as usize] = true);
            }
            if operand.is_implicit() {
                self.of_operands.truncate(start);
            }
        }
        // An implicit definition of a wider register must not hide the explicit one of its part.
        latest.extend(written.into_iter().rev());
    }

    fn add(&mut self) -> u32 {
        self.parents.push(self.parents.len() as u32);
        self.is_input.push(false);
        self.is_read.push(false);
        self.parents.len() as u32 - 1
    }

    fn root(&mut self, mut node: u32) -> u32 {
        while self.parents[node as usize] != node {
            let parent = self.parents[node as usize];
            self.parents[node as usize] = self.parents[parent as usize];
            node = parent;
        }
        node
    }
}
