//! Inputs that are large in some other way than their control flow.

use super::{Code, Shape, input};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Text {
    /// One instruction with very many operands.
    LongLine,
    /// A test whose `CHECK-DAG` lines are in the opposite order to its code.
    Checks,
    /// A short function after each of very many passes.
    Log,
    /// Assembly of hardly anything but blank lines.
    BlankLines,
    /// Assembly of the shortest instructions.
    Nops,
    /// Assembly of nothing but moves, in short lines.
    Moves,
    /// MIR of nothing but copies, each of the one before.
    Copies,
    /// LLVM IR of nothing but additions, each to the one before.
    Additions,
}

impl Text {
    /// A file of roughly `size` operands, instructions or lines.
    pub fn input(self, size: usize) -> String {
        match self {
            Self::LongLine => {
                let operands: String = (0..size).map(|at| format!(", implicit $vgpr{}", 32 + at % 200)).collect();
                input(Code::Waits, Shape::Block, 1).replace("S_ENDPGM 0", &format!("S_NOP 0{operands}\n    S_ENDPGM 0"))
            }
            Self::Checks => {
                let checks: String = (0..size).rev().step_by(8).map(|at| format!("# CHECK-DAG:{}", set(at))).collect();
                let code: String = (0..size).map(set).collect();
                let run = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=none -o - %s | FileCheck %s";
                format!("{run}\n{checks}---\nname: f\nbody: |\n  bb.0:\n{code}...\n")
            }
            Self::Log => (0..size / DUMPED).map(dump).collect(),
            Self::BlankLines => format!("kernel:\n{}s_endpgm\n", "\n".repeat(size)),
            Self::Nops => format!("kernel:\n{}s_endpgm\n", "s_nop 0\n".repeat(size)),
            Self::Moves => {
                let code: String = (0..size).map(|at| format!("\tv_mov_b32 v{}, v{}\n", at % 200, at % 199)).collect();
                format!("kernel:\n{code}s_endpgm\n")
            }
            Self::Copies => {
                let code: String = (0..size).map(|at| format!("    %{}:vgpr_32 = COPY %{at}\n", at + 1)).collect();
                format!("---\nname: f\nbody: |\n  bb.0:\n    %0:vgpr_32 = IMPLICIT_DEF\n{code}    S_ENDPGM 0\n...\n")
            }
            Self::Additions => {
                let code: String = (0..size).map(|at| format!("  %v{} = add i32 %v{at}, %step\n", at + 1)).collect();
                format!("define i32 @f(i32 %v0, i32 %step) {{\n{code}  ret i32 %v{size}\n}}\n")
            }
        }
    }
}

/// The instructions in each dump of the log.
const DUMPED: usize = 16;

fn set(value: usize) -> String {
    format!("    $sgpr{} = S_MOV_B32 {value}\n", value % 100)
}

/// Each pass removes the first instruction, and adds a last.
fn dump(pass: usize) -> String {
    let code: String = (pass..pass + DUMPED).map(set).collect();
    format!(
        "# *** IR Dump After Step {pass} (step-{pass}) ***:\n# Machine code for function f: NoPHIs, NoVRegs\n\n\
         bb.0:\n{code}    S_ENDPGM 0\n\n# End machine code for function f.\n\n"
    )
}
