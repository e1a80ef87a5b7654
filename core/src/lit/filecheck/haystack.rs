//! The text that is checked, and the search for a literal in it.
//!
//! Each `-DAG` and `-NOT` searches from the same place, so many of them would read a long text many times. Once that has
//! happened often enough, the text is indexed by its short substrings, and a search only tries the places of the rarest.

use std::cell::{Cell, OnceCell};
use std::hash::BuildHasher;
use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxBuildHasher;

use super::regex::Fuel;
use super::search::TooCostly;

/// The length of the substrings.
const GRAM: usize = size_of::<u64>();
/// Indexing costs about as much as reading the text this many times.
const READINGS_BEFORE_INDEX: usize = 64;
/// Trying one place costs about as much as reading this many bytes.
const BYTES_FOR_A_TRY: usize = 64;

pub struct Haystack<'a> {
    pub text: &'a [u8],
    /// How many bytes the searches have read.
    read: Cell<usize>,
    index: OnceCell<Index>,
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, read: Cell::new(0), index: OnceCell::new() }
    }

    /// Where the finder's needle first starts, if it lies within `range`.
    pub fn find(
        &self,
        finder: &memmem::Finder,
        range: Range<usize>,
        fuel: &mut Fuel,
    ) -> Result<Option<usize>, TooCostly> {
        let (Some(part), needle) = (self.text.get(range.clone()), finder.needle()) else { return Ok(None) };
        if self.read.get() / READINGS_BEFORE_INDEX > self.text.len() {
            let index = self.index.get_or_init(|| Index::new(self.text));
            let rarest = index.rarest(needle).filter(|(_, places)| places.len() < part.len() / BYTES_FOR_A_TRY);
            if let Some((offset, places)) = rarest {
                let later = &places[places.partition_point(|&place| (place as usize) < range.start + offset)..];
                let starts = later.iter().map(|&place| place as usize - offset);
                for start in starts.take_while(|start| start + needle.len() <= range.end) {
                    fuel.scan(needle.len()).ok_or(TooCostly)?;
                    if self.text[start..].starts_with(needle) {
                        return Ok(Some(start));
                    }
                }
                return Ok(None);
            }
        }
        let found = finder.find(part);
        let read = found.unwrap_or(part.len());
        self.read.set(self.read.get().saturating_add(read));
        fuel.scan(read).ok_or(TooCostly)?;
        Ok(found.map(|at| range.start + at))
    }
}

/// The places of all substrings, sorted by their hash and then by place.
struct Index {
    places: Vec<u32>,
    /// Where those of each hash start, and then their number.
    starts: Vec<u32>,
}

impl Index {
    fn new(text: &[u8]) -> Self {
        let mut index = Self { places: Vec::new(), starts: vec![0; text.len() / GRAM + 2] };
        for gram in text.array_windows() {
            let hash = index.hash(gram);
            index.starts[hash] += 1;
        }
        let mut total = 0;
        for start in &mut index.starts {
            total += *start;
            *start = total;
        }
        index.places = vec![0; total as usize];
        for (place, gram) in text.array_windows().enumerate().rev() {
            let hash = index.hash(gram);
            index.starts[hash] -= 1;
            index.places[index.starts[hash] as usize] = place as u32;
        }
        index
    }

    fn hash(&self, gram: &[u8; GRAM]) -> usize {
        FxBuildHasher.hash_one(u64::from_le_bytes(*gram)) as usize % (self.starts.len() - 1)
    }

    /// The offset of a substring of `needle`, and all places where that may be. `None` if the needle is too short.
    fn rarest(&self, needle: &[u8]) -> Option<(usize, &[u32])> {
        let places = |hash: usize| &self.places[self.starts[hash] as usize..self.starts[hash + 1] as usize];
        needle.array_windows().map(|gram| places(self.hash(gram))).enumerate().min_by_key(|(_, places)| places.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_finds_what_reading_does() {
        let text: String = (0..900).map(|line| format!("$vgpr{} = V_MOV_B32_e32 {}\n", line % 7, line % 300)).collect();
        let (haystack, mut random) = (Haystack::new(text.as_bytes()), fastrand::Rng::with_seed(1));
        for _ in 0..2000 {
            let needle = format!("{} = V_MOV_B32_e32 {}\n", random.u8(..8), random.u16(..320));
            let needle = &needle[random.usize(..needle.len())..];
            let range = random.usize(..text.len() / 2)..random.usize(text.len() / 2..=text.len());
            let found = haystack.find(&memmem::Finder::new(needle), range.clone(), &mut Fuel::for_text(b""));
            assert_eq!(found.ok(), Some(text[range.clone()].find(needle).map(|at| range.start + at)), "{needle}");
        }
        assert!(haystack.index.get().is_some());
    }
}
