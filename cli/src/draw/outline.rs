//! Which rows of a diff are printed, and which are folded away.

use mirx_core::explore::RowKind;

/// What is kept of a row until it is known whether it is shown.
pub struct Outlined {
    pub kind: RowKind,
    /// How many uses it is listed under.
    pub depth: u32,
    /// For a use, whether any of its rows has a finding.
    pub has_finding: bool,
    pub is_wanted: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Visibility {
    Shown,
    /// Counted in a line that says how many are left out.
    Folded,
    /// Its use is shown, closed, and stands for it.
    UnderUse,
}

/// Shows the wanted rows with their context, the ends of the arrows, and the labels and uses over any of those.
pub fn visibilities(rows: &[Outlined], arrows: &[(usize, usize)], context: usize) -> Vec<Visibility> {
    let mut shown: Vec<_> = rows.iter().map(|row| row.is_wanted).collect();
    arrows.iter().flat_map(|&(from, to)| [from, to]).for_each(|end| shown[end] = true);
    show_uses(rows, &mut shown);

    // A closed use counts as one line of context.
    let listed = outside_closed_uses(rows, &shown);
    let mut filled = 0;
    for at in (0..listed.len()).filter(|&at| rows[listed[at]].is_wanted) {
        let end = at.saturating_add(context).saturating_add(1).min(listed.len());
        listed[at.saturating_sub(context).max(filled)..end].iter().for_each(|&row| shown[row] = true);
        filled = end;
    }
    let mut needs_label = false;
    for &row in listed.iter().rev() {
        needs_label |= shown[row];
        if rows[row].kind == RowKind::Label {
            shown[row] = std::mem::take(&mut needs_label);
        }
    }
    show_uses(rows, &mut shown);
    // A fold of one line would save nothing.
    for at in 1..listed.len() {
        shown[listed[at]] |= shown[listed[at - 1]] && listed.get(at + 1).is_none_or(|&next| shown[next]);
    }

    let mut visibilities = vec![Visibility::Folded; rows.len()];
    for (at, &row) in listed.iter().enumerate().filter(|&(_, &row)| shown[row]) {
        let next = listed.get(at + 1).copied().unwrap_or(rows.len());
        visibilities[row] = Visibility::Shown;
        visibilities[row + 1..next].fill(Visibility::UnderUse);
    }
    visibilities
}

/// Shows each use that a shown row is listed under.
fn show_uses(rows: &[Outlined], shown: &mut [bool]) {
    let mut depth = 0;
    for (row, is_shown) in rows.iter().zip(shown).rev() {
        *is_shown |= row.kind == RowKind::Use && row.depth < depth;
        if *is_shown {
            depth = row.depth;
        }
    }
}

/// The indices of the rows that remain once each use is closed that is not shown and has no finding.
fn outside_closed_uses(rows: &[Outlined], shown: &[bool]) -> Vec<usize> {
    let (mut listed, mut closed_at) = (Vec::new(), None);
    for (at, row) in rows.iter().enumerate() {
        if closed_at.is_some_and(|depth| row.depth > depth) {
            continue;
        }
        let is_closed = row.kind == RowKind::Use && !shown[at] && !row.has_finding;
        closed_at = is_closed.then_some(row.depth);
        listed.push(at);
    }
    listed
}
