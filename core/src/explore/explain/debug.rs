//! Not written: says nothing.

use std::ops::Range;

use super::Doc;
use crate::ir::{Diagnostic, Function, InstId};
use crate::pipeline::Run;
use crate::syntax::Source;

/// A few words to set beside a debug instruction.
pub fn remark(_: &Source, _: &Function, _: InstId) -> Option<String> {
    None
}

/// What the shown stages did to a debug instruction.
pub fn explain(_: &mut Doc, _: &Source, _: &Run, _: Range<usize>, _: InstId) {}

/// The debug values that the passes harmed.
pub fn diagnostics(_: &Source, _: &Run) -> Vec<Diagnostic> {
    Vec::new()
}
