//! `.if` in all its forms, `.elseif`, `.else` and `.endif`.

use crate::syntax::asm::expression::{Error, Symbols, expect_end, whole_value};
use crate::syntax::asm::line::{quoted_length, split_string, split_symbol};
use crate::syntax::asm::report::Site;

#[derive(Clone, Copy)]
pub enum Test {
    Value(fn(i64) -> bool),
    /// Each of these holds if its answer is the one given.
    IsBlank(bool),
    IsDefined(bool),
    SameText(bool),
    SameString(bool),
}

#[derive(Clone, Copy)]
pub enum Conditional {
    If(Test),
    ElseIf,
    Else,
    EndIf,
}

impl Conditional {
    /// `directive` is in lower case.
    pub fn named(directive: &str) -> Option<Self> {
        Some(Self::If(match directive {
            ".if" | ".ifne" => Test::Value(|value| value != 0),
            ".ifeq" => Test::Value(|value| value == 0),
            ".ifge" => Test::Value(|value| value >= 0),
            ".ifgt" => Test::Value(|value| value > 0),
            ".ifle" => Test::Value(|value| value <= 0),
            ".iflt" => Test::Value(|value| value < 0),
            ".ifb" => Test::IsBlank(true),
            ".ifnb" => Test::IsBlank(false),
            ".ifdef" => Test::IsDefined(true),
            ".ifndef" | ".ifnotdef" => Test::IsDefined(false),
            ".ifc" => Test::SameText(true),
            ".ifnc" => Test::SameText(false),
            ".ifeqs" => Test::SameString(true),
            ".ifnes" => Test::SameString(false),
            ".elseif" => return Some(Self::ElseIf),
            ".else" => return Some(Self::Else),
            ".endif" => return Some(Self::EndIf),
            _ => return None,
        }))
    }
}

impl Test {
    fn holds(self, operands: &str, symbols: &Symbols) -> Result<bool, Error> {
        Ok(match self {
            Self::Value(holds) => holds(whole_value(operands, symbols)?),
            Self::IsBlank(wanted) => operands.trim_ascii().is_empty() == wanted,
            Self::IsDefined(wanted) => {
                let (name, rest) = split_symbol(operands);
                if name.is_empty() {
                    return Err(Error::new(operands, "expected the name of a symbol"));
                }
                expect_end(rest)?;
                symbols.value(name).is_some_and(|value| symbols.first_undefined(value).is_none()) == wanted
            }
            Self::SameText(wanted) => {
                let (first, second) = split_at_comma(operands).ok_or_else(|| Error::new("", "expected `,`"))?;
                (first.trim_ascii() == second.trim_ascii()) == wanted
            }
            Self::SameString(wanted) => {
                let expected = || Error::new(operands, "expected two strings in quotes, with a comma between them");
                let (first, rest) = split_string(operands).ok_or_else(expected)?;
                let (second, rest) =
                    rest.trim_ascii_start().strip_prefix(',').and_then(split_string).ok_or_else(expected)?;
                expect_end(rest)?;
                (first == second) == wanted
            }
        })
    }
}

/// At the first comma that is not in quotes.
fn split_at_comma(text: &str) -> Option<(&str, &str)> {
    let mut at = 0;
    loop {
        at += text[at..].find([',', '"', '\''])?;
        if text[at..].starts_with(',') {
            return Some((&text[..at], &text[at + 1..]));
        }
        at += quoted_length(&text[at..]).or(text[at..].starts_with('\'').then_some(1))?;
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Reading,
    /// No arm has held yet.
    Seeking,
    /// An arm has been read, or the whole conditional is skipped.
    Done,
}

#[derive(Clone)]
struct Open {
    state: State,
    has_else: bool,
    site: Site,
}

/// The conditionals that are open, outermost first.
#[derive(Clone, Default)]
pub struct Conditions(Vec<Open>);

impl Conditions {
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn is_skipping(&self) -> bool {
        self.0.last().is_some_and(|open| open.state != State::Reading)
    }

    /// Closes all but the outermost `depth`, and returns where those were opened.
    pub fn close_to(&mut self, depth: usize) -> Vec<Site> {
        self.0.drain(depth.min(self.0.len())..).map(|open| open.site).collect()
    }

    /// After a test that cannot be made, no arm is read.
    pub fn follow(
        &mut self,
        directive: Conditional,
        operands: &str,
        site: &Site,
        symbols: &Symbols,
    ) -> Result<(), Error> {
        let test = match directive {
            Conditional::If(test) => {
                let state = if self.is_skipping() { State::Done } else { State::Seeking };
                self.0.push(Open { state, has_else: false, site: site.clone() });
                Some(test)
            }
            Conditional::ElseIf => Some(Test::Value(|value| value != 0)),
            Conditional::Else | Conditional::EndIf => None,
        };
        let Some(open) = self.0.last_mut() else { return Err(Error::new(operands, "no `.if` is open here")) };
        if matches!(directive, Conditional::EndIf) {
            self.0.pop();
            return expect_end(operands);
        }
        let was = std::mem::replace(&mut open.state, State::Done);
        if std::mem::replace(&mut open.has_else, test.is_none()) {
            return Err(Error::new(operands, "this `.if` has had its `.else` already"));
        }
        if was == State::Seeking {
            let holds = test.map_or(Ok(true), |test| test.holds(operands, symbols))?;
            open.state = if holds { State::Reading } else { State::Seeking };
        }
        if test.is_none() { expect_end(operands) } else { Ok(()) }
    }
}
