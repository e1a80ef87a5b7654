//! The pieces of the diff that are on screen.

use mirx_core::explore::{Audit, Direction, Explanation, Explorer, Found, Frame, Outline, RowKey, Rows, Sought};
use serde::{Deserialize, Serialize};

use crate::Query;

/// How many rows a window has beyond each edge of the screen, so that scrolling seldom waits.
pub const OVERSCAN: u32 = 10;

/// A row to bring on screen.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Reveal {
    Row(RowKey),
    /// The row of the step with this number.
    Step(u32),
}

/// The rows on and around the screen. Only the engine knows where rows are, so it also says where to scroll.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub frame: Frame,
    /// The first row on screen, and how many fit.
    pub top: u32,
    pub height: u32,
    /// A row that should stay this many rows below the top.
    pub pin: Option<(RowKey, u32)>,
    pub reveal: Option<Reveal>,
}

impl Query for Window {
    /// The new top, and the rows.
    type Answer = (u32, Rows);

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        let Self { frame, height, .. } = self;
        let wanted = self.reveal.and_then(|reveal| match reveal {
            Reveal::Row(key) => Some(key),
            Reveal::Step(number) => Some(explorer.step(number, frame.context)?.row.key),
        });
        if let Some(key) = wanted {
            explorer.uncover(key);
        }
        // A pick of the scheduler that moves nothing is not worth a gap in a fold.
        explorer.unfold(frame, if let Some(Reveal::Row(key)) = self.reveal { Some(key) } else { None });
        let pinned = self.pin.and_then(|(key, offset)| Some(explorer.index_of(frame, key)?.saturating_sub(offset)));
        let mut top = pinned.unwrap_or(self.top);
        if let Some(index) = wanted.and_then(|key| explorer.index_of(frame, key)) {
            top = top_showing(index, top, height);
        }
        top = top.min((explorer.rows(frame, 0, 0).total + 1).saturating_sub(height));
        (top, explorer.rows(frame, top.saturating_sub(OVERSCAN), height + 2 * OVERSCAN))
    }
}

/// Scrolls a little for a row near the edge of the screen, and centres one that is far off.
fn top_showing(index: u32, top: u32, height: u32) -> u32 {
    let margin = (height / 4).min(2);
    let nearest = top.min(index.saturating_sub(margin)).max((index + margin + 1).saturating_sub(height));
    if nearest.abs_diff(top) <= 2 * margin { nearest } else { index.saturating_sub(height / 2) }
}

/// Opens or closes the use that a row is.
#[derive(Serialize, Deserialize)]
pub struct SetOpen(pub RowKey, pub bool);

impl Query for SetOpen {
    type Answer = ();

    fn answer(self, explorer: &mut Explorer) {
        explorer.set_open(self.0, self.1);
    }
}

/// Where some rows are listed now. Opening or closing a use moves them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Locate {
    pub frame: Frame,
    pub rows: Vec<RowKey>,
    /// How many rows the frame has, so that the question is another once that has changed.
    pub total: u32,
}

impl Query for Locate {
    type Answer = Vec<(RowKey, Option<u32>)>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        self.rows.into_iter().map(|key| (key, explorer.index_of(self.frame, key))).collect()
    }
}

/// The match or the change to go to from a row.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Seek {
    pub frame: Frame,
    pub sought: Sought,
    pub from: Option<RowKey>,
    pub direction: Direction,
}

impl Query for Seek {
    type Answer = Option<Found>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.seek(self.frame, &self.sought, self.from, self.direction)
    }
}

/// Whether a function, by its place in the report, has a match of a search.
#[derive(Serialize, Deserialize)]
pub struct HasMatch {
    pub function: u32,
    pub text: String,
}

impl Query for HasMatch {
    type Answer = bool;

    fn answer(self, explorer: &mut Explorer) -> bool {
        explorer.has_match(self.function, &self.text)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListLandmarks;

impl Query for ListLandmarks {
    type Answer = Outline;

    fn answer(self, explorer: &mut Explorer) -> Outline {
        explorer.outline()
    }
}

#[derive(Serialize, Deserialize)]
pub struct RowAtLine(pub u32);

impl Query for RowAtLine {
    type Answer = Option<RowKey>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.use_or_row_at_line(self.0)
    }
}

/// A row's line in the second text.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OtherLine(pub Frame, pub RowKey);

impl Query for OtherLine {
    type Answer = Option<u32>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        let Self(mut frame, key) = self;
        frame.context = None;
        explorer.rows(frame, explorer.index_of(frame, key)?, 1).rows.first()?.other_line
    }
}

#[derive(Serialize, Deserialize)]
pub struct Explain(pub Frame, pub RowKey);

impl Query for Explain {
    type Answer = Option<Explanation>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.explain(self.0, self.1)
    }
}

#[derive(Serialize, Deserialize)]
pub struct AuditWaits {
    pub frame: Frame,
    /// Whether to audit the text as it is written even if passes ran on it. Code with no waits yet has errors by the
    /// hundred, which take longer than all else after a keystroke.
    pub with_input: bool,
}

impl Query for AuditWaits {
    type Answer = Audit;

    fn answer(self, explorer: &mut Explorer) -> Audit {
        if self.with_input { explorer.audit(self.frame) } else { explorer.audit_last(self.frame) }
    }
}

#[cfg(test)]
mod tests {
    use super::top_showing;

    #[test]
    fn a_row_on_screen_needs_no_scrolling() {
        assert_eq!(top_showing(110, 100, 20), 100);
    }

    #[test]
    fn a_row_at_the_edge_is_nudged_in() {
        assert_eq!(top_showing(119, 100, 20), 102);
        assert_eq!(top_showing(100, 100, 20), 98);
    }

    #[test]
    fn a_distant_row_is_centred() {
        assert_eq!(top_showing(500, 100, 20), 490);
        assert_eq!(top_showing(3, 100, 20), 0);
    }
}
