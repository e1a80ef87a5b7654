//! Views of the bytes that the build script packs.

use std::ops::Range;

use super::spelling;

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

    /// From the number at `index` up to the next one.
    #[inline]
    pub fn span(&self, index: usize) -> Range<usize> {
        self.get(index)..self.get(index + 1)
    }

    /// The position of `value` in a part of the column that rises, or else the position that it would have.
    pub fn search(&self, within: Range<usize>, value: usize) -> Result<usize, usize> {
        let start = within.start;
        self.0[within].binary_search_by_key(&value, Self::value).map(|at| start + at).map_err(|at| start + at)
    }

    #[inline]
    fn value(bytes: &[u8; WIDTH]) -> usize {
        let mut word = [0; 4];
        word[..WIDTH].copy_from_slice(bytes);
        u32::from_le_bytes(word) as usize
    }
}

/// A list of names with a hash table over it.
pub struct Names {
    text: &'static str,
    bounds: Column<3>,
    /// One more than a name's position; zero is a free slot.
    slots: Column<2>,
}

impl Names {
    pub const fn new(text: &'static str, bounds: Column<3>, slots: Column<2>) -> Self {
        Self { text, bounds, slots }
    }

    #[inline]
    pub fn get(&self, index: usize) -> &'static str {
        &self.text[self.bounds.span(index)]
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        spelling::probes(name, self.slots.len())
            .map_while(|slot| self.slots.get(slot).checked_sub(1))
            .find(|&index| self.get(index) == name)
    }
}
