//! Finds the directives of a check file.

use super::options::is_word;
use super::pattern::Pattern;
use super::variables::Declarations;
use super::{Mistake, Options};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `CHECK:`, or `CHECK-COUNT-n:`.
    Times(u32),
    Next,
    Same,
    Empty,
    Label,
    Not,
    Dag,
}

#[derive(Clone, Debug)]
pub struct Directive {
    pub kind: Kind,
    pub pattern: Pattern,
}

/// A directive as it stands in its line.
pub struct Mention<'a> {
    /// What comes before it in the line.
    pub lead: &'a str,
    pub prefix: &'a str,
    /// Such as `GCN-NEXT`.
    pub name: &'a str,
    pub kind: Result<Kind, Mistake>,
    is_literal: bool,
    pub pattern: &'a str,
}

impl<'a> Mention<'a> {
    /// The first directive of a line, unless a comment directive comes before it.
    pub fn find(line: &'a str, prefixes: &[&'a str], comment_prefixes: &[&str]) -> Option<Self> {
        let mut rest = line;
        loop {
            rest = &rest[rest.find(is_word)?..];
            let longest = prefixes.iter().filter(|prefix| rest.starts_with(**prefix)).max_by_key(|prefix| prefix.len());
            if comment_prefixes
                .iter()
                .filter_map(|prefix| rest.strip_prefix(prefix))
                .any(|after| after.starts_with(':'))
            {
                return None;
            }
            if let Some(prefix) = longest
                && let Some((kind, after_name)) = suffix(&rest[prefix.len()..])
                && let Some((is_literal, pattern)) = modifiers(after_name).or(kind.is_err().then_some((false, "")))
            {
                let (lead, name) = (&line[..line.len() - rest.len()], &rest[..rest.len() - after_name.len()]);
                return Some(Self { lead, prefix, name, kind, is_literal, pattern });
            }
            rest = rest.trim_start_matches(is_word);
        }
    }

    pub fn parse(&self, line: usize, options: &Options, declared: &mut Declarations) -> Result<Directive, Mistake> {
        let kind = self.kind.clone()?;
        let source = self.pattern.split('\r').next().unwrap_or_default();
        let keeps_margins = options.strict_whitespace && options.match_full_lines;
        let source = if keeps_margins { source } else { source.trim_matches([' ', '\t']) };
        let pattern = match (kind, source) {
            (Kind::Empty, "") => Pattern::empty_line(),
            (Kind::Empty, _) => return Err(Mistake::PatternAfterEmpty),
            (_, "") => return Err(Mistake::NoPattern),
            _ if self.is_literal => Pattern::literal(source, options),
            _ => Pattern::parse(source, Some(line), options.match_full_lines && kind != Kind::Not, options, declared)?,
        };
        if kind == Kind::Label && pattern.has_variables() {
            return Err(Mistake::VariableInLabel);
        }
        Ok(Directive { kind, pattern })
    }
}

/// Reads `-NEXT` and its like. A mistake stands only where the text can hardly be anything but a directive.
fn suffix(text: &str) -> Option<(Result<Kind, Mistake>, &str)> {
    let Some(word) = text.strip_prefix(['-', '_']) else { return Some((Ok(Kind::Times(1)), text)) };
    let (word, rest) = word.split_at(word.find(|c| !is_word(c)).unwrap_or(word.len()));
    let kind = match word {
        "NEXT" => Ok(Kind::Next),
        "SAME" => Ok(Kind::Same),
        "EMPTY" => Ok(Kind::Empty),
        "LABEL" => Ok(Kind::Label),
        "NOT" => Ok(Kind::Not),
        "DAG" => Ok(Kind::Dag),
        _ if word.starts_with("COUNT-") => match word["COUNT-".len()..].parse::<i32>() {
            Ok(count @ 1..) if rest.starts_with([':', '{']) => Ok(Kind::Times(count.unsigned_abs())),
            _ => Err(Mistake::Count),
        },
        _ => {
            let other = word.strip_prefix("NOT-").or(word.strip_suffix("-NOT"))?;
            if !["DAG", "NEXT", "SAME", "EMPTY"].contains(&other) || !rest.starts_with(':') {
                return None;
            }
            Err(Mistake::CombinedNot)
        }
    };
    if text.starts_with('_') && kind.is_ok() {
        return modifiers(rest).map(|_| (Err(Mistake::Underscore), rest));
    }
    Some((kind, rest))
}

/// Reads `:` or `{LITERAL}:`.
fn modifiers(text: &str) -> Option<(bool, &str)> {
    if let Some(pattern) = text.strip_prefix(':') {
        return Some((false, pattern));
    }
    let (list, pattern) = text.strip_prefix('{')?.split_once("}:")?;
    list.split(',').all(|modifier| modifier.trim() == "LITERAL").then_some((true, pattern))
}
