//! What each control-flow pseudo was lowered to.

use super::{Doc, Subject, code, text};
use crate::ir::{InstId, Operand};
use crate::passes::late_branch::{ChainStep, ExitStep, Reason};
use crate::records::{ArrowKind, Text};

type It<'a> = Subject<'a, Reason>;

pub fn explain(doc: &mut Doc, it: &It) {
    let target = it.inst().operands.first().and_then(Operand::block);
    for entry in it.entries() {
        match entry.reason {
            Reason::FallsThrough => doc.headline(text!["Removed: it jumps to ", target, ", which comes next anyway."]),
            Reason::ChainCall { call, step } => {
                doc.headline(chain_step(it, call, step));
                if it.id != call {
                    doc.arrow(it.id, call, ArrowKind::Order, "");
                }
            }
            Reason::EarlyExit { end, splits } => {
                doc.headline(text!["Became a branch to ", target, ", which ends the wave if no lane is left alive."]);
                doc.say(text!["The code before it leaves ", code("$scc"), " at 0 when all lanes have been killed."]);
                if splits {
                    let rest = it.after.block_of(it.id).and_then(|block| it.after.next_block(block));
                    doc.say(text!["A branch must end its block, so what followed it is now ", rest, "."]);
                }
                doc.arrow(it.id, end, ArrowKind::Order, "exit");
            }
            Reason::NoEarlyExit => doc.headline(text!["Removed: a geometry shader does not end early."]),
            Reason::ExitBlock { first, step } => {
                doc.headline(exit_step(it, step));
                doc.say(text!["All early exits share this block. The first of them is ", first, "."]);
                doc.arrow(first, it.id, ArrowKind::Order, "exit");
            }
            Reason::JumpsToEpilog => {
                doc.headline(text!["Became a jump to ", target, ", the new, empty end of the function."]);
                doc.say(text![
                    "The driver appends the shader's epilog to this code. A return to it must therefore be ",
                    "the very last instruction, or jump there."
                ]);
            }
        }
    }
}

fn chain_step(it: &It, call: InstId, step: ChainStep) -> Text {
    match step {
        ChainStep::SetExec => text!["Gives ", it.exec(), " the mask that the chain call ", call, " passes on."],
        ChainStep::AllocateVgprs => {
            text![
                "Asks for the VGPRs that the callee of ",
                call,
                " needs, and sets ",
                code("$scc"),
                " if it gets them."
            ]
        }
        ChainStep::SelectCallee => text!["Sends ", call, " to the fallback if the VGPRs were refused."],
        ChainStep::SelectExec => text!["Sets ", it.exec(), " for the callee of ", call, ", or else for the fallback."],
        ChainStep::Jump => text!["Became a plain tail call: the instructions before it now set ", it.exec(), "."],
    }
}

fn exit_step(it: &It, step: ExitStep) -> Text {
    match step {
        ExitStep::ClearExec => text!["Turns all lanes off in ", it.exec(), ", since all have been killed."],
        ExitStep::Export { is_declared: true } => {
            text!["An empty export: the hardware is set up to wait for this pixel shader's colour or depth."]
        }
        ExitStep::Export { is_declared: false } => {
            text!["An empty export: before gfx10, the hardware waits for one from every pixel shader."]
        }
        ExitStep::End => text!["Ends a wave that has no lane left alive."],
    }
}
