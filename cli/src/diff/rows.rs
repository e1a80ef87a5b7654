//! The rows of a function's diff, each with as much of its reasons as was asked for.

use std::io::{self, Write};
use std::ops::Range;

use mirx_core::explore::{
    Arrow, ArrowKind, Change, Explanation, Explorer, Milestone, Nth, Pass, Row, RowKind, Section,
};

use super::{Args, frame};
use crate::draw::{self, BLUE, Listing, Margin, Outlined, Painted, Visibility};
use crate::status;

/// The reasons of the first rows are kept from the one walk to the other, up to this many bytes. The rest are made again.
const KEPT_REASONS: usize = 4 << 20;

impl Args {
    fn why(&self, explorer: &Explorer, row: &Row, passes: &[&Pass]) -> Option<Explanation> {
        let frame = frame();
        match row.change {
            _ if row.kind == RowKind::Use => None,
            _ if row.line.is_some_and(|line| self.line.contains(&line)) => explorer.explain(frame, row.key),
            _ if !self.line.is_empty() => None,
            _ if !passes.iter().any(|pass| pass.has_reasons) => None,
            Change::Same if !row.noted => None,
            _ if self.brief || (row.change == Change::Moved && row.kind != RowKind::Debug) => {
                explorer.explain_briefly(frame, row.key)
            }
            _ => explorer.explain(frame, row.key),
        }
    }

    /// Goes through the rows twice, so that they are never all in memory.
    pub(super) fn rows(&self, out: &mut dyn Write, explorer: &Explorer, passes: &[&Pass]) -> io::Result<()> {
        // A move has an arrow for each dependence, which is too many unless one instruction was asked about.
        let is_drawn =
            |arrow: &&Arrow| !self.line.is_empty() || matches!(arrow.kind, ArrowKind::Wait | ArrowKind::Blocker);
        let ends = |arrow: &Arrow| Some((arrow.from.index? as usize, arrow.to.index? as usize));
        let drawn = |section: &Section| {
            let lead = if passes.len() > 1 { section.pass.as_deref() } else { None };
            draw::section(section, lead.map(|pass| Painted(BLUE, pass)))
        };
        let reasons = |why: Option<Explanation>| {
            why.iter().flat_map(|why| &why.sections).flat_map(drawn).collect::<Vec<_>>().join("\n")
        };
        let (mut kept, mut kept_bytes) = (Vec::new(), 0);
        let (total, monitor) = (explorer.rows(frame(), 0, 0).total as usize, status::monitor());
        let (mut outline, mut arrows, mut margin) = (Vec::with_capacity(total), Vec::new(), Margin::default());
        for (index, row) in rows_in(explorer, 0..total).enumerate() {
            monitor.reach(Milestone::Row(Nth::new(index, total)));
            let why = self.why(explorer, &row, passes);
            let is_changed = row.change != Change::Same || row.flags_changed;
            margin.fit(&row);
            arrows.extend(why.iter().flat_map(|why| &why.arrows).filter(is_drawn).filter_map(ends));
            outline.push(Outlined {
                kind: row.kind,
                depth: row.depth,
                has_finding: row.expansion.is_some_and(|expansion| expansion.has_finding),
                is_wanted: why.is_some() || (self.line.is_empty() && is_changed),
            });
            if kept_bytes < KEPT_REASONS {
                let reasons = reasons(why);
                kept_bytes += size_of::<String>() + reasons.len();
                kept.push(reasons);
            }
        }
        let visibilities = match self.all {
            true => vec![Visibility::Shown; outline.len()],
            false => draw::visibilities(&outline, &arrows, self.context),
        };
        if !visibilities.contains(&Visibility::Shown) {
            return Ok(());
        }

        writeln!(out)?;
        let mut listing = Listing::new(out, margin, arrows, self.hide_implicit);
        let mut start = 0;
        for run in visibilities.chunk_by(|a, b| a == b) {
            let places = start..start + run.len();
            start = places.end;
            match run[0] {
                Visibility::Folded => listing.fold(places)?,
                Visibility::UnderUse => {}
                Visibility::Shown => {
                    for (at, mut row) in places.clone().zip(rows_in(explorer, places)) {
                        if let Some(expansion) = &mut row.expansion {
                            expansion.is_open = visibilities.get(at + 1) != Some(&Visibility::UnderUse);
                        }
                        match kept.get(at) {
                            Some(kept) => listing.row(at, &row, kept)?,
                            None => listing.row(at, &row, &reasons(self.why(explorer, &row, passes)))?,
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

fn rows_in(explorer: &Explorer, places: Range<usize>) -> impl Iterator<Item = Row> {
    const AT_ONCE: usize = 64;
    let window = move |start: usize| explorer.rows(frame(), start as u32, AT_ONCE.min(places.end - start) as u32);
    (places.start..places.end).step_by(AT_ONCE).flat_map(move |start| window(start).rows)
}
