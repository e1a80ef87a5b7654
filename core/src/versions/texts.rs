//! Versions of a function that were given as text.

use std::rc::Rc;

use super::listing::{Listing, immediate};
use super::rerun::{Rerun, Unexplained};
use super::written::Dumps;
use crate::diff::{Edits, Line};
use crate::explain::decoded;
use crate::records::RowKey;
use crate::syntax::locations;
use crate::target::Subtarget;

/// A series of listings.
#[derive(Default)]
pub struct Texts {
    pub versions: Vec<Rc<Listing>>,
    /// What leads from each version to the next. `None` where they are the same.
    pub edits: Vec<Option<Edits>>,
    /// The GPU to decode waits for, if one is known.
    pub subtarget: Option<Subtarget>,
    /// For a log whose GPU is known.
    pub dumps: Option<Dumps>,
    /// For each stage of a log that changed something, its reasons or why there are none.
    pub reruns: Vec<Option<Result<Box<Rerun>, Unexplained>>>,
}

impl Texts {
    pub fn push(&mut self, listing: Rc<Listing>, edits: Option<Edits>) {
        self.versions.push(listing);
        self.edits.push(edits);
        self.reruns.push(None);
    }

    pub fn rerun(&self, stage: usize) -> Option<&Rerun> {
        self.reruns[stage].as_ref()?.as_deref().ok()
    }

    pub fn line(&self, version: usize, key: RowKey) -> Option<Line> {
        let mut line = self.versions.get(version)?.line(key)?.clone();
        if line.wait.is_none() {
            line.wait = immediate(&line).zip(self.subtarget.as_ref()).and_then(|(wait, gpu)| decoded(wait, gpu));
        }
        line.source = line.source.or_else(|| locations::in_dump(&line.text));
        Some(line)
    }
}
