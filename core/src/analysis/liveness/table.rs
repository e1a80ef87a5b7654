//! The liveness of many registers at the edges of every block.
//!
//! The solver treats each bit of a mask by itself, so registers are packed side by side into words, and a whole word is
//! solved at once. Most registers never leave their block, and take no bits.

use super::calc::{Edges, LiveRangeCalc};
use super::operands::{Access, RegOperands, View};
use crate::analysis::Cfg;
use crate::ir::{BlockId, Function, VirtReg};
use crate::target::LaneMask;

const EVERY_LANE: View = View::Lanes(LaneMask::MAX);

/// Reordering within blocks does not change it.
pub struct Liveness {
    /// By register.
    fields: Vec<Field>,
    /// The registers of each word.
    words: Vec<Vec<VirtReg>>,
    /// For each block, the words with a live bit, in order.
    blocks: Vec<Vec<(u32, Edges)>>,
}

/// The bits that stand for one register.
#[derive(Clone, Copy, Default)]
struct Field {
    word: u32,
    shift: u32,
    lanes: LaneMask,
}

impl Field {
    fn of(self, word: LaneMask) -> LaneMask {
        word >> self.shift & self.lanes
    }
}

impl Liveness {
    /// Of the lanes of every virtual register.
    pub fn new(function: &Function, cfg: &Cfg, mentions: &RegOperands) -> Self {
        let mut flow = LiveRangeCalc::new(function, cfg);
        let mut packer = Packer::new(function, &mut flow);
        mentions.virts().for_each(|reg| packer.add(reg, &mentions.accesses(function, reg, EVERY_LANE)));
        packer.finish()
    }

    fn word(&self, block: BlockId, word: u32) -> Option<Edges> {
        let words = self.blocks.get(block.index())?;
        words.binary_search_by_key(&word, |(word, _)| *word).ok().map(|at| words[at].1)
    }

    pub fn at(&self, block: BlockId, reg: VirtReg) -> Edges {
        let field = self.fields[reg.index()];
        let word = if field.lanes == 0 { None } else { self.word(block, field.word) }.unwrap_or(Edges::none(block));
        Edges { block, live_in: field.of(word.live_in), live_out: field.of(word.live_out) }
    }

    /// Visits each register whose live-in lanes differ from those of the previous block in the layout, and gives the
    /// lanes there and here.
    pub fn changes(&self, block: BlockId, mut visit: impl FnMut(VirtReg, LaneMask, LaneMask)) {
        let previous = BlockId(block.0.wrapping_sub(1));
        let earlier = self.blocks.get(previous.index()).into_iter().flatten();
        let gone = earlier.filter(|(word, _)| self.word(block, *word).is_none());
        for &(word, _) in self.blocks[block.index()].iter().chain(gone) {
            let [old, new] = [previous, block].map(|block| self.word(block, word).map_or(0, |word| word.live_in));
            if old == new {
                continue;
            }
            for &reg in &self.words[word as usize] {
                let field = self.fields[reg.index()];
                if field.of(old ^ new) != 0 {
                    visit(reg, field.of(old), field.of(new));
                }
            }
        }
    }
}

/// Fills words with registers, and solves each when it is full.
pub(super) struct Packer<'a, 'b> {
    function: &'a Function,
    flow: &'a mut LiveRangeCalc<'b>,
    liveness: Liveness,
    /// Of the word being filled.
    regs: Vec<VirtReg>,
    accesses: Vec<Access>,
    used: u32,
}

impl<'a, 'b> Packer<'a, 'b> {
    pub fn new(function: &'a Function, flow: &'a mut LiveRangeCalc<'b>) -> Self {
        let fields = vec![Field::default(); function.virts().len()];
        let liveness = Liveness { fields, words: Vec::new(), blocks: vec![Vec::new(); function.block_count()] };
        Self { function, flow, liveness, regs: Vec::new(), accesses: Vec::new(), used: 0 }
    }

    pub fn add(&mut self, reg: VirtReg, accesses: &[Access]) {
        let (mut lanes, mut wanted_in) = (0, 0);
        for in_block in accesses.chunk_by(|one, next| one.place.block == next.place.block) {
            let mut replaced = 0;
            for access in in_block {
                wanted_in |= access.reads & !replaced;
                replaced |= access.writes | access.clears;
            }
            lanes |= wanted_in | replaced;
        }
        if wanted_in == 0 {
            return;
        }
        let width = LaneMask::BITS - LaneMask::leading_zeros(lanes);
        if self.used + width > LaneMask::BITS {
            self.solve();
        }
        let shift = self.used;
        self.used += width;
        self.liveness.fields[reg.index()] = Field { word: self.liveness.words.len() as u32, shift, lanes };
        self.regs.push(reg);
        self.accesses.extend(accesses.iter().map(|&Access { place, reads, writes, clears }| Access {
            place,
            reads: reads << shift,
            writes: writes << shift,
            clears: clears << shift,
        }));
    }

    fn solve(&mut self) {
        let Liveness { words, blocks, .. } = &mut self.liveness;
        for edges in self.flow.solve(self.function, &self.accesses) {
            blocks[edges.block.index()].push((words.len() as u32, edges));
        }
        words.push(std::mem::take(&mut self.regs));
        self.accesses.clear();
        self.used = 0;
    }

    pub fn finish(mut self) -> Liveness {
        self.solve();
        self.liveness
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lanes of `%0` into and out of each block.
    fn lanes(body: &str) -> Vec<[LaneMask; 2]> {
        let function = crate::syntax::read(body).functions.remove(0);
        let liveness = Liveness::new(&function, &Cfg::new(&function), &RegOperands::new(&function));
        function.blocks().map(|block| liveness.at(block, VirtReg(0))).map(|at| [at.live_in, at.live_out]).collect()
    }

    #[test]
    fn a_lane_is_live_from_its_own_definition_round_a_loop() {
        let body = "bb.0:\n %0:vreg_64 = IMPLICIT_DEF\nbb.1:\n %0.sub0 = COPY %0.sub1\n\
                    \x20S_CBRANCH_EXECZ %bb.1, implicit $exec\nbb.2:\n S_ENDPGM 0, implicit %0.sub0";
        assert_eq!(lanes(body), [[0, 0b1100], [0b1100, 0b1111], [0b0011, 0]]);
    }

    #[test]
    fn a_lane_that_no_definition_reaches_is_not_live() {
        let body = "bb.0:\n undef %0.sub0:vreg_64 = IMPLICIT_DEF\n S_CBRANCH_EXECZ %bb.2, implicit $exec\n\
                    bb.1:\n %0.sub1 = IMPLICIT_DEF\nbb.2:\n S_ENDPGM 0, implicit %0";
        assert_eq!(lanes(body), [[0, 0b0011], [0b0011, 0b1111], [0b1111, 0]]);
    }

    #[test]
    fn registers_that_share_a_word_live_as_each_does_alone() {
        let mut compared = 0;
        for seed in 0..20 {
            let generate = if seed % 2 == 0 { mirx_random::Module::with_masks } else { mirx_random::Module::random };
            let text = generate(seed, 10, &mirx_random::Options::unallocated()).to_string();
            for function in crate::syntax::read(&text).functions {
                let (cfg, mentions) = (Cfg::new(&function), RegOperands::new(&function));
                let (liveness, mut flow) =
                    (Liveness::new(&function, &cfg, &mentions), LiveRangeCalc::new(&function, &cfg));
                let mut live_in = vec![0; function.virts().len()];
                for block in function.blocks() {
                    liveness.changes(block, |reg, _, lanes| live_in[reg.index()] = lanes);
                    for reg in mentions.virts() {
                        let alone = flow.solve(&function, &mentions.accesses(&function, reg, EVERY_LANE));
                        let alone = alone.into_iter().find(|edges| edges.block == block).unwrap_or(Edges::none(block));
                        assert_eq!((liveness.at(block, reg), live_in[reg.index()]), (alone, alone.live_in));
                        compared += usize::from(alone.live_in != 0);
                    }
                }
            }
        }
        assert!(compared > 1000, "{compared}");
    }
}
