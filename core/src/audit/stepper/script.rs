//! The moves that lead the waves from their start to where they are. Permalinks hold them as text, such as `s4f1s2b0`.

use std::fmt::{self, Display, Write};

use super::Workgroup;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// `s`, or `s4` for four: run the next instruction or, if it is stalled, finish what it waits for.
    Step,
    /// `f1`: finish the operation with this serial number.
    Finish(u32),
    /// `b0`: leave the block for this successor.
    Take(u32),
    /// `p5`: of the lanes that a mask is not known in, those with a bit here are on. It does nothing if none is asked for.
    Pick(u64),
    /// `w1`: the moves that follow are this wave's. The first `w1` starts the second wave.
    Switch(u32),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script(pub Vec<Move>);

impl Script {
    /// The wave is run from its start for each question, so its life is bounded.
    pub const MAX_MOVES: usize = 20_000;

    /// Plays as much of `text` as is possible, and returns that. The code may have been edited since it was written.
    pub fn play(text: &str, group: &mut Workgroup) -> Self {
        let words = text.match_indices(|c: char| !c.is_ascii_digit()).map_while(|(at, letter)| {
            let digits = text[at + letter.len()..].split(|c: char| !c.is_ascii_digit()).next()?;
            Some(match letter {
                "s" if digits.is_empty() => (Move::Step, 1),
                "s" => (Move::Step, digits.parse().ok()?),
                "f" => (Move::Finish(digits.parse().ok()?), 1),
                "b" => (Move::Take(digits.parse().ok()?), 1),
                "p" => (Move::Pick(digits.parse().ok()?), 1),
                "w" => (Move::Switch(digits.parse().ok()?), 1),
                _ => return None,
            })
        });
        let moves = words.flat_map(|(next, count)| std::iter::repeat_n(next, count)).take(Self::MAX_MOVES);
        Self(moves.take_while(|&next| group.play(next)).collect())
    }

    /// Without its last `count` moves. Picking a wave counts as one only if it starts that wave.
    pub fn back(&self, count: usize) -> Option<Self> {
        let joined = self.0.iter().position(|&made| made == Move::Switch(1));
        let last = self.0.iter().rposition(|made| !matches!(made, Move::Switch(_))).max(joined)?;
        Some(Self(self.0[..(last + 1).saturating_sub(count)].to_vec()))
    }

    /// The text of this script with more moves.
    pub fn then(&self, moves: impl IntoIterator<Item = Move>) -> String {
        Self(self.0.iter().copied().chain(moves).collect()).to_string()
    }
}

impl Display for Script {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for run in self.0.chunk_by(|a, b| (*a, *b) == (Move::Step, Move::Step)) {
            match run {
                [Move::Finish(serial)] => write!(out, "f{serial}")?,
                [Move::Take(way)] => write!(out, "b{way}")?,
                [Move::Pick(lanes)] => write!(out, "p{lanes}")?,
                [Move::Switch(number)] => write!(out, "w{number}")?,
                [_] => out.write_char('s')?,
                steps => write!(out, "s{}", steps.len())?,
            }
        }
        Ok(())
    }
}
