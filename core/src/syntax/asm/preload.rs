//! The code that LLVM's `AMDGPUPreloadKernArgProlog` puts before a kernel whose arguments arrive in SGPRs.
//!
//! Firmware that preloads the arguments enters the kernel 256 bytes after its start. Older firmware enters at the
//! start, where this code loads the same SGPRs and jumps over the padding.

use crate::ir::{BlockId, Diagnostic, Function, Inst, Operand, Span};
use crate::target::{Bank, Counter, Feature, Opcode, PhysReg, Subtarget, Wait, op};

/// Each with the SGPRs that it fills.
const LOADS: [(Opcode, u32); 4] =
    [(op::S_LOAD_DWORDX8_IMM, 8), (op::S_LOAD_DWORDX4_IMM, 4), (op::S_LOAD_DWORDX2_IMM, 2), (op::S_LOAD_DWORD_IMM, 1)];

/// Empty if the function needs none. The error is a warning that its fields do not say enough.
pub(super) fn prologue(function: &Function, subtarget: &Subtarget) -> Result<Vec<Inst>, Diagnostic> {
    let count = function.properties.number("machineFunctionInfo.numKernargPreloadSGPRs").unwrap_or(0);
    if count == 0 || !subtarget.has(Feature::KernargPreload) || subtarget.has(Feature::Gfx1250Insts) {
        return Ok(Vec::new());
    }
    let mut code = loads(function, count).ok_or_else(|| {
        let message = "llc puts code that loads the preloaded kernel arguments before this; mirx leaves it out, as \
                       `kernargSegmentPtr` and `firstKernArgPreloadReg` do not give its registers";
        Diagnostic::warning(Span::line(function.line), message)
    })?;
    let waits = super::waits::instructions(Wait::on(Counter::Ds, 0), subtarget);
    code.extend(waits.into_iter().map(|(opcode, immediate)| Inst::new(opcode, [Operand::Imm(immediate)])));
    code.push(Inst::new(op::S_BRANCH, [Operand::Block(BlockId::ENTRY)]));
    Ok(code)
}

/// Each is the widest that the alignment of SGPR tuples allows.
fn loads(function: &Function, count: u64) -> Option<Vec<Inst>> {
    let argument = |name| {
        let text = function.properties.get(&format!("machineFunctionInfo.argumentInfo.{name}.reg"))?;
        PhysReg::named(text.strip_prefix('$')?)
    };
    let (base, first) = (argument("kernargSegmentPtr")?, argument("firstKernArgPreloadReg")?.index());
    let (mut loads, mut done) = (Vec::new(), 0);
    while u64::from(done) < count {
        let mut fitting = LOADS.into_iter().filter(|&(_, dwords)| u64::from(done + dwords) <= count);
        let (opcode, reg) =
            fitting.find_map(|(opcode, dwords)| Some((opcode, PhysReg::new(Bank::Sgpr, first + done, dwords)?)))?;
        let offset = Operand::Imm(4 * i64::from(done));
        loads.push(Inst::new(opcode, [Operand::def(reg), Operand::read(base), offset, Operand::Imm(0)]));
        done += reg.dwords();
    }
    Some(loads)
}
