//! Runs random functions twice, as LLVM IR for each lane and as our MIR for the wave, and compares what they do.

mod alu;
mod lane;
mod wave;
mod world;

use std::rc::Rc;

use crate::ir::{AddressSpace, InstId, Severity};
use crate::llvm_ir::{Function, Type, ones};
use crate::pipeline::{Options, Trace, traced_machine_code};
use crate::{ir, syntax};
use wave::{LANES, Wave};
use world::{LDS, SCRATCH, World, scramble};

/// Small and extreme numbers are likelier than others. A flat pointer may point anywhere.
fn argument(ty: Type, random: u64) -> u64 {
    let (choice, offset) = (random as usize >> 8, 0x10_0000 + random % 4 * 8);
    match ty.space() {
        Some(AddressSpace::LOCAL) => offset,
        // The low word is about to carry.
        Some(AddressSpace::GLOBAL) => (7 << 32) - random % 4 * 8,
        Some(_) => [7, LDS, SCRATCH][choice % 3] << 32 | offset,
        None => {
            [random % 4, !(random % 4), 1 << (ty.bits() - 1), random >> 40, random, random][choice % 6]
                & ones(ty.bits())
        }
    }
}

/// The first load of a compare-and-swap loop. Another thread may change the word before the swap.
fn is_guess(trace: &Trace, id: InstId) -> bool {
    let function = &trace.versions[trace.versions.len() - 1];
    let load = trace.origins[id.index()]
        .0
        .map(|it| &function[it])
        .filter(|it| it.op.access().is_some_and(|it| it.ordering.is_none()));
    let is_shared = load.is_some_and(|it| function.type_of(it.operands[0]).space() != Some(AddressSpace::PRIVATE));
    is_shared && load.and_then(|it| function[it.origin?].op.access()).is_some_and(|atomic| !atomic.weak)
}

fn compare(code: &Function, machine: &ir::Function, trace: &Trace, seed: u64) -> Result<(), String> {
    let types: Vec<_> = code.arguments.iter().map(|&id| code[id].ty).collect();
    let inputs: [Vec<u64>; LANES] = std::array::from_fn(|lane| {
        types.iter().enumerate().map(|(at, &ty)| argument(ty, scramble((seed, lane, at)))).collect()
    });
    // The bits above a narrow argument are garbage.
    let passed = inputs.clone().map(|values| {
        let words = |(&value, &ty): (&u64, &Type)| lane::words(value | scramble(value) & !ones(ty.bits()), ty, None);
        values.iter().zip(&types).flat_map(words).collect::<Vec<_>>()
    });
    let registers = (0..passed[0].len()).map(|at| (wave::vgpr(at), passed.each_ref().map(|words| words[at].into())));
    // The first run has one lane alone.
    let exec = if seed == 0 { 1 } else { (scramble(seed) | scramble(!seed) | 4) % (1 << LANES) };
    let is_guess = &|id| is_guess(trace, id);
    let mut wave =
        Wave { function: machine, exec, registers: registers.collect(), worlds: Default::default(), is_guess };
    wave.run();
    if wave.exec != exec {
        return Err(format!("it starts with the lanes {exec:b}, and ends with {:b}", wave.exec));
    }
    for (lane, inputs) in inputs.iter().enumerate().filter(|(lane, _)| exec >> lane & 1 == 1) {
        let mut world = World::default();
        let result = lane::run(code, inputs, &mut world);
        let wanted = lane::words(result, code.result, code.extension);
        let got =
            (0..wanted.len()).map(|word| (wave.registers[&wave::vgpr(word)][lane] as u64) << (32 * word)).sum::<u64>();
        let got = if code.extension.is_some() { got } else { got & ones(code.result.bits()) };
        if lane::words(got, code.result, None) != wanted || world != wave.worlds[lane] {
            return Err(format!(
                "on {inputs:x?}, IR gives {wanted:x?} and {world:x?}; MIR {got:x} and {:x?}",
                wave.worlds[lane]
            ));
        }
    }
    Ok(())
}

/// `MIRX_SEEDS` asks for more modules than one for each target.
#[test]
fn machine_code_does_what_the_ir_does() {
    let seeds =
        std::env::var("MIRX_SEEDS").map_or(mirx_random::llvm_ir::TARGETS.len() as u64, |it| it.parse().unwrap());
    for seed in 0..seeds {
        let (text, flags) = mirx_random::llvm_ir::module(seed, 25);
        let source = Rc::new(syntax::read(&text));
        let module = source.code.as_ref().unwrap();
        let (compiled, tracer) = traced_machine_code(&source, &Options::parse(&flags).unwrap().0).unwrap();
        let errors: Vec<_> = compiled.diagnostics.iter().filter(|it| it.severity == Severity::Error).collect();
        assert!(errors.is_empty(), "seed {seed}: {errors:?}");
        for (index, (code, machine)) in module.functions.iter().zip(&compiled.functions).enumerate() {
            let trace = tracer.trace(index);
            if let Err(difference) = (0..4).try_for_each(|inputs| compare(code, machine, &trace, inputs)) {
                let lines = text.lines().skip(code.line as usize - 1).take_while(|&line| line != "}");
                panic!("seed {seed}, {flags:?}: {difference}\n{}\n}}", lines.collect::<Vec<_>>().join("\n"));
            }
        }
    }
}
