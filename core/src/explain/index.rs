//! A look-up that is built once, so that explaining every row of a function takes linear time.

/// From an id or a row's key to any number of ids or positions.
#[derive(Default)]
pub struct Index(Vec<(u32, u32)>);

impl Index {
    pub fn new(mut pairs: Vec<(u32, u32)>) -> Self {
        pairs.sort_by_key(|&(key, _)| key);
        Self(pairs)
    }

    /// In the order in which they were given.
    pub fn of(&self, key: u32) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone {
        let range = self.0.partition_point(|pair| pair.0 < key)..self.0.partition_point(|pair| pair.0 <= key);
        self.0[range].iter().map(|&(_, value)| value)
    }
}
