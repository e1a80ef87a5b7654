//! Finds the fewest rows whose moving explains a new order.

use super::Entry;
use crate::ir::stays_in_place;
use crate::records::RowKind;

/// For each row of the new order, whether it stayed. `origin` gives its old index, if it had one.
///
/// The heavier a row, the more others move to let it stay.
pub fn staying(origin: &[Option<usize>], weight: &dyn Fn(usize) -> u64) -> Vec<bool> {
    let survivors: Vec<_> = origin.iter().enumerate().filter_map(|(new, &old)| Some((old?, weight(new)))).collect();
    let mut stays = stays_in_place(&survivors).into_iter();
    origin.iter().map(|old| old.is_some() && stays.next() == Some(true)).collect()
}

/// A label never moves to spare instructions, nor an instruction to spare debug values.
pub fn weight(kind: RowKind) -> u64 {
    match kind {
        RowKind::Label => 1 << 40,
        RowKind::Instruction => 1 << 20,
        _ => 2,
    }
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
