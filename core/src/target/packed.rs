//! Views of the bytes that the build script packs. What would compress badly, such as offsets and hash tables, is
//! not stored but worked out at its first use.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// Numbers of `WIDTH` bytes each, least significant byte first.
pub struct Column<const WIDTH: usize>(&'static [[u8; WIDTH]]);

impl<const WIDTH: usize> Column<WIDTH> {
    pub const fn new(bytes: &'static [u8]) -> Self {
        Self(bytes.as_chunks().0)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> usize {
        Self::value(&self.0[index])
    }

    /// The position of `value` in a part of the column that rises.
    pub fn search(&self, within: Range<usize>, value: usize) -> Option<usize> {
        let start = within.start;
        self.0[within].binary_search_by_key(&value, Self::value).ok().map(|at| start + at)
    }

    #[inline]
    fn value(bytes: &[u8; WIDTH]) -> usize {
        let mut word = [0; 4];
        word[..WIDTH].copy_from_slice(bytes);
        u32::from_le_bytes(word) as usize
    }
}

/// Ranges that follow each other from 0.
pub struct Spans(Vec<u16>);

impl Spans {
    pub fn new(lengths: Column<2>) -> Self {
        let mut bounds = vec![0];
        for index in 0..lengths.len() {
            bounds.push(bounds[index] + lengths.get(index) as u16);
        }
        Self(bounds)
    }

    #[inline]
    pub fn get(&self, index: usize) -> Range<usize> {
        self.0[index].into()..self.0[index + 1].into()
    }

    /// For each position, the index of the range that holds it.
    pub fn holders(&self) -> Vec<u16> {
        let mut holders = Vec::new();
        for (index, &end) in (0..).zip(&self.0[1..]) {
            holders.resize(end.into(), index);
        }
        holders
    }
}

/// A list of names, which finds a name by its position and a position by its name.
pub struct Names {
    list: Vec<&'static str>,
    positions: FxHashMap<&'static [u8], usize>,
}

impl Names {
    /// From names with a space between each two.
    pub fn new(text: &'static str) -> Self {
        let list: Vec<_> = text.split(' ').collect();
        Self { positions: list.iter().map(|name| name.as_bytes()).zip(0..).collect(), list }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> &'static str {
        self.list[index]
    }

    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<usize> {
        self.positions.get(name.as_ref()).copied()
    }
}
