//! Reads the committed tables. A malformed one stops the build.

use std::collections::HashMap;
use std::hash::Hash;

pub type Row = Vec<&'static str>;

/// The rows of `tables/NAME.tsv`, without its comments.
pub fn read(name: &str) -> Vec<Row> {
    let path = format!("tables/{name}.tsv");
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}")).leak();
    text.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect()).collect()
}

/// The words of a cell that holds a list.
pub fn list(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(' ').filter(|word| *word != "-")
}

pub fn number(cell: &str) -> usize {
    cell.parse().unwrap_or_else(|_| panic!("`{cell}` is not a number"))
}

/// Numbers distinct values in the order in which they are first added.
pub struct Pool<T> {
    pub values: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { values: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Pool<T> {
    pub fn add(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}
