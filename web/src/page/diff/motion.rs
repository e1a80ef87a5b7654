//! How each row gets from one frame to the next. The animations themselves are in static/styles/motion.css.

use mirx_core::explore::{Change, Row, RowKey, Rows};
use yew::prelude::*;

/// A row that comes from further away than this starts its slide at this distance.
const FURTHEST: i32 = 30;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Grow,
    Collapse,
    /// From so many rows further down.
    Slide(i32),
    Flash,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    kind: Kind,
    /// An animation starts again only if its name changes, so each has two names, which take turns.
    turn: bool,
}

impl Motion {
    /// The row's inline style.
    pub fn style(self) -> String {
        let turn = u8::from(self.turn);
        match self.kind {
            Kind::Grow => format!("animation-name:grow-{turn}"),
            Kind::Collapse => format!("animation-name:collapse-{turn}"),
            Kind::Slide(from) => format!("animation-name:slide-{turn};--from:{from}"),
            Kind::Flash => format!("animation-name:flash-{turn}"),
        }
    }
}

#[derive(Default)]
pub struct Motions {
    rows: Vec<(RowKey, Kind)>,
    /// Where inserted rows were that are now gone, as indices of the new frame.
    leaving: Vec<u32>,
    turn: bool,
}

impl Motions {
    pub fn of(&self, key: RowKey) -> Option<Motion> {
        self.rows.iter().find(|(other, _)| *other == key).map(|&(_, kind)| Motion { kind, turn: self.turn })
    }

    /// The same motions, going on undisturbed after a scroll. Rows that scrolled away do not repeat theirs.
    pub fn still_in(&self, window: &Rows) -> Self {
        let rows = self.rows.iter().filter(|(key, _)| window.rows.iter().any(|row| row.key == *key));
        Self { rows: rows.copied().collect(), leaving: Vec::new(), turn: self.turn }
    }

    /// For code that is newly shown: each change plays once.
    pub fn entrance(&self, window: &Rows) -> Self {
        let rows = window.rows.iter().filter_map(|row| Some((row.key, arrival(row)?)));
        Self { rows: rows.collect(), leaving: Vec::new(), turn: !self.turn }
    }

    /// From one window to another, each with the index of the row at the top of the screen. A row moves only if
    /// it is on the screen, of `height` rows, at the start or the end.
    pub fn between(&self, (old, old_top): (&Rows, u32), (new, new_top): (&Rows, u32), height: u32) -> Self {
        let is_seen = |y: i32| (0..=height as i32).contains(&y);
        let rows = placed(new, new_top).filter_map(|(row, y)| {
            let kind = match placed(old, old_top).find(|(was, _)| was.key == row.key) {
                before if !is_seen(y) && !before.is_some_and(|(_, old_y)| is_seen(old_y)) => return None,
                None => arrival(row)?,
                Some((was, _)) if row.change == Change::Removed && was.change != Change::Removed => Kind::Collapse,
                Some((_, old_y)) if old_y != y => Kind::Slide((old_y - y).clamp(-FURTHEST, FURTHEST)),
                Some((was, _)) if was.tokens != row.tokens || was.change != row.change => Kind::Flash,
                Some(_) => return None,
            };
            Some((row.key, kind))
        });
        let is_gone = |was: &Row| was.change == Change::Inserted && new.rows.iter().all(|row| row.key != was.key);
        let leaving = placed(old, old_top).filter(|(was, _)| is_gone(was));
        let leaving = leaving.filter_map(|(_, y)| new_top.checked_add_signed(y)).filter(|&index| index < new.total);
        Self { rows: rows.collect(), leaving: leaving.collect(), turn: !self.turn }
    }

    /// A bar that shrinks away where each vanished row was.
    pub fn leaving(&self) -> Html {
        let turn = u8::from(self.turn);
        let bar = |index| html!(<div class="leaving" style={format!("--at:{index};animation-name:leave-{turn}")} />);
        self.leaving.iter().map(bar).collect()
    }
}

/// Each row, with its distance below the top of the screen.
fn placed(window: &Rows, top: u32) -> impl Iterator<Item = (&Row, i32)> {
    window.rows.iter().zip(window.start as i32 - top as i32..)
}

/// The motion of a row that was not near the screen before.
fn arrival(row: &Row) -> Option<Kind> {
    match row.change {
        Change::Same => None,
        Change::Inserted => Some(Kind::Grow),
        Change::Removed => Some(Kind::Collapse),
        Change::Moved => Some(Kind::Slide((-row.moved_by).clamp(-FURTHEST, FURTHEST))),
        Change::Rewritten => Some(Kind::Flash),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window(rows: &[(u32, Change)]) -> Rows {
        let mut window = Rows::default();
        window.total = rows.len() as u32;
        for &(key, change) in rows {
            let mut row = Row::default();
            (row.key, row.change) = (RowKey(key), change);
            window.rows.push(row);
        }
        window
    }

    #[test]
    fn an_insertion_grows_and_pushes_the_later_rows_down() {
        let before = window(&[(1, Change::Same), (2, Change::Same)]);
        let after = window(&[(1, Change::Same), (9, Change::Inserted), (2, Change::Same)]);
        let forward = Motions::default().between((&before, 0), (&after, 0), 9);
        assert_eq!(forward.rows, [(RowKey(9), Kind::Grow), (RowKey(2), Kind::Slide(-1))]);

        let back = forward.between((&after, 0), (&before, 0), 9);
        assert_eq!((back.rows, back.leaving), (vec![(RowKey(2), Kind::Slide(1))], vec![1]));
        assert_ne!(back.turn, forward.turn);
    }

    #[test]
    fn a_row_that_scrolling_keeps_in_place_stands_still() {
        let before = window(&[(1, Change::Same), (2, Change::Same)]);
        let after = window(&[(1, Change::Same), (9, Change::Inserted), (2, Change::Same)]);
        assert_eq!(Motions::default().between((&before, 1), (&after, 2), 9).of(RowKey(2)), None);
    }
}
