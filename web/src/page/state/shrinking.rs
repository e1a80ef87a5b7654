//! How far the making of a smaller text has got.

use mirx_core::explore::{Progress, Severity};

#[derive(Clone, PartialEq)]
pub enum Shrinking {
    No,
    /// A link was too long, as these words say, so the two ways to a shorter one are offered.
    Offered(String),
    /// `None` until the first report.
    Reducing(Option<Progress>),
    /// The user has had enough, and wants the smallest text so far, or does not.
    Stopping {
        keep: bool,
    },
}

impl Shrinking {
    pub fn withdraw_offer(&mut self) {
        if let Self::Offered(_) = self {
            *self = Self::No;
        }
    }
}

/// Says that a link is too long, beside the ways to a shorter one.
pub(super) fn offer(words: String) {
    match super::get().shrinking {
        Shrinking::No | Shrinking::Offered(_) => set(Shrinking::Offered(words)),
        _ => super::alert(Severity::Warning, words),
    }
}

pub fn set(shrinking: Shrinking) {
    super::update(|state| state.shrinking = shrinking);
}
