//! Not implemented: says so, and changes nothing.

use super::Context;
use crate::ir::{Diagnostic, Editor, Span};

#[derive(Clone, Debug)]
pub enum Reason {}

pub fn run(editor: &mut Editor<Reason>, _: &Context) {
    editor.report(Diagnostic::error(Span::line(editor.line), "this pass is not implemented"));
}
