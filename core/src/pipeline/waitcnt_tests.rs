//! The wait pass's reasons on random functions, checked against the opcode table and the control flow.

use mirx_random::Module;

use crate::explain::Doc;
use crate::ir::{Action, Editor, Function, Inst, InstId, Log};
use crate::passes::waitcnt::{self, Cause, Decision, Dependence, DependenceKind, Limit, Reason, WaitOpcode};
use crate::pipeline::{Options, Run, Surroundings, run_function};
use crate::records::Change;
use crate::syntax::mir::Printer;
use crate::syntax::{self, Source};
use crate::target::{Counter, Generation, PhysReg, Prop, Subtarget, op};

struct Case<'a> {
    source: &'a Source,
    options: &'a Options,
    run: Run,
    text: String,
}

impl Case<'_> {
    fn log(&self) -> &Log<Reason> {
        self.run.stages.last().and_then(|stage| stage.log.entries().downcast_ref()).expect(&self.text)
    }

    fn decisions(&self) -> impl Iterator<Item = &Decision> {
        self.log().iter().filter_map(|entry| entry.reason.decision())
    }
}

/// Allocated code, and every fourth module a preview on virtual registers.
fn for_each_case(mut check: impl FnMut(&Case)) {
    for seed in 0..60 {
        let shape = if seed % 4 == 0 { mirx_random::Options::unallocated() } else { mirx_random::Options::allocated() };
        let module = Module::random(seed, 12, &shape);
        let passes = if seed % 3 == 0 { "si-memory-legalizer,si-insert-waitcnts" } else { "si-insert-waitcnts" };
        let mut flags = module.gpu.flags().to_vec();
        flags.extend([format!("-run-pass={passes}"), "--preview-virtual".to_owned()]);
        let (options, _) = Options::parse(&flags).unwrap();
        let source = syntax::read(&module.to_string());
        assert_eq!(source.functions.len(), module.functions.len());
        for (function, random) in source.functions.iter().zip(&module.functions) {
            let run = run_function(&source, function, &options).unwrap();
            check(&Case { source: &source, options: &options, run, text: format!("{}\n{random}", flags.join(" ")) });
        }
    }
}

/// From the ISA manuals, with no help from the pass.
fn counts_on(inst: &Inst, counter: Counter, subtarget: &Subtarget) -> bool {
    let is_split = subtarget.generation() >= Generation::Gfx12;
    let is_vector_memory = inst.has(Prop::VMEM);
    let is_scalar = inst.has(Prop::SMRD)
        || ["S_SENDMSG", "S_BARRIER_", "S_GET_BARRIER"].iter().any(|stem| inst.opcode.name().starts_with(stem));
    let may_be_lds = inst.has(Prop::DS) || inst.has(Prop::FLAT) && inst.has(Prop::LGKM_CNT);
    match counter {
        Counter::Load if subtarget.generation() < Generation::Gfx10 => is_vector_memory,
        Counter::Load => is_vector_memory && (inst.may_load() || inst.opcode == op::GLOBAL_INV),
        Counter::Store => {
            is_vector_memory && (inst.may_store() || matches!(inst.opcode, op::GLOBAL_WB | op::GLOBAL_WBINV))
        }
        Counter::Sample => is_split && inst.has(Prop::VSAMPLE),
        Counter::Bvh => is_split && inst.has(Prop::IMAGE_BVH),
        Counter::Ds => may_be_lds || !is_split && is_scalar,
        Counter::Km => is_split && is_scalar,
        Counter::Exp => {
            inst.has(Prop::EXP | Prop::LDSDIR | Prop::DS)
                || subtarget.generation() == Generation::Gfx6 && inst.may_store()
        }
        Counter::X => is_vector_memory || inst.has(Prop::SMRD),
        Counter::VaVdst => inst.has(Prop::VALU),
        Counter::VmVsrc => is_vector_memory || inst.has(Prop::DS),
        Counter::Async | Counter::Tensor => false,
    }
}

fn dependences(decision: &Decision) -> impl Iterator<Item = (Counter, u32, &Dependence)> {
    decision.demands.iter().filter_map(|demand| match &demand.cause {
        Cause::Dependence(dependence) => Some((demand.counter, demand.count, &**dependence)),
        _ => None,
    })
}

#[test]
fn the_operations_that_a_reason_names_count_on_its_counter() {
    let mut seen = [0; Counter::NUM_TRACKED];
    for_each_case(|case| {
        for decision in case.decisions() {
            let journeys = dependences(decision).flat_map(|(counter, _, Dependence { trace, .. })| {
                trace.younger.iter().chain([&trace.producer]).map(move |operation| (counter, operation))
            });
            let backlogs =
                decision.backlogs.iter().flat_map(|each| each.newest.iter().map(|operation| (each.counter, operation)));
            for (counter, operation) in journeys.chain(backlogs) {
                let inst = &case.run.result()[operation.inst];
                assert!(
                    counts_on(inst, counter, &case.run.target.subtarget),
                    "{} on {counter:?}\n{}",
                    inst.opcode,
                    case.text
                );
                seen[counter.index()] += 1;
            }
        }
    });
    assert!(seen.iter().all(|&count| count > 0), "some counter never came up: {seen:?}");
}

#[test]
fn a_dependence_follows_the_control_flow_and_its_registers_meet() {
    for_each_case(|case| {
        let function = case.run.result();
        for (decision, (_, count, each)) in case.decisions().flat_map(|it| dependences(it).map(move |each| (it, each)))
        {
            let trace = &each.trace;
            let path: Vec<_> = trace.path.iter().copied().chain([decision.block]).collect();
            assert!(trace.cut || function.block_of(trace.producer.inst) == Some(path[0]), "{}", case.text);
            assert!(path.windows(2).all(|edge| function.successors(edge[0]).any(|to| to == edge[1])), "{}", case.text);
            if matches!(each.limit, Limit::Younger) {
                assert_eq!(count, trace.age, "{}", case.text);
                assert!(trace.cut || trace.younger.len() as u32 == count.min(16), "{}", case.text);
            }
            if let DependenceKind::Register(operand) = each.kind {
                // On some GPUs the halves of a VGPR are written together.
                let words = |reg: PhysReg| reg.units().start / 2..reg.units().end.div_ceil(2);
                let meets =
                    function[trace.producer.inst].regs().any(|held| match (held.reg.phys(), operand.reg.phys()) {
                        (Some(a), Some(b)) => words(a).any(|word| words(b).contains(&word)),
                        _ => held.reg == operand.reg,
                    });
                assert!(meets, "{}", case.text);
            }
        }
    });
}

fn change(before: &Function, after: &Function, id: InstId) -> Change {
    match (before.block_of(id), after.block_of(id)) {
        (None, Some(_)) => Change::Inserted,
        (Some(_), None) => Change::Removed,
        (Some(_), Some(_)) if before[id] != after[id] => Change::Rewritten,
        _ => Change::Same,
    }
}

#[test]
fn every_edit_is_logged_and_explained() {
    for_each_case(|case| {
        let (run, log) = (&case.run, case.log());
        let (before, stage) = (run.before(run.stages.len() - 1), run.stages.last().unwrap());
        let (after, subtarget) = (&stage.function, &run.target.subtarget);
        let (printer, context) = (&Printer::new(after, subtarget), run.target.context(case.source, case.options));
        let definition = case.source.ir.function(&after.name).unwrap();
        let is_stepwise = definition.attribute("amdgpu-expand-waitcnt-profiling").is_some();
        for id in (0..after.id_count() as u32).map(InstId) {
            let (mut doc, change) = (Doc::default(), change(before, after, id));
            stage.log.explain(&mut doc, Surroundings { before, after, context, printer }, id, change);
            if change == Change::Same {
                continue;
            }
            assert!(log.iter().any(|entry| entry.inst == id && entry.action != Action::Note), "{}", case.text);
            assert!(!doc.section.headline.is_empty(), "{} has no reason\n{}", after[id].opcode, case.text);
            let last = log.iter().rfind(|entry| entry.inst == id).map(|entry| &entry.reason);
            if let Some(Reason::Wait(decision)) = last.filter(|_| !is_stepwise) {
                for (counter, count) in WaitOpcode::stalls(&after[id], subtarget).iter() {
                    let has_cause =
                        decision.demands.iter().any(|demand| (demand.counter, demand.count) == (counter, count));
                    assert!(has_cause, "{counter:?} {count}\n{}", case.text);
                }
            }
        }
    });
}

#[test]
fn keeping_reasons_changes_no_wait() {
    for_each_case(|case| {
        let (run, stage) = (&case.run, case.run.stages.last().unwrap());
        let mut plain = run.before(run.stages.len() - 1).clone();
        waitcnt::run(&mut Editor::new(&mut plain, false), &run.target.context(case.source, case.options));
        let code = |function: &Function| function.all_insts().map(|id| function[id].clone()).collect::<Vec<_>>();
        assert!(code(&plain) == code(&stage.function), "{}", case.text);
    });
}
