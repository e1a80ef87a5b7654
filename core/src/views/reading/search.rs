//! Goes from one match or change to the next, through all rows: also those that a fold or a closed use hides.

use super::Pattern;
use super::spelling::short_tuples;
use crate::diff::Entry;
use crate::records::{Change, Direction, Found, Frame, RowKey, RowKind, Sought};
use crate::syntax::asm;
use crate::versions::window::{Code, Matches, View};
use crate::workspace::Workspace;

/// `frame` only gives the step.
pub fn seek(
    workspace: &Workspace,
    frame: Frame,
    sought: &Sought,
    from: Option<RowKey>,
    direction: Direction,
) -> Option<Found> {
    let view = workspace.view()?;
    let played = view.window.diff.played(frame);
    let rows = view.window.diff.all_rows(&view, played);
    let places = match sought {
        Sought::Changes => changes(&rows),
        Sought::Text(text) => matches(workspace, view, played, &rows, text)?,
    };
    let from = rows.iter().position(|(entry, _)| Some(entry.key) == from);
    let index = direction.choose(&places, from.map(|from| from as u32))?;
    Some(Found { row: rows[places[index] as usize].0.key, index: index as u32, count: places.len() as u32 })
}

/// Whether the result of a function, by its place in the catalog, has a match.
pub fn is_in_function(workspace: &Workspace, function: usize, text: &str) -> bool {
    let Some(pattern) = Pattern::new(text) else { return false };
    let session = if function < workspace.function_count() { workspace.run_aside(function) } else { None };
    let Some(view) = session.as_ref().and_then(|session| session.view()) else { return false };
    let played = view.window.diff.played(Frame::default());
    let rows = view.window.diff.all_rows(&view, played);
    rows.iter().any(|(entry, _)| is_in_row(workspace, view, played, entry.key, &pattern))
}

/// Where each run of changed rows starts. A block's live-ins and successors only follow from the code.
fn changes(rows: &[(Entry, Change)]) -> Vec<u32> {
    let code = (0..).zip(rows).filter(|(_, (entry, _))| !matches!(entry.kind, RowKind::Detail | RowKind::Use));
    let (mut starts, mut is_in_run) = (Vec::new(), false);
    for (at, (_, change)) in code {
        let is_changed = *change != Change::Same;
        if is_changed && !is_in_run {
            starts.push(at);
        }
        is_in_run = is_changed;
    }
    starts
}

/// Finding them prints every row, so the last answer is kept for the steps from one to the next.
fn matches(workspace: &Workspace, view: View, played: u32, rows: &[(Entry, Change)], text: &str) -> Option<Vec<u32>> {
    let pattern = Pattern::new(text)?;
    let mut last = view.window.matches.borrow_mut();
    if (&*last.text, last.played) != (text, played) {
        let is_match = |key| is_in_row(workspace, view, played, key, &pattern);
        let places = (0..).zip(rows).filter(|(_, (entry, _))| is_match(entry.key)).map(|(at, _)| at).collect();
        *last = Matches { text: text.to_owned(), played, places };
    }
    Some(last.places.clone())
}

fn is_in_row(workspace: &Workspace, view: View, played: u32, key: RowKey, pattern: &Pattern) -> bool {
    if let Some(group) = view.group(key) {
        return pattern.is_in(&workspace.heading_text(&group.within));
    }
    let Some(line) = view.window.diff.line(&view, played, key) else { return false };
    if [Some(&*line.text), line.wait.as_deref(), line.remark.as_deref()]
        .into_iter()
        .flatten()
        .any(|it| pattern.is_in(it))
    {
        return true;
    }
    if !pattern.is_register() {
        return pattern.is_in(&short_tuples(&line.text))
            || view.renumbered(key).iter().any(|register| pattern.is_in(&register.written));
    }
    // Assembly may name a register by a symbol: `v[vgprValuC+4]`.
    let Code::Machine(machine) = view.code else { return false };
    let (Some(_), Some((_, inst))) = (machine.run.input.assembly, machine.inst(0, key)) else { return false };
    pattern.is_in(&asm::spell_values(inst, &machine.run.target.subtarget))
}
