//! One input on two GPUs. Rows of the input anchor the two results to each other; what lies between is paired in order.

mod assembler;

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::assembler::{Assembler, Refusal};
use crate::diff::{essential_tokens, staying};
use crate::lit::Script;
use crate::pipeline::{Options, Target, gpu_named};
use crate::records::{GpuComparison, PairedRow, RowKey, RowKind, Side};
use crate::syntax::{Source, asm};
use crate::target::Generation;
use crate::versions::machine::Machine;

/// How many equal rows stay listed on each side of a difference, and how many rows in all.
const CONTEXT: usize = 3;
const MAX_ROWS: usize = 600;
/// A function of at most so many rows is listed whole.
const SHORT: usize = 60;

/// The GPU of another RUN line, or else one whose counters are unlike those of the run's own.
pub fn suggested(own: &Machine, script: &Script) -> &'static str {
    let subtarget = &own.run.target.subtarget;
    let options = script.runs.iter().filter_map(|run| Some(Options::parse_leniently(&run.llc_flags()?).0));
    let mut named = options.filter_map(|options| options.gpu.or(options.triple?.gpu));
    match named.find(|&gpu| gpu != subtarget.gpu()) {
        Some(gpu) => gpu.name(),
        None if subtarget.generation() == Generation::Gfx12 => "gfx942",
        None => "gfx1201",
    }
}

/// The last run beside the same run on `other`. The error says why there is none.
pub fn compare_gpus(own: &Machine, other: &str) -> Result<GpuComparison, String> {
    let other = run_on(own, other)?;
    let machines = [own, &other];
    let sides = Sides { machines, assemblers: machines.map(|machine| Assembler::new(&machine.run.target.subtarget)) };
    let pairs = paired(machines);
    let mut refused = [0; 2];
    let mut is_listed = Vec::with_capacity(pairs.len());
    let mut differences = 0;
    for &pair in &pairs {
        let both = sides.of(pair);
        let is_refused = both.each_ref().map(|side| side.as_ref().is_some_and(|side| side.is_missing));
        refused.iter_mut().zip(is_refused).for_each(|(count, is_refused)| *count += u32::from(is_refused));
        let differs = !is_same(&both);
        differences += u32::from(differs);
        is_listed.push(differs || is_refused.contains(&true));
    }

    let is_near = |&at: &usize| is_listed[at.saturating_sub(CONTEXT)..].iter().take(2 * CONTEXT + 1).any(|&it| it);
    let mut next = 0;
    let row = |at: usize| {
        let sides = sides.of(pairs[at]);
        PairedRow { skipped: (at - std::mem::replace(&mut next, at + 1)) as u32, differs: !is_same(&sides), sides }
    };
    let is_short = pairs.len() <= SHORT;
    let rows = (0..pairs.len()).filter(|at| is_short || is_near(at)).take(MAX_ROWS).map(row).collect();
    Ok(GpuComparison {
        gpus: machines.map(|machine| machine.run.target.subtarget.gpu().name().to_owned()),
        differences,
        refused,
        rows,
        omitted: (pairs.len() - next) as u32,
    })
}

fn run_on(own: &Machine, gpu: &str) -> Result<Machine, String> {
    let options = Options { gpu_override: Some(gpu_named(gpu)?), ..own.options.clone() };
    let function = own.as_read();
    let target = function.assembly.and_then(|_| Target::choose(&own.source, function, &options, &mut Vec::new()));
    let machine = match target {
        Some(target) => {
            let ported = Assembler::new(&own.run.target.subtarget).port(function, &Assembler::new(&target.subtarget));
            Machine::new(
                &Rc::new(Source { form: own.source.form, functions: vec![ported], ..Source::default() }),
                0,
                options,
            )
        }
        None => Machine::new(&own.source, own.index, options),
    };
    machine.map_err(|mut errors| errors.pop().map(|error| error.message).unwrap_or_default())
}

/// The rows of the two results, lined up.
fn paired(machines: [&Machine; 2]) -> Vec<[Option<RowKey>; 2]> {
    let [left, right] = machines.map(|machine| {
        let entries = machine.entries(machine.run.stages.len()).into_iter();
        entries.filter(|entry| entry.kind != RowKind::Detail).map(|entry| entry.key).collect::<Vec<_>>()
    });
    // The two runs give the same keys to different rows that they insert.
    let anchors = left.iter().copied().zip(0..).filter(|&(key, _)| !is_inserted(machines[0], key));
    let places: FxHashMap<RowKey, usize> = anchors.collect();
    let origin: Vec<_> = right.iter().map(|key| places.get(key).copied()).collect();
    let stays = staying(&origin, &|_| 1);
    let matched = (0..right.len()).filter(|&at| stays[at]).filter_map(|at| Some((origin[at]?, at)));

    let mut pairs = Vec::new();
    let mut from = (0, 0);
    for (a, b) in matched.chain([(left.len(), right.len())]) {
        let between = [&left[from.0..a], &right[from.1..b]];
        let longest = between[0].len().max(between[1].len());
        pairs.extend((0..longest).map(|at| between.map(|rows| rows.get(at).copied())));
        pairs.extend(left.get(a).map(|&key| [Some(key); 2]));
        from = (a + 1, b + 1);
    }
    pairs
}

fn is_inserted(machine: &Machine, key: RowKey) -> bool {
    key.heading().is_none() && machine.inst(0, key).is_none()
}

/// Prints the rows of the two results.
struct Sides<'a> {
    machines: [&'a Machine; 2],
    assemblers: [Assembler; 2],
}

impl Sides<'_> {
    fn of(&self, pair: [Option<RowKey>; 2]) -> [Option<Side>; 2] {
        [0, 1].map(|side| {
            let (machine, key) = (self.machines[side], pair[side]?);
            let line = machine.line(machine.run.stages.len(), key)?;
            let statement = self.statement(machine, key);
            let refusal = match (&statement, machine.inst(machine.run.stages.len(), key)) {
                (Some(statement), _) => self.assemblers[side].refusal(statement),
                (None, Some((_, inst))) if machine.run.input.assembly.is_none() => {
                    self.assemblers[side].refusal_of_mir(machine, inst)
                }
                (None, _) => None,
            };
            // What a macro gave is printed in this GPU's words, which are not those that it refuses.
            let is_from_macro = line.within.is_some();
            let text = match statement {
                Some(statement) if refusal.is_some() && is_from_macro => statement,
                _ => line.text.into(),
            };
            Some(Side {
                tokens: essential_tokens(&text, line.language),
                wait: if refusal.is_none() { line.wait.as_deref().map(String::from) } else { None },
                is_inserted: is_inserted(machine, key),
                is_missing: refusal.is_some(),
                fault: if let Some(Refusal::Operands(message)) = refusal { Some(message) } else { None },
            })
        })
    }

    /// What the assembler would be given for a row, if the input is assembly.
    fn statement<'a>(&'a self, machine: &'a Machine, key: RowKey) -> Option<Cow<'a, str>> {
        machine.run.input.assembly?;
        let (id, inst) = machine.inst(machine.run.stages.len(), key)?;
        if machine.inst(0, key).is_some_and(|(_, input)| input.operands == inst.operands) {
            self.assemblers[0].statement(&self.machines[0].run.input[id])
        } else {
            Some(asm::spell(inst, &machine.run.target.subtarget))
        }
    }
}

/// Waits are the same if they wait for the same, however that is encoded.
fn is_same(sides: &[Option<Side>; 2]) -> bool {
    let [Some(a), Some(b)] = sides else { return false };
    a.is_missing == b.is_missing && a.wait == b.wait && (a.wait.is_some() || a.tokens == b.tokens)
}
