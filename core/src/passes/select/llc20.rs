//! What llc 20 does by accident of its implementation. None of it changes what the code computes, and all of it shows
//! in the printed MIR. Accidents that are one step of a larger algorithm stay there, under a comment that names llc 20.

use rustc_hash::FxHashSet;

use crate::ir::BlockId;
use crate::llvm_ir::{Function, Nodes, Op};

/// Dead code goes only in three forward walks, so a longer dead chain stays, and its values keep their registers.
pub const DEAD_CODE_ROUNDS: usize = 3;

/// A `REG_SEQUENCE` of VGPRs is first selected as scalar, and its repair leaves a dead definition of this class for
/// each VGPR.
pub const SEQUENCE_LEFTOVER: &str = "sgpr_32";

/// The probability of a loop's back edge.
pub const LOOP_PROBABILITY: u32 = 0x7c00_0000;

/// llc names `Flow` blocks from the last one up. For each that is a latch, it spends two suffixes on values that it
/// removes again: one before it names any block (except for the first loop), and one just before that block.
pub fn name_flow_blocks(function: &mut Function, flows: &FxHashSet<BlockId>, latches: &FxHashSet<BlockId>) {
    function.names.skip_suffixes(flows.intersection(latches).count().saturating_sub(1));
    for block in function.layout.clone().into_iter().rev().filter(|block| flows.contains(block)) {
        function.names.skip_suffixes(latches.contains(&block).into());
        function[block].name = function.names.claim("Flow");
    }
}

/// Nothing here reads `!amdgpu.uniform`, but the mark takes a metadata number, and so moves those of the MMRA tags.
pub fn mark_uniform(function: &mut Function, divergent: &[bool], nodes: &mut Nodes) {
    for block in function.layout.clone() {
        let id = function.terminator(block);
        let inst = &mut function[id];
        if inst.op == Op::Branch && !divergent[id.index()] && inst.attached("amdgpu.uniform").is_none() {
            inst.metadata.push(("amdgpu.uniform".into(), nodes.intern("!{}")));
        }
    }
}
