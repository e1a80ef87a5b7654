//! Where registers hold a value that will be read, as LLVM's live intervals have it.
//!
//! Each register is solved on its own, so the cost is the size of its live range. Its operands are boiled down to
//! accesses (`mentions`); demand is pushed backwards from the reads, and cut back to where a definition can arrive
//! (`flow`). There are two views of a virtual register:
//!
//! - By lane. Writing a sub-register leaves the other lanes alone, or with `undef` ends them. This gives
//!   [`Liveness`], for register pressure.
//! - As a whole. Writing a sub-register reads the register, unless it is `undef`. This decides the `dead` and `undef`
//!   flags (`flags`), and which definitions belong together (`split`).

mod flags;
mod flow;
mod mentions;
mod range;
mod split;

pub use flags::{drop_kills, mark_definitions, refresh_flags};
pub use flow::Flow;
pub use mentions::{Mentions, Place, View};
pub use range::Range;
pub use split::Renamed;

use super::Cfg;
use crate::ir::{BlockId, Function, VirtReg};
use crate::target::LaneMask;

/// The lanes of virtual registers that are live at each block's edges. Reordering within blocks does not change them.
pub struct Liveness {
    live_in: Vec<Vec<(VirtReg, LaneMask)>>,
    live_out: Vec<Vec<(VirtReg, LaneMask)>>,
}

impl Liveness {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mentions = Mentions::new(function);
        let mut flow = Flow::new(function, cfg);
        let mut live_in = vec![Vec::new(); function.block_count()];
        let mut live_out = live_in.clone();
        for reg in mentions.virts() {
            for edges in flow.solve(function, &mentions.accesses(function, reg, View::Lanes(LaneMask::MAX))) {
                for (lists, lanes) in [(&mut live_in, edges.live_in), (&mut live_out, edges.live_out)] {
                    if lanes != 0 {
                        lists[edges.block.index()].push((reg, lanes));
                    }
                }
            }
        }
        Self { live_in, live_out }
    }

    /// Sorted by register.
    pub fn live_in(&self, block: BlockId) -> &[(VirtReg, LaneMask)] {
        &self.live_in[block.index()]
    }

    pub fn live_out(&self, block: BlockId) -> &[(VirtReg, LaneMask)] {
        &self.live_out[block.index()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lanes of `%0` into and out of each block.
    fn lanes(body: &str) -> Vec<[LaneMask; 2]> {
        let function = crate::syntax::read(body).functions.remove(0);
        let liveness = Liveness::new(&function, &Cfg::new(&function));
        let only = |regs: &[(VirtReg, LaneMask)]| regs.first().map_or(0, |(_, lanes)| *lanes);
        function.blocks().map(|block| [only(liveness.live_in(block)), only(liveness.live_out(block))]).collect()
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
}
