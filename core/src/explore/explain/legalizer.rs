//! Not written: says nothing.

use super::{Doc, Subject};
use crate::passes::legalizer::Reason;

pub fn explain(_: &mut Doc, _: &Subject<Reason>) {}
