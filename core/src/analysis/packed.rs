//! A table of numbers in little memory, for the state that an analysis keeps for each block.
//!
//! Hundreds of registers can be in flight through thousands of blocks. Their numbers and ages mostly go up in even
//! steps, so each column is kept as runs of equal differences.

/// A difference is taken to the row this far back, since the two halves of a register have a row each.
const STRIDE: usize = 2;

/// In each byte of a number, the sign that another follows.
const CONTINUES: u8 = 0x80;

#[derive(Clone, Default)]
pub struct Packed<const COLUMNS: usize>(Box<[u8]>);

impl<const COLUMNS: usize> Packed<COLUMNS> {
    pub fn new(rows: &[[u32; COLUMNS]]) -> Self {
        Self(if rows.is_empty() { Box::default() } else { pack(rows.as_flattened(), COLUMNS) })
    }

    pub fn rows(&self) -> Vec<[u32; COLUMNS]> {
        let mut bytes = self.0.iter();
        let mut rows = vec![[0; COLUMNS]; read(&mut bytes) as usize];
        unpack(bytes, rows.as_flattened_mut(), COLUMNS);
        rows
    }
}

/// The number of rows, then for each run its difference, with the sign in the lowest bit, and its length.
fn pack(cells: &[u32], columns: usize) -> Box<[u8]> {
    let mut bytes = Vec::with_capacity(cells.len());
    write(&mut bytes, (cells.len() / columns) as u32);
    for column in 0..columns {
        let difference = |at: usize| cells[at].wrapping_sub(base(cells, at, columns)).cast_signed();
        let mut at = column;
        while at < cells.len() {
            let (step, mut length) = (difference(at), 0);
            while at < cells.len() && difference(at) == step {
                (at, length) = (at + columns, length + 1);
            }
            write(&mut bytes, (step << 1 ^ step >> 31).cast_unsigned());
            write(&mut bytes, length);
        }
    }
    bytes.as_slice().into()
}

fn unpack(mut bytes: std::slice::Iter<u8>, cells: &mut [u32], columns: usize) {
    for column in 0..columns {
        let mut at = column;
        while at < cells.len() {
            let code = read(&mut bytes);
            let step = code >> 1 ^ (code & 1).wrapping_neg();
            for _ in 0..read(&mut bytes) {
                cells[at] = base(cells, at, columns).wrapping_add(step);
                at += columns;
            }
        }
    }
}

/// What a cell's difference is taken to.
fn base(cells: &[u32], at: usize, columns: usize) -> u32 {
    at.checked_sub(STRIDE * columns).map_or(0, |earlier| cells[earlier])
}

/// Seven bits to a byte, the lowest first.
fn write(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= CONTINUES.into() {
        bytes.push(number as u8 | CONTINUES);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn read(bytes: &mut std::slice::Iter<u8>) -> u32 {
    let mut number = 0;
    for (index, &byte) in bytes.enumerate() {
        number |= u32::from(byte & !CONTINUES) << (7 * index);
        if byte & CONTINUES == 0 {
            break;
        }
    }
    number
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Packed;

    proptest! {
        #[test]
        fn any_rows_come_back(rows in prop::collection::vec([any::<u32>(), any::<u32>()], 0..40), small in 1..4_u32) {
            let rows: Vec<_> = rows.into_iter().map(|[one, other]| [one, other % small, u32::MAX - one % 2]).collect();
            prop_assert_eq!(Packed::new(&rows).rows(), rows);
        }
    }

    #[test]
    fn even_steps_take_a_few_bytes() {
        let rows: Vec<_> = (0..1000).map(|half| [512 + half, 900 - half / 2, 0]).collect();
        assert!(Packed::new(&rows).0.len() < 32);
    }
}
