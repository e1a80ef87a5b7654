//! One copy of each value, where most instructions or blocks have the same as some other.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashSet;

pub struct Interner<T>(FxHashSet<Rc<T>>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self(FxHashSet::default())
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn intern(&mut self, value: &T) -> Rc<T> {
        self.0.get(value).cloned().unwrap_or_else(|| {
            let first = Rc::new(value.clone());
            self.0.insert(Rc::clone(&first));
            first
        })
    }
}
