//! Puts a macro's arguments into one line of its body.

use std::fmt::Write;
use std::rc::Rc;

use super::arguments::Parameter;
use crate::syntax::asm::expression::split_name;

/// What the backslashes in a body stand for, in one use.
#[derive(Clone, Default)]
pub struct Substitution {
    pub parameters: Rc<[Parameter]>,
    /// One for each parameter.
    pub values: Vec<String>,
    /// `\@`: how many macros were used before. `.rept` has none.
    pub macros_used: Option<u64>,
    /// `\+`: how often this body was used before.
    pub own_count: u64,
    /// `.altmacro`: a parameter needs no backslash, and `&` ends its name.
    pub is_alternate: bool,
}

pub struct Substituted {
    pub text: String,
    /// Whether it has a `\@` or a `\+`.
    pub has_counter: bool,
}

impl Substitution {
    pub fn may_change(&self, line: &str) -> bool {
        (self.is_alternate && !self.parameters.is_empty()) || line.contains('\\')
    }

    fn value(&self, name: &str) -> Option<&str> {
        let index = self.parameters.iter().position(|parameter| parameter.name == name)?;
        Some(&self.values[index])
    }

    /// Stops early once the result is longer than `limit`.
    pub fn apply(&self, mut rest: &str, limit: usize) -> Substituted {
        let mut out = Substituted { text: String::with_capacity(rest.len() + 16), has_counter: false };
        while !rest.is_empty() && out.text.len() <= limit {
            rest = match rest.strip_prefix('\\') {
                Some(escaped) => self.escape(escaped, &mut out),
                None if self.is_alternate => self.bare_word(rest, &mut out.text),
                None => {
                    let (plain, after) = rest.split_at(rest.find('\\').unwrap_or(rest.len()));
                    out.text.push_str(plain);
                    after
                }
            };
        }
        out
    }

    /// Writes what a backslash and the start of `text` stand for, and returns the rest.
    fn escape<'t>(&self, text: &'t str, out: &mut Substituted) -> &'t str {
        let counter = match text.bytes().next() {
            Some(b'@') => self.macros_used,
            Some(b'+') => Some(self.own_count),
            _ => None,
        };
        if let Some(count) = counter {
            _ = write!(out.text, "{count}");
            out.has_counter = true;
            return &text[1..];
        }
        if let Some(rest) = text.strip_prefix("()") {
            return rest;
        }
        let (name, rest) = split_name(text);
        match self.value(name) {
            Some(value) => out.text.push_str(value),
            None => out.text.extend(["\\", name]),
        }
        if self.is_alternate { rest.strip_prefix('&').unwrap_or(rest) } else { rest }
    }

    fn bare_word<'t>(&self, text: &'t str, out: &mut String) -> &'t str {
        // All that is no part of a name is ASCII.
        let (word, rest) = text.split_at(split_name(text).0.len().max(1));
        let Some(value) = self.value(word) else {
            out.push_str(word);
            return rest;
        };
        out.push_str(value);
        rest.strip_prefix('&').unwrap_or(rest)
    }
}
