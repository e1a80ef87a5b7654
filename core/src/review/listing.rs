//! The code on one side of a change.

use crate::diff::Language;
use crate::lit::expected::{is_literal, language_of};
use crate::syntax::paste::Line;

#[derive(Default)]
pub struct Listing {
    pub lines: Vec<Expected>,
    pub standing: Standing,
    /// Those that its CHECK lines have.
    pub prefixes: Vec<String>,
}

/// One line of code, or the pattern for one.
pub struct Expected {
    /// Without its comment. It may be empty.
    pub code: String,
    /// Its line in the input.
    pub number: u32,
    /// Whether nothing can stand between it and the line before.
    pub follows: bool,
    /// For a `-NOT`.
    pub is_forbidden: bool,
}

/// How much of the code a listing shows.
#[derive(Default, PartialEq)]
pub enum Standing {
    /// This side has no line of it.
    #[default]
    Absent,
    /// All of one function.
    Function,
    /// All of a file of code, with these lines.
    File(Vec<String>),
    /// What a hunk happens to show.
    Excerpt,
    /// CHECK lines that leave some of the function open.
    Sketch,
    /// The code that a test gives to llc.
    Input,
}

impl Expected {
    pub fn as_line(&self) -> Line<'_> {
        Line { text: &self.code, number: self.number, shift: 0 }
    }

    fn is_spelled_out(&self) -> bool {
        !self.is_forbidden && is_literal(&self.code)
    }

    /// Whether control never runs on into the next line.
    fn leaves(&self) -> bool {
        const STARTS: [&str; 6] = ["s_endpgm", "s_setpc_b64", "s_set_pc_i64", "s_branch", "si_return", "si_tcreturn"];
        STARTS.iter().any(|start| self.code.get(..start.len()).is_some_and(|word| word.eq_ignore_ascii_case(start)))
    }
}

impl Listing {
    /// The lines that say something.
    pub fn filled(&self) -> impl DoubleEndedIterator<Item = &Expected> + Clone {
        self.lines.iter().filter(|line| !line.code.is_empty())
    }

    pub fn differs_from(&self, other: &Self) -> bool {
        self.first_difference(other).is_some() || other.first_difference(self).is_some()
    }

    /// The first of its lines that is not at the same place in `other`.
    pub fn first_difference(&self, other: &Self) -> Option<&Expected> {
        let mut others = other.filled();
        self.filled()
            .find(|line| others.next().is_none_or(|it| (&it.code, it.is_forbidden) != (&line.code, line.is_forbidden)))
    }

    pub fn language(&self) -> Option<Language> {
        self.filled().find_map(|line| language_of(&line.code))
    }

    pub fn is_spelled_out(&self) -> bool {
        self.lines.iter().all(Expected::is_spelled_out) && self.lines.iter().skip(1).all(|line| line.follows)
    }

    /// Whether its last instruction ends the program, returns or jumps.
    pub fn leaves(&self) -> bool {
        self.filled().rfind(|line| language_of(&line.code).is_some()).is_some_and(Expected::leaves)
    }

    /// The runs of instructions that are known to be executed one after the other, if no branch is taken.
    pub fn stretches(&self) -> Vec<Vec<Line<'_>>> {
        let mut stretches = vec![Vec::new()];
        for line in &self.lines {
            let lower = line.code.to_ascii_lowercase();
            let is_idle = matches!(&*lower, "" | "}")
                || lower.ends_with([':', '{'])
                || ["successors:", "liveins:", ".loc", ".cfi_", ".p2align"]
                    .iter()
                    .any(|start| lower.starts_with(start));
            let is_instruction =
                !is_idle && !line.leaves() && line.is_spelled_out() && language_of(&line.code).is_some();
            if !line.follows || !(is_idle || is_instruction) {
                stretches.push(Vec::new());
            }
            if is_instruction && let Some(last) = stretches.last_mut() {
                // A branch that is not taken only fills a wait state, and its target may not be there.
                let nop = if line.code.starts_with('s') { "s_nop 0" } else { "S_NOP 0" };
                last.push(Line {
                    text: if lower.starts_with("s_cbranch_") { nop } else { &line.code },
                    ..line.as_line()
                });
            }
        }
        stretches.retain(|stretch| stretch.len() > 1);
        stretches
    }
}
