//! Places in the code, which labels and `.` stand for.

/// Instructions are whole words long.
pub const WORD_BYTES: i64 = 4;

/// A place in the code. Distances are known only within a fragment: a stretch in which every size is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub fragment: u32,
    pub offset: i64,
}
