//! The rows of allocated MIR as assembly, from the printer that `mirx run` uses.
//!
//! Every instruction keeps its row, so that the steps and the counts are those of the MIR. One that emits no code is
//! a comment, and a pseudo that no pass of ours expands keeps its name.

use rustc_hash::FxHashSet;

use crate::diff::{Language, Line, pieces};
use crate::explain::{inst_name, respell};
use crate::ir::{BlockId, BlockKey, Function, Inst};
use crate::records::TokenKind;
use crate::syntax::asm::{self, Emitted, Emitter};

pub fn suits(function: &Function) -> bool {
    function.assembly.is_none() && !function.has_virtual_registers()
}

/// The blocks that a branch names in any version. A label that came and went with its branch would look like an edit.
#[derive(Default)]
pub struct Labels(FxHashSet<BlockKey>);

impl Labels {
    pub fn add(&mut self, function: &Function) {
        self.0.extend(asm::branch_targets(function).map(|block| function.block_key(block)));
    }

    pub fn of(&self, emitter: &Emitter, block: BlockId) -> String {
        emitter.label(block, self.0.contains(&emitter.function.block_key(block)))
    }
}

/// Turns the line of an instruction from MIR into assembly.
pub fn rewrite(line: &mut Line, emitter: &Emitter, inst: &Inst) {
    let pseudo = || pseudo(&line.text, inst_name(inst, emitter.subtarget));
    let (text, remark) = match emitter.inst(inst) {
        Emitted::Instruction(text) => (text, inst.opcode.is_soft_wait().then_some("soft")),
        Emitted::InlineAsm(text) if text.trim().is_empty() => (format!("; {}", inst.opcode.name()), None),
        Emitted::InlineAsm(text) => {
            (text.trim().lines().map(str::trim).collect::<Vec<_>>().join(" ⏎ "), Some("inline asm"))
        }
        Emitted::Nothing => (format!("; {}", pseudo()), None),
        Emitted::Pseudo => (pseudo(), Some("no instruction yet")),
    };
    line.wait.take_if(|wait| text.contains(wait.as_str()));
    line.remark = line.remark.take().or(remark.map(Into::into));
    (line.text, line.language) = (text, Language::Assembly);
}

/// The name, and then the explicit operands with the results first: `COPY v0, s1`.
fn pseudo(mir: &str, name: String) -> String {
    let is_operand =
        |kind| matches!(kind, TokenKind::Register | TokenKind::Number | TokenKind::Block | TokenKind::Symbol);
    let operands = pieces(mir, Language::Mir).filter(|piece| piece.aside.is_none() && is_operand(piece.kind));
    let operands: Vec<_> = operands.map(|piece| respell::registers(piece.text)).collect();
    if operands.is_empty() { name } else { format!("{name} {}", operands.join(", ")) }
}
