//! Works out whether a function is an entry function, which starts with nothing in flight.

use super::waits::is_wait;
use crate::ir::{Diagnostic, Function, Inst, Span};
use crate::target::{Bank, PhysReg, Prop, Role, op};

/// The first of the two SGPRs in which LLVM's calling convention keeps the return address, and GCC's.
pub const RETURN_ADDRESS: u32 = 30;
const GCC_RETURN_ADDRESS: u32 = 18;

/// What names a function.
pub enum Symbol {
    /// A descriptor is about it.
    Kernel,
    Other,
    None,
}

/// What is taken to hold of a function of which the text does not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Assumed {
    Called,
    Entry,
    Fragment,
}

/// Marks the function, and returns what that assumes.
pub fn infer(function: &mut Function, symbol: Symbol) -> Option<Assumed> {
    let has = |test: fn(&Inst) -> bool| function.all_insts().any(|id| test(&function[id]));
    let ends = has(|inst| inst.opcode == op::S_ENDPGM);
    let leaves = has(|inst| inst.has(Prop::CALL) || matches!(inst.opcode, op::S_SETPC_B64_return | op::S_SETPC_B64));
    let returns = has(|inst| inst.opcode == op::S_SETPC_B64_return);
    let is_other = leaves && !returns && !waits_on_entry(function);
    let (is_entry, assumed) = match symbol {
        Symbol::Kernel => (true, None),
        Symbol::Other if is_other && (!ends || has(|inst| jumps_through(inst, GCC_RETURN_ADDRESS))) => (false, None),
        Symbol::Other if returns || (leaves && !ends) => (false, Some(Assumed::Called)),
        Symbol::Other if ends => (true, Some(Assumed::Entry)),
        _ => (true, Some(Assumed::Fragment)),
    };
    function.properties.set(Function::IS_ENTRY, &is_entry.to_string());
    if let Some(assembly) = &mut function.assembly {
        assembly.has_other_convention = is_other && !is_entry;
    }
    assumed
}

/// One note for each assumption, at the first function that it is made of. `assumed` has an item for each function.
pub fn notes(functions: &[Function], assumed: &[Option<Assumed>]) -> Vec<Diagnostic> {
    let note = |kind: Assumed| {
        let mut concerned = functions.iter().zip(assumed).filter(|(_, assumed)| **assumed == Some(kind));
        let Function { name, line, .. } = concerned.next()?.0;
        let message = match kind {
            Assumed::Called => format!("`{name}` is read as a function whose caller may leave anything in flight"),
            Assumed::Entry => format!("`{name}` is read as an entry function, since it has `s_endpgm`"),
            Assumed::Fragment => "nothing is taken to be in flight before this code".to_owned(),
        };
        let others = match concerned.count() {
            0 => String::new(),
            1 => "; the same holds for 1 more function".to_owned(),
            count => format!("; the same holds for {count} more functions"),
        };
        Some(Diagnostic::note(Span::line(*line), message + &others))
    };
    [Assumed::Called, Assumed::Entry, Assumed::Fragment].into_iter().filter_map(note).collect()
}

pub fn jumps_through(inst: &Inst, first_sgpr: u32) -> bool {
    let address = inst.reg(Role::Src0).and_then(|operand| operand.reg.phys());
    inst.opcode == op::S_SETPC_B64 && address == PhysReg::new(Bank::Sgpr, first_sgpr, 2)
}

/// Whether only scalar ALU instructions come before its first wait.
fn waits_on_entry(function: &Function) -> bool {
    let mut first = function.all_insts().map(|id| &function[id]).take_while(|inst| inst.has(Prop::SALU));
    first.any(|inst| is_wait(inst.opcode))
}
