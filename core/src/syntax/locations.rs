//! The line of source code that an instruction was compiled from, in each form of input.

use super::dump::without_comment;
use crate::ir::{Function, Inst, InstId, Metadata, SourceLocation};
use crate::llvm_ir::Facts;

/// How many waits and nops in a row are looked past.
const MOST_INSERTED: usize = 16;

/// An inserted instruction with no location of its own has that of the one it is there for.
pub fn of_inst(ir: &Facts, function: &Function, id: InstId) -> Option<SourceLocation> {
    let own = |inst: &Inst| {
        let written = inst.written.as_ref().and_then(|written| written.location.clone());
        written.or_else(|| of_node(ir, inst.debug_location.as_ref()?))
    };
    let inst = &function[id];
    if inst.is_debug() {
        return None;
    }
    // An inserted wait has no origin, but it has the input line of the instruction that it stands before.
    let following = function.insts_after(id).map(|id| &function[id]).take(MOST_INSERTED);
    let is_written = inst.spelling.is_some() || inst.written.is_some();
    let mut served = following.take_while(|next| !is_written && next.line == inst.line);
    own(inst).or_else(|| own(&function[inst.origin?])).or_else(|| served.find_map(own))
}

/// A `!DILocation` has its file from its scope. Line 0 marks code that belongs to no line.
fn of_node(ir: &Facts, node: &Metadata) -> Option<SourceLocation> {
    let number = |key| ir.field(node, key)?.parse().ok();
    let line = number("line").filter(|&line| line != 0)?;
    let file = ir.field_node(&ir.field_node(node, "scope")?, "file")?;
    Some(SourceLocation { file: ir.field(&file, "filename")?.into(), line, column: number("column").unwrap_or(0) })
}

/// A dump has no metadata, but ends the instruction with `; gemm.hip:24:3 @[ gemm.hip:47:3 ]`, where the part in
/// brackets is the call that was inlined. Up to LLVM 6 it is `dbg:gemm.hip:24:3`.
pub fn in_dump(instruction: &str) -> Option<SourceLocation> {
    let (code, comment) = instruction.split_at(without_comment(instruction).len());
    let place = match comment.split_once(" dbg:") {
        Some((_, place)) => place,
        None if code.contains("debug-location") => comment.trim_start_matches([';', ' ']),
        None => return None,
    };
    let (rest, last) = split_number(place.split(" @[").next()?.trim_end_matches([' ', '{']))?;
    let (file, line, column) = split_number(rest).map_or((rest, last, 0), |(file, line)| (file, line, last));
    (line != 0 && !place.contains(" line no:")).then(|| SourceLocation { file: file.into(), line, column })
}

fn split_number(place: &str) -> Option<(&str, u32)> {
    let (rest, number) = place.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}
