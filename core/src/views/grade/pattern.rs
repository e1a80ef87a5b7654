//! How a goal names an instruction: by some of its words.

use super::statement::Statement;
use crate::syntax::asm::signed_integer;

pub struct Pattern(Vec<String>);

/// In lower case, with no commas, and with numbers in decimal.
pub fn words(text: &str) -> Vec<String> {
    let word = |word: &str| signed_integer(word).map_or_else(|| word.to_ascii_lowercase(), |number| number.to_string());
    text.split([' ', ',']).filter(|word| !word.is_empty()).map(word).collect()
}

impl Pattern {
    /// `None` if it has no words.
    pub fn new(text: &str) -> Option<Self> {
        Some(words(text)).filter(|words| !words.is_empty()).map(Self)
    }

    /// The counts of a wait may come in any order. Other words must follow one another.
    pub fn matches(&self, statement: &Statement) -> bool {
        let words = &statement.words;
        if statement.is_wait {
            return self.0.iter().all(|wanted| words.iter().any(|word| fits(wanted, word)));
        }
        words.windows(self.0.len()).any(|run| self.0.iter().zip(run).all(|(wanted, word)| fits(wanted, word)))
    }
}

/// Any part of a mnemonic names it. An operand is named whole, so that `v1` is not `v10`, or up to its colon.
fn fits(wanted: &str, word: &str) -> bool {
    let is_name = |text: &str| text.starts_with(|first: char| first.is_ascii_alphabetic());
    if is_name(word) && word.contains('_') {
        return is_name(wanted) && word.contains(wanted);
    }
    word.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}
