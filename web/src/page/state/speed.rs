//! How fast the diff and the wave play. The browser keeps the choice.

use crate::browser::{recall, remember};

const STORAGE_KEY: &str = "mirx-speed";

#[derive(Clone, Copy, PartialEq)]
pub struct Speed {
    /// How many times as fast as normal.
    pub name: &'static str,
    percent: u32,
}

impl Speed {
    const NORMAL: Self = Self { name: "1", percent: 100 };
    pub const ALL: [Self; 5] = [
        Self { name: "0.5", percent: 50 },
        Self::NORMAL,
        Self { name: "2", percent: 200 },
        Self { name: "4", percent: 400 },
        Self { name: "8", percent: 800 },
    ];

    fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|speed| speed.name == name).unwrap_or(Self::NORMAL)
    }

    /// The one that the user chose last.
    pub(super) fn stored() -> Self {
        Self::named(&recall(STORAGE_KEY).unwrap_or_default())
    }

    /// How long something takes that takes so many milliseconds at normal speed.
    pub fn scale(self, milliseconds: u32) -> u32 {
        milliseconds * Self::NORMAL.percent / self.percent
    }
}

pub fn choose(name: &str) {
    remember(STORAGE_KEY, Some(name));
    super::update(|state| state.speed = Speed::named(name));
}
