//! Versions of a function that were given as text.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::comparison::Comparison;
use super::listing::{Listing, immediate};
use super::log_values::Harmed;
use super::rerun::{Rerun, Unexplained};
use super::written::Dumps;
use crate::diff::{Edits, Line};
use crate::explain::{Doc, code, decoded, text};
use crate::records::{RowKey, Severity};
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
    pub dumps: Option<Box<Dumps>>,
    /// For each stage of a log that changed something, its reasons or why there are none.
    pub reruns: Vec<Option<Result<Box<Rerun>, Unexplained>>>,
    /// The first version that is machine code. The passes on IR before it are only shown one at a time.
    pub first_machine_version: usize,
    /// The debug values that the passes of a log harmed.
    pub harmed: Vec<Harmed>,
    /// Set if the versions are two texts.
    pub comparison: Option<Box<Comparison>>,
    /// If a log is shown as assembly, the lines of each version as that. One that is not yet allocated has none.
    pub assembly: Vec<Rc<FxHashMap<RowKey, Line>>>,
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

    /// What a stage did to a row that does not count as a change of it.
    pub fn explain(&self, doc: &mut Doc, stage: usize, key: RowKey) {
        for harmed in self.harmed.iter().filter(|harmed| (harmed.stage, harmed.key) == (stage, key)) {
            if doc.section.headline.is_empty() {
                doc.headline(text!["This debug value no longer tells the truth."]);
            }
            doc.callout(Severity::Warning, text![harmed.words.clone(), "."]);
        }
        if let [Some(old), Some(Line { is_renamed: true, .. })] =
            [stage, stage + 1].map(|it| self.versions[it].line(key))
        {
            doc.headline(text!["Its registers are only renamed. Before, it was ", code(&old.text), "."]);
        }
    }

    pub fn line(&self, version: usize, key: RowKey) -> Option<Line> {
        match self.assembly.get(version).and_then(|lines| lines.get(&key)) {
            Some(line) => Some(line.clone()),
            None => self.given_line(version, key),
        }
    }

    pub fn given_line(&self, version: usize, key: RowKey) -> Option<Line> {
        let mut line = self.versions.get(version)?.line(key)?.clone();
        if line.wait.is_none() {
            line.wait = immediate(&line)
                .zip(self.subtarget.as_ref())
                .and_then(|(wait, gpu)| decoded(wait, gpu))
                .map(Into::into);
        }
        line.source = line.source.or_else(|| locations::in_dump(&line.text));
        Some(line)
    }
}
