//! Finds the fewest rows whose moving explains a new order.
//!
//! Rows are pinned in three rounds: labels, instructions, then the rest. Each round takes a longest increasing
//! subsequence of the rows that are between the same pinned rows before and after. So a label never moves to
//! spare an instruction, nor an instruction to spare a debug value.

use super::{Entry, longest_increasing};
use crate::explore::RowKind;

/// For each row of `after`, whether it stayed. `origin` gives its index in `before`, if it was there.
pub fn staying(before: &[Entry], after: &[Entry], origin: &[Option<usize>]) -> Vec<bool> {
    let mut stays = vec![false; after.len()];
    let mut stayed = vec![false; before.len()];
    let anchors = anchors(before);
    let mut survives = vec![false; before.len()];
    origin.iter().flatten().for_each(|&old| survives[old] = true);

    for round in [&[RowKind::Label][..], &[RowKind::Instruction], &[RowKind::Debug, RowKind::Detail]] {
        let (old_gap, new_gap) = (gaps(&stayed), gaps(&stays));
        let travels = |old: usize| anchors[old].is_some_and(|anchor| survives[anchor] && !stayed[anchor]);
        let (new, old): (Vec<_>, Vec<_>) = (0..after.len())
            .filter(|&new| round.contains(&after[new].kind))
            .filter_map(|new| Some((new, origin[new]?)))
            .filter(|&(new, old)| old_gap[old] == new_gap[new] && !travels(old))
            .unzip();
        for kept in longest_increasing(&old) {
            stays[new[kept]] = true;
            stayed[old[kept]] = true;
        }
    }
    stays
}

/// For each debug row, the index of the instruction that it follows in its block.
pub fn anchors(rows: &[Entry]) -> Vec<Option<usize>> {
    let mut last = None;
    let anchor = |(at, row): (usize, &Entry)| {
        match row.kind {
            RowKind::Debug => return last,
            RowKind::Instruction => last = Some(at),
            _ => last = None,
        }
        None
    };
    rows.iter().enumerate().map(anchor).collect()
}

/// For each row, how many pinned rows come before it.
pub fn gaps(pinned: &[bool]) -> Vec<u32> {
    pinned.iter().scan(0, |count, &pin| Some(std::mem::replace(count, *count + u32::from(pin)))).collect()
}
