//! One input on two GPUs. Rows of the input anchor the two results to each other; what lies between is paired in order.

use crate::explore::diff::{common_subsequence, tokens};
use crate::explore::machine::Machine;
use crate::explore::{Explorer, GpuComparison, PairedRow, RowKey, RowKind, Side};
use crate::pipeline::{self, Options, gpu_named};
use crate::target::Families;

/// How many equal rows stay listed on each side of a difference, and how many rows in all.
const CONTEXT: usize = 3;
const MAX_ROWS: usize = 600;

impl Explorer {
    /// The last run beside the same run on `other`. The error says why there is none.
    #[doc(hidden)]
    pub fn compare_gpus(&self, other: &str) -> Result<GpuComparison, String> {
        let own = self.machine().ok_or("there is no function to compare")?;
        let input = &own.run.input;
        let function = self.source.functions.iter().find(|read| read.line == input.line).unwrap_or(input);
        let options = Options { gpu_override: Some(gpu_named(other)?), ..own.options.clone() };
        let run = pipeline::run_function(&self.source, function, &options);
        let run = run.map_err(|errors| errors.last().map(|error| error.message.clone()).unwrap_or_default())?;
        let other = Machine::new(run, options);

        let [left, right] = [own, &other].map(|machine| self.sides(machine));
        // An inserted row gets a key that matches nothing.
        let anchors = |rows: &[(RowKey, Side)], side: u8| -> Vec<_> {
            rows.iter().map(|(key, row)| (*key, row.is_inserted.then_some(side))).collect()
        };
        let matched = common_subsequence(anchors(&left, 0).into_iter(), anchors(&right, 1).into_iter());
        let mut pairs = Vec::new();
        let mut from = (0, 0);
        for (a, b) in matched.into_iter().chain([(left.len(), right.len())]) {
            let (mut lefts, mut rights) = (left[from.0..a].iter(), right[from.1..b].iter());
            pairs
                .extend(std::iter::repeat_with(|| [lefts.next(), rights.next()]).take_while(|pair| *pair != [None; 2]));
            pairs.extend(left.get(a).map(|row| [Some(row), right.get(b)]));
            from = (a + 1, b + 1);
        }
        let differs: Vec<bool> =
            pairs.iter().map(|[a, b]| !a.zip(*b).is_some_and(|(a, b)| is_same(&a.1, &b.1))).collect();

        let is_near =
            |&at: &usize| differs[at.saturating_sub(CONTEXT)..].iter().take(2 * CONTEXT + 1).any(|&differs| differs);
        let mut next = 0;
        let row = |at: usize| PairedRow {
            skipped: (at - std::mem::replace(&mut next, at + 1)) as u32,
            differs: differs[at],
            sides: pairs[at].map(|side| side.map(|(_, side)| side.clone())),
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

    fn sides(&self, machine: &Machine) -> Vec<(RowKey, Side)> {
        let version = machine.run.stages.len();
        let family = Families::of(&machine.run.target.subtarget);
        let mut known = rustc_hash::FxHashMap::default();
        let side = |key: RowKey| {
            let line = machine.line(&self.source, version, key)?;
            let inst = machine.inst(version, key).map(|(_, inst)| inst);
            let families =
                inst.and_then(|inst| *known.entry(inst.opcode).or_insert_with(|| Families::having(inst.opcode)));
            let mut tokens = tokens(&line.text, None, line.language);
            tokens.retain(|token| token.aside.is_none());
            let is_missing = families.is_some_and(|families| !families.contains(family));
            Some((key, Side { tokens, wait: line.wait, is_inserted: inst.is_some() && !line.is_input, is_missing }))
        };
        let entries = machine.entries(version).into_iter().filter(|entry| entry.kind != RowKind::Detail);
        entries.map(|entry| entry.key).filter_map(side).collect()
    }
}

/// Waits are the same if they wait for the same, however that is encoded.
fn is_same(a: &Side, b: &Side) -> bool {
    a.is_missing == b.is_missing && a.wait == b.wait && (a.wait.is_some() || a.tokens == b.tokens)
}
