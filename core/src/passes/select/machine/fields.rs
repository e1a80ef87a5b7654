//! What MIR says of a function besides its body.

use std::fmt::Write;

use super::{calls, has_flat_scratch};
use crate::ir::Function;
use crate::target::{Prop, Subtarget, op};

/// The YAML fields that go before the body of a selected function. Those that have their default are left out.
pub fn fields(function: &Function, subtarget: &Subtarget) -> String {
    let mut out = String::new();
    let is_plain = function.name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'));
    let name = if is_plain { function.name.clone() } else { format!("'{}'", function.name.replace('\'', "''")) };
    _ = write!(out, "name:            {name}\nalignment:       1\ntracksRegLiveness: true\nisSSA:           true\n");
    let mut is_used = vec![false; function.virts().len()];
    let insts = || function.all_insts().map(|id| &function[id]);
    insts().flat_map(|inst| inst.regs()).filter_map(|it| it.reg.virt()).for_each(|it| is_used[it.index()] = true);
    out.push_str(if is_used.contains(&true) { "registers:\n" } else { "registers:       []\n" });
    for (id, virt) in function.virts().iter().enumerate().filter(|&(id, _)| is_used[id]) {
        let Some(class) = virt.class else { continue };
        _ = writeln!(out, "  - {{ id: {id}, class: {}, preferred-register: '' }}", class.name());
    }
    out.push_str(if function.live_ins.is_empty() { "liveins:         []\n" } else { "liveins:\n" });
    for (register, receiver) in function.live_ins.iter().filter_map(|&(it, receiver)| Some((it, receiver?))) {
        _ = writeln!(out, "  - {{ reg: '${register}', virtual-reg: '%{}' }}", receiver.0);
    }
    let calls = insts().any(|inst| inst.opcode == op::SI_CALL);
    let jumps = insts().any(|inst| inst.has(Prop::CALL) && inst.has(Prop::RETURN));
    _ = writeln!(out, "frameInfo:\n  adjustsStack:    {calls}\n  hasCalls:        {calls}\n  hasTailCall:     {jumps}");
    out.push_str("machineFunctionInfo:\n  isEntryFunction: false\n");
    if !has_flat_scratch(subtarget) {
        _ = writeln!(out, "  scratchRSrcReg:  '${}'", calls::scratch_descriptor());
    }
    out.push_str("  frameOffsetReg:  '$sgpr33'\n  stackPtrOffsetReg: '$sgpr32'\n");
    out
}
