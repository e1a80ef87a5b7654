//! Properties of every schedule, checked on random functions by rules that share no code with the scheduler.

use mirx_random::Module;
use rustc_hash::FxHashMap;

use crate::ir::{Function, Inst, InstId, MemFlags, MemOperand, Reg, RegOperand};
use crate::pipeline::{Options, run_function, run_text};
use crate::syntax;
use crate::target::{Prop, Role, op};

fn modules() -> impl Iterator<Item = (u64, String, Options)> {
    (0..60).map(|seed| {
        let generate = if seed % 4 == 0 { Module::with_masks } else { Module::random };
        let module = generate(seed, 25, &mirx_random::Options::unallocated());
        let flags = [&module.gpu.flags()[..], &["-run-pass=machine-scheduler".to_owned()]].concat();
        (seed, module.to_string(), Options::parse(&flags).unwrap().0)
    })
}

fn share_a_register(a: &Inst, b: &Inst) -> bool {
    let lanes = |operand: &RegOperand| operand.sub.map_or(!0, |sub| sub.lanes());
    let counts = |operand: &&RegOperand| operand.is_def() || !operand.is_undef();
    let clash = |x: &RegOperand, y: &RegOperand| match (x.reg, y.reg) {
        _ if !x.is_def() && !y.is_def() => false,
        (Reg::Virt(one), Reg::Virt(other)) => one == other && lanes(x) & lanes(y) != 0,
        (Reg::Phys(one), Reg::Phys(other)) => one.overlaps(other) && !(x.is_dead() && y.is_dead()),
        _ => false,
    };
    a.regs().filter(counts).any(|x| b.regs().filter(counts).any(|y| clash(x, y)))
}

fn is_access(inst: &Inst) -> bool {
    let is_constant = |memory: &MemOperand| memory.flags.contains(MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE);
    inst.may_store() || inst.may_load() && (inst.memory.is_empty() || !inst.memory.iter().all(is_constant))
}

fn is_barrier(inst: &Inst) -> bool {
    let is_ordered = |memory: &MemOperand| memory.ordering.is_some() || memory.flags.contains(MemFlags::VOLATILE);
    inst.has_side_effects() || is_access(inst) && (inst.memory.is_empty() || inst.memory.iter().any(is_ordered))
}

/// LLVM takes buffers, images and scratch to be three separate memories.
fn memories(inst: &Inst) -> &'static [&'static str] {
    let kinds: [(Prop, &'static [&'static str]); 5] = [
        (Prop::DS, &["lds"]),
        (Prop::MUBUF | Prop::MTBUF | Prop::SMRD, &["buffer"]),
        (Prop::FLAT_GLOBAL, &["buffer", "image"]),
        (Prop::FLAT_SCRATCH, &["scratch"]),
        (Prop::FLAT, &["lds", "buffer", "image", "scratch"]),
    ];
    kinds.into_iter().find(|&(kind, _)| inst.has(kind)).map_or(&["image"], |(_, memories)| memories)
}

fn share_memory(a: &Inst, b: &Inst) -> bool {
    let base = |inst: &Inst| {
        [Role::Addr, Role::Vaddr, Role::Saddr, Role::Srsrc, Role::Sbase]
            .map(|role| inst.reg(role).map(|operand| (operand.reg, operand.sub)))
    };
    let offsets_differ = base(a) == base(b) && a.imm(Role::Offset) != b.imm(Role::Offset);
    // The generator's named pointers may be the same, but not across address spaces or alias scopes.
    let may_meet = |x: &MemOperand, y: &MemOperand| match (&x.pointer, &y.pointer) {
        (Some(one), Some(other)) if one == other => x.offset == y.offset,
        (Some(_), Some(_)) => x.address_space == y.address_space && x.metadata.is_empty() && y.metadata.is_empty(),
        _ => true,
    };
    (a.may_store() || b.may_store())
        && memories(a).iter().any(|memory| memories(b).contains(memory))
        && !offsets_differ
        && a.memory.iter().any(|x| b.memory.iter().any(|y| (x.is_store() || y.is_store()) && may_meet(x, y)))
}

/// Why the two must keep their order, if they must.
fn dependence(a: &Inst, b: &Inst) -> Option<&'static str> {
    let either = |test: fn(&Inst) -> bool| test(a) || test(b);
    let both = |test: fn(&Inst) -> bool| test(a) && test(b);
    if either(Inst::is_debug) {
        None
    } else if either(|inst| inst.has(Prop::TERMINATOR | Prop::CALL)) {
        Some("control flow")
    } else if either(|inst| inst.opcode == op::SCHED_BARRIER && inst.operands[0].imm() == Some(0)) {
        // A directive only bounds regions, and llc too sinks a cheap definition out of its region to its user.
        (!a.has(Prop::REMATERIALIZABLE)).then_some("a directive")
    } else if share_a_register(a, b) {
        Some("a register")
    } else if either(|inst| inst.has(Prop::EXP) || inst.opcode == op::SCHED_BARRIER) {
        None
    } else if both(|inst| is_barrier(inst) || is_access(inst)) && either(is_barrier) {
        Some("a barrier")
    } else {
        (both(is_access) && share_memory(a, b)).then_some("memory")
    }
}

fn between(function: &Function, a: InstId, b: InstId) -> impl Iterator<Item = InstId> {
    std::iter::successors(function.next(a), |&id| function.next(id)).take_while(move |&id| id != b)
}

/// Whether a definition with `undef` between the two declares all that `a` wrote to be undefined.
fn is_discarded(function: &Function, a: InstId, b: InstId) -> bool {
    let discards = |written: &RegOperand| {
        between(function, a, b).flat_map(|id| function[id].defs()).any(|def| def.is_undef() && def.reg == written.reg)
    };
    let only_reads = function[b].defs().all(|def| function[a].regs().all(|operand| operand.reg != def.reg));
    only_reads && function[a].defs().all(discards)
}

/// Whether llc's export clustering loses the order of the two, which mirx follows with a warning.
fn is_across_exports(function: &Function, a: InstId, b: InstId) -> bool {
    between(function, a, b).filter(|&id| function[id].has(Prop::EXP)).count() >= 2
}

/// The pairs that changed places within a block. An instruction that is rematerialized elsewhere is in none.
fn swaps(before: &Function, after: &Function) -> Vec<(InstId, InstId)> {
    assert_eq!(before.all_insts().count(), after.all_insts().count(), "{}", before.name);
    let mut swaps = Vec::new();
    for block in before.blocks() {
        let old: Vec<_> = before.insts(block).filter(|&id| after.block_of(id) == Some(block)).collect();
        let new: FxHashMap<InstId, usize> = after.insts(block).zip(0..).collect();
        for (at, &a) in old.iter().enumerate() {
            swaps.extend(old[at..].iter().filter(|&b| new[b] < new[&a]).map(|&b| (a, b)));
        }
    }
    swaps
}

#[test]
fn no_instruction_passes_one_that_it_depends_on() {
    let (mut count, mut faults) = (0, Vec::new());
    for (seed, text, options) in modules() {
        let source = syntax::read(&text);
        for function in &source.functions {
            let run = run_function(&source, function, &options).unwrap();
            let quote = |id: InstId| text.lines().nth(run.input[id].line as usize - 1).unwrap();
            let is_warned = run.stages[0].diagnostics.iter().any(|warning| warning.message == super::LOST_ORDER);
            for (a, b) in swaps(&run.input, run.result()) {
                count += 1;
                let why = dependence(&run.result()[a], &run.result()[b]);
                let is_excused = |why| match why {
                    "a register" => is_discarded(&run.input, a, b),
                    _ => is_warned && is_across_exports(&run.input, a, b),
                };
                if let Some(why) = why.filter(|&why| !is_excused(why)) {
                    faults.push(format!("seed {seed}, {}, by {why}:\n{}\n{}", function.name, quote(a), quote(b)));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(count > 10_000, "only {count} pairs changed places");
}

/// As in llc, they get a region of one instruction scheduled. That can change its `undef` flags and, more rarely than
/// shows here, the order of other regions: see `tests/files/scheduler/lone-debug.mir`.
#[test]
fn debug_instructions_do_not_change_the_schedule_of_random_functions() {
    let strip = |text: &str| {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with("DBG_"));
        lines.map(|line| format!("{line}\n")).collect::<String>()
    };
    // The `registers` list names those that only debug instructions use.
    let bodies = |text: &str| -> Vec<Vec<String>> {
        let lines = |body: &str| -> Vec<_> {
            body.lines()
                .take_while(|line| *line != "...")
                .filter(|line| !line.trim().is_empty())
                .map(|line| line.replace("undef ", ""))
                .collect()
        };
        strip(text).split("\nbody:").skip(1).map(lines).collect()
    };
    for (seed, text, options) in modules() {
        let [with, without] = [&text, &strip(&text)].map(|text| bodies(&run_text(text, &options).text));
        assert_eq!((with.len(), without.len()), (25, 25), "seed {seed}");
        for (function, (with, without)) in with.iter().zip(&without).enumerate() {
            assert_eq!(with, without, "seed {seed}, f{function}");
        }
    }
}
