//! Turns the passes' typed reasons into documents. All sentences about a pass are made here.
//!
//! Each pass has an `explain` function. It is called for any instruction that is selected, changed or not, and may
//! leave the document empty.

mod bits;
pub(super) mod debug;
mod dispatch;
mod doc;
mod exec_mask;
mod index;
mod legalizer;
mod liveness;
mod pressure;
mod schedule;
pub(super) mod select;
mod subject;
mod waits;

pub(crate) use bits::{bits, decoded, immediate_of};
pub(crate) use dispatch::{Reasons, generic};
pub(crate) use doc::{Doc, Phrase, backquoted, code, counted, listed, manual, plain, reference, sentence, text};
pub(crate) use index::{Index, LogIndex};
pub(crate) use subject::Subject;
