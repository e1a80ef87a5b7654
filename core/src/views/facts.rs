//! What an instruction is, in one line: its kind, its counters and its latency.

use crate::audit::hardware::Effects;
use crate::ir::Inst;
use crate::records::RowKey;
use crate::target::{Model, Prop, Subtarget, Variant, WaitLayout};
use crate::versions::machine::Machine;

/// The first that an opcode has is its kind.
const KINDS: [(Prop, &str); 17] = [
    (Prop::META, "Emits no code"),
    (Prop::CALL, "Call"),
    (Prop::RETURN, "Return, or end of the program"),
    (Prop::BRANCH, "Branch"),
    (Prop::SMRD, "Scalar memory"),
    (Prop::FLAT_GLOBAL, "Global memory"),
    (Prop::FLAT_SCRATCH, "Scratch memory"),
    (Prop::FLAT, "FLAT memory"),
    (Prop::BUFFER, "Buffer memory"),
    (Prop::IMAGE, "Image memory"),
    (Prop::DS.union(Prop::LDSDIR), "LDS"),
    (Prop::EXP, "Export"),
    (Prop::MAI.union(Prop::WMMA).union(Prop::SWMMAC), "Matrix unit"),
    (Prop::TRANS, "Vector ALU, transcendental"),
    (Prop::VALU, "Vector ALU"),
    (Prop::SOPP, "Program control"),
    (Prop::SALU, "Scalar ALU"),
];

/// `Global memory load · counts on vmcnt · latency 80 cycles in LLVM's model of gfx900`.
pub fn describe(machine: &Machine, key: RowKey) -> Option<String> {
    let (_, inst) = machine.inst(machine.run.stages.len(), key).filter(|(_, inst)| !inst.is_unknown())?;
    let subtarget = &machine.run.target.subtarget;
    let tokens = Effects::of(inst, subtarget).tokens;
    let mut counters: Vec<_> = tokens.iter().map(|token| token.stream.counter(subtarget)).collect();
    counters.dedup();
    let counters: Vec<_> = counters.into_iter().map(|counter| counter.name(subtarget)).collect();
    let mut facts = vec![kind(inst, subtarget)];
    facts.push(match counters.is_empty() {
        true => "raises no counter".to_owned(),
        false => format!("counts on {}", counters.join(" and ")),
    });
    let timing = Model::of(subtarget.gpu()).and_then(|model| model.timing(inst.opcode, Variant::Plain));
    let latency = timing.and_then(|timing| timing.latencies.iter().max());
    facts.extend(latency.map(|cycles| format!("latency {cycles} in LLVM's model of {}", subtarget.gpu())));
    Some(facts.join(" · "))
}

fn kind(inst: &Inst, subtarget: &Subtarget) -> String {
    if WaitLayout::of(inst.opcode, subtarget).is_some() {
        return if inst.opcode.is_soft_wait() { "Soft wait, which the wait pass may relax" } else { "Wait" }.to_owned();
    }
    let kind = KINDS.iter().find(|(props, _)| inst.has(*props)).map_or("Pseudo-instruction", |(_, kind)| kind);
    let access = match (inst.may_load(), inst.may_store()) {
        (true, true) if inst.has(Prop::ATOMIC) => " atomic",
        (true, false) => " load",
        (false, true) => " store",
        _ => "",
    };
    format!("{kind}{access}")
}
