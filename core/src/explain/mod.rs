//! Turns the passes' typed reasons into documents. All sentences about a pass are made here.
//!
//! Each pass has an `explain` function. It is called for any instruction that is selected, changed or not, and may
//! leave the document empty.

mod bits;
pub mod delay_alu;
mod doc;
pub mod exec_mask;
pub mod exec_mask_post_ra;
pub mod hard_clauses;
pub mod hazards;
mod index;
pub mod late_branch;
pub mod legalizer;
mod liveness;
pub mod mode_register;
mod names;
pub mod peephole;
mod picks;
mod pressure;
pub mod respell;
mod scenes;
pub mod schedule;
pub mod schedule_post_ra;
mod steering;
mod subject;
pub mod vgpr_encoding;
pub mod waits;

pub(crate) use bits::{bits, decoded, immediate_of};
use doc::and_more;
pub(crate) use doc::{Doc, Phrase, backquoted, code, counted, listed, manual, plain, reference, sentence, text};
pub(crate) use index::Index;
pub(crate) use names::{block_name, inst_name, inst_text, register_name};
pub(crate) use subject::Subject;
