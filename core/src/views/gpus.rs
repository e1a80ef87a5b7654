//! One input on two GPUs. Rows of the input anchor the two results to each other; what lies between is paired in order.

use rustc_hash::FxHashMap;

use crate::diff::{essential_tokens, staying};
use crate::pipeline::{Options, gpu_named};
use crate::records::{GpuComparison, PairedRow, RowKey, RowKind, Side};
use crate::target::{Families, Opcode};
use crate::versions::machine::Machine;

/// How many equal rows stay listed on each side of a difference, and how many rows in all.
const CONTEXT: usize = 3;
const MAX_ROWS: usize = 600;

/// The last run beside the same run on `other`. The error says why there is none.
pub fn compare_gpus(own: &Machine, other: &str) -> Result<GpuComparison, String> {
    let options = Options { gpu_override: Some(gpu_named(other)?), ..own.options.clone() };
    let other = Machine::new(&own.source, own.index, options);
    let other = other.map_err(|mut errors| errors.pop().map(|error| error.message).unwrap_or_default())?;
    let mut sides = Sides { machines: [own, &other], families: FxHashMap::default() };
    let pairs = paired(sides.machines);
    let differs: Vec<bool> = pairs.iter().map(|&pair| !is_same(sides.of(pair))).collect();

    let is_near =
        |&at: &usize| differs[at.saturating_sub(CONTEXT)..].iter().take(2 * CONTEXT + 1).any(|&differs| differs);
    let mut next = 0;
    let row = |at: usize| PairedRow {
        skipped: (at - std::mem::replace(&mut next, at + 1)) as u32,
        differs: differs[at],
        sides: sides.of(pairs[at]),
    };
    let is_short = pairs.len() <= 20 * CONTEXT;
    let rows = (0..pairs.len()).filter(|at| is_short || is_near(at)).take(MAX_ROWS).map(row).collect();
    Ok(GpuComparison {
        gpus: [own, &other].map(|machine| machine.run.target.subtarget.gpu().name().to_owned()),
        differences: differs.iter().filter(|&&differs| differs).count() as u32,
        rows,
        omitted: (pairs.len() - next) as u32,
    })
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
    /// The generations that have each opcode, which takes a search of the tables.
    families: FxHashMap<Opcode, Option<Families>>,
}

impl Sides<'_> {
    fn of(&mut self, pair: [Option<RowKey>; 2]) -> [Option<Side>; 2] {
        [0, 1].map(|side| {
            let (machine, key) = (self.machines[side], pair[side]?);
            let version = machine.run.stages.len();
            let line = machine.line(version, key)?;
            let opcode = machine.inst(version, key).map(|(_, inst)| inst.opcode);
            let having = opcode.and_then(|it| *self.families.entry(it).or_insert_with(|| Families::having(it)));
            Some(Side {
                tokens: essential_tokens(&line.text, line.language),
                wait: line.wait,
                is_inserted: is_inserted(machine, key),
                is_missing: having.is_some_and(|having| !having.contains(Families::of(&machine.run.target.subtarget))),
            })
        })
    }
}

/// Waits are the same if they wait for the same, however that is encoded.
fn is_same(sides: [Option<Side>; 2]) -> bool {
    let [Some(a), Some(b)] = sides else { return false };
    a.is_missing == b.is_missing && a.wait == b.wait && (a.wait.is_some() || a.tokens == b.tokens)
}
