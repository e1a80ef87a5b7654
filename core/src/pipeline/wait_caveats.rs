//! Says where the wait pass's result is not what `llc -run-pass` would give, and which flag changes that.

use crate::ir::{Diagnostic, Editor, Function, Inst, Span};
use crate::passes::{Context, waitcnt};

/// Reports the caveats, then runs the pass.
pub fn run_on_mir(editor: &mut Editor<waitcnt::Reason>, context: &Context) {
    report(editor, context);
    waitcnt::run(editor, context);
}

pub fn run_on_assembly(editor: &mut Editor<waitcnt::Reason>, context: &Context) {
    if editor.is_understood() {
        report(editor, context);
    }
    waitcnt::recompute::run(editor, context);
}

fn report(editor: &mut Editor<waitcnt::Reason>, context: &Context) {
    let is_virtual = |inst: &Inst| !inst.is_debug() && inst.regs().any(|operand| operand.reg.virt().is_some());
    // An explained result has the notes in its heading.
    let wants_notes = !editor.explains();
    if !editor.virts().is_empty()
        && let Some(span) = first_line(editor, is_virtual)
    {
        if !context.preview_virtual {
            let message = "the wait pass ignores virtual registers, since llc runs it after register allocation; \
                           use --preview-virtual to see the waits that they would need";
            editor.report(Diagnostic::warning(span, message));
        } else if wants_notes {
            let message = "these waits are a preview: llc places waits after register allocation, which may call for \
                           more";
            editor.report(Diagnostic::note(span, message));
        }
    }
    if wants_notes
        && context.alias_info
        && let Some(span) = first_line(editor, |inst| inst.opcode.may_write_lds_through_dma())
    {
        let message = "loads into LDS are told apart by alias information, which llc's -run-pass does not have";
        editor.report(Diagnostic::note(span, message));
    }
}

fn first_line(function: &Function, test: impl Fn(&Inst) -> bool) -> Option<Span> {
    function.all_insts().map(|id| &function[id]).find(|inst| test(inst)).map(|inst| Span::line(inst.line))
}
