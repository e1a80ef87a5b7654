//! The rows of a run that are never folded away.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::machine::Machine;
use crate::findings::Checked;
use crate::ir::{Origin, Severity};
use crate::records::RowKey;

/// A line of the input, or of the body that one use of a macro or an include went through.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// The address of the use, or 0 for the input.
    within: usize,
    line: u32,
}

impl Place {
    fn in_input(line: u32) -> Self {
        Self { within: 0, line }
    }

    fn in_body(origin: &Origin) -> Self {
        Self { within: Arc::as_ptr(&origin.within).addr(), line: origin.place.line }
    }

    /// Whether any of the `sorted` places is this one, or lies between it and that of the instruction before.
    fn is_reached(self, previous: Option<Self>, sorted: &[Self]) -> bool {
        let line = match previous {
            Some(previous) if previous.within == self.within => self.line.min(previous.line + 1),
            _ => 0,
        };
        let first = sorted.partition_point(|place| *place < Self { line, ..self });
        sorted.get(first).is_some_and(|place| *place <= self)
    }
}

impl Machine {
    /// The rows that have a finding, as written or in the result, or a warning of any other kind.
    pub fn flagged_rows(&self) -> FxHashSet<RowKey> {
        let run = &self.run;
        let mut rows = FxHashSet::default();
        for stage in [0].into_iter().chain((!run.stages.is_empty()).then_some(run.stages.len())) {
            let Ok(Checked { audit, .. }) = Checked::new(run, stage) else { continue };
            for found in &audit.findings {
                // A macro waits for as long as any of its uses needs, so a note would open most of them.
                let id = audit.program[found.step].inst;
                if found.severity() > Severity::Note || run.before(stage)[id].expansion().is_none() {
                    rows.insert(id.into());
                }
            }
        }
        // A line that was skipped has no row, so the next instruction stands for it.
        let warned = self.warned_places();
        let (mut previous, mut previous_in_body) = (Place::in_input(run.input.line), None);
        for id in run.input.all_insts() {
            let (place, in_body) = (Place::in_input(run.input[id].line), run.input[id].expansion().map(Place::in_body));
            // All the instructions of a use have its line, so they are told apart by their lines in its body.
            let repeats_line = in_body.is_some() && place <= previous;
            if !repeats_line && place.is_reached(Some(previous), &warned)
                || in_body.is_some_and(|place| place.is_reached(previous_in_body, &warned))
            {
                rows.insert(id.into());
            }
            (previous, previous_in_body) = (place, in_body);
        }
        rows
    }

    /// Sorted.
    fn warned_places(&self) -> Vec<Place> {
        let lost_values = self.debug.diagnostics(&self.source, &self.run);
        let of_passes = self.run.stages.iter().flat_map(|stage| &stage.diagnostics);
        let said = self.source.diagnostics.iter().chain(&self.run.diagnostics).chain(of_passes).chain(&lost_values);
        let mut places = Vec::new();
        for diagnostic in said.filter(|diagnostic| diagnostic.severity > Severity::Note) {
            places.push(Place::in_input(diagnostic.span.line));
            places.extend(diagnostic.origin.as_ref().map(Place::in_body));
        }
        places.sort_unstable();
        places
    }
}
