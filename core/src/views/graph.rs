//! The control-flow graph, with loops, changes, and what is in flight between blocks.

use crate::analysis::{Cfg, Loops};
use crate::audit::hardware::Place;
use crate::audit::{Pending, Program, states_at_exits};
use crate::explain::{block_name, inst_name, register_name};
use crate::ir::{BlockId, InstId};
use crate::records::{Change, Counts, Graph, GraphBlock};
use crate::versions::machine::Machine;

const MAX_BLOCKS: usize = 400;

/// The graph of the function that is shown, after all passes.
pub fn graph(machine: &Machine) -> Graph {
    let (function, subtarget) = (machine.run.result(), &machine.run.target.subtarget);
    let loops = Loops::new(&Cfg::new(function));
    let program = Program::new(function, subtarget, &[]);
    let exits = states_at_exits(&program, subtarget);
    let printer = machine.printer(machine.run.stages.len());
    let changes = changes(machine);

    let label = |pending: &Pending| {
        let producer = pending.producer.map(|step| &function[program[step].inst]);
        let result = producer.and_then(|inst| inst.defs().find(|def| def.reg.virt().is_some())).map(|def| def.reg);
        match (pending.claim.place, result, producer) {
            (.., None) => "the caller's".to_owned(),
            (Place::Reg(reg), ..) => register_name(&printer, reg.into(), None),
            (_, Some(reg), _) => register_name(&printer, reg, None),
            (.., Some(inst)) => inst_name(inst, subtarget),
        }
    };
    let in_flight = |block: BlockId| {
        let counter = |pending: &Pending| pending.claim.stream.counter(subtarget).name(subtarget);
        let mut flying = exits.get(block).0;
        // Registers sort before memory, so an operation is named by its register if it has one.
        flying.sort_by_cached_key(|pending| (counter(pending), pending.producer, pending.claim.place));
        flying.dedup_by_key(|pending| (counter(pending), pending.producer));
        let groups = flying.chunk_by(|a, b| counter(a) == counter(b));
        groups.map(|group| (counter(&group[0]).to_owned(), group.iter().map(label).collect())).collect()
    };
    let record = |block: BlockId| GraphBlock {
        row: function.block_key(block).into(),
        name: block_name(function, block),
        instructions: function.insts(block).count() as u32,
        depth: std::iter::successors(loops.innermost(block), |&inner| loops.parent(inner)).count() as u32,
        is_loop_header: loops.innermost(block).is_some_and(|inner| loops.header(inner) == block),
        changes: changes[block.index()],
        successors: function.successors(block).filter(|next| next.index() < MAX_BLOCKS).map(|next| next.0).collect(),
        in_flight: if function[block].successors.is_empty() { Vec::new() } else { in_flight(block) },
    };
    Graph {
        blocks: function.blocks().take(MAX_BLOCKS).map(record).collect(),
        omitted: function.block_count().saturating_sub(MAX_BLOCKS) as u32,
        is_approximate: function.has_virtual_registers(),
    }
}

/// The net changes of all passes, block by block.
fn changes(machine: &Machine) -> Vec<Counts> {
    let (input, result) = (&machine.run.input, machine.run.result());
    let edits: Vec<_> = (0..machine.run.stages.len()).map(|stage| machine.edits(stage)).collect();
    let mut edited = vec![Change::Same; result.id_count()];
    let rewritten = edits.iter().flat_map(|edits| &edits.rewritten).filter(|key| key.heading().is_none());
    rewritten.for_each(|key| edited[key.0 as usize] = Change::Rewritten);
    edits.iter().flat_map(|edits| &edits.moved).for_each(|key| edited[key.0 as usize] = Change::Moved);
    let mut counts = vec![Counts::default(); result.block_count()];
    for (id, edited) in (0..).map(InstId).zip(edited) {
        match (input.block_of(id), result.block_of(id)) {
            (None, None) => {}
            (None, Some(block)) => counts[block.index()].add(Change::Inserted),
            (Some(block), None) => {
                let block = result.block_with_key(input.block_key(block)).expect("no pass removes a block");
                counts[block.index()].add(Change::Removed);
            }
            (Some(_), Some(block)) => counts[block.index()].add(edited),
        }
    }
    counts
}
