//! What llc 20 does by accident of its implementation. None of it changes what the code computes, and all of it shows
//! in the printed MIR.

use rustc_hash::FxHashSet;

use crate::ir::BlockId;
use crate::llvm_ir::Function;

/// Dead code goes only in three forward walks, so a longer dead chain stays, and its values keep their registers.
pub const DEAD_CODE_ROUNDS: usize = 3;

/// A `REG_SEQUENCE` of VGPRs is first selected as scalar, and its repair leaves a dead definition of this class for
/// each VGPR.
pub const SEQUENCE_LEFTOVER: &str = "sgpr_32";

/// The share of a loop's last branch that goes round again.
pub const LOOP_PROBABILITY: u32 = 0x7c00_0000;

/// llc names `Flow` blocks from the last one up. For each that ends a loop, it has spent suffixes on values that it
/// removed again: one before it starts, but for the first loop, and one just before the block.
pub fn name_flow_blocks(function: &mut Function, flows: &FxHashSet<BlockId>, latches: &FxHashSet<BlockId>) {
    function.names.skip_suffixes(flows.intersection(latches).count().saturating_sub(1));
    for block in function.layout.clone().into_iter().rev().filter(|block| flows.contains(block)) {
        function.names.skip_suffixes(latches.contains(&block).into());
        function[block].name = function.names.claim("Flow");
    }
}
