//! Not written: says nothing.

use super::{Doc, Subject};
use crate::passes::scheduler::Reason;

pub fn explain(_: &mut Doc, _: &Subject<Reason>) {}
