//! Highlighted code, and counts of its changes.

use std::borrow::Cow;
use std::ops::Range;

use mirx_core::explore::{Counts, Pattern, Renumbered, Token, TokenKind, short_tuples};
use yew::prelude::*;

use crate::state;

/// What to mark in a row of code, besides what has changed.
#[derive(Clone, Copy, Default)]
pub struct Marks<'a> {
    pub pattern: Option<&'a Pattern>,
    /// Each of these registers carries the text's own name for it, which the style sheet draws.
    pub renumbered: &'a [Renumbered],
    /// Leaves out the colours.
    pub is_plain: bool,
}

impl Marks<'_> {
    fn written(&self, token: &Token) -> Option<&str> {
        let register = token.text.split('.').next();
        self.renumbered.iter().find(|it| Some(&*it.shown) == register).map(|it| &*it.written)
    }

    fn colour(&self, token: &Token) -> Option<&'static str> {
        if self.is_plain { None } else { colour(token) }
    }

    fn joins(&self, first: &Token, next: &Token) -> bool {
        let is_gap = next.text == " " && first.aside.is_none() && next.aside.is_none();
        let is_tagged = self.written(first).or(self.written(next)).is_some();
        first.changed == next.changed && !is_tagged && (is_gap || self.colour(first) == self.colour(next))
    }
}

/// With their tuples as the diff has them.
pub fn tokens(tokens: &[Token]) -> Html {
    marked_tokens(&spelled(tokens, state::get().has_short_tuples()), Marks::default())
}

pub fn spelled(tokens: &[Token], has_short_tuples: bool) -> Cow<'_, [Token]> {
    let mut tokens = Cow::Borrowed(tokens);
    if has_short_tuples {
        tokens.to_mut().iter_mut().for_each(|token| token.text = short_tuples(&token.text));
    }
    tokens
}

/// Neighbours that look alike share an element, since the browser's work grows with the number of those.
pub fn marked_tokens(mut tokens: &[Token], marks: Marks) -> Html {
    let line: String = tokens.iter().map(|token| &*token.text).collect();
    let matches = marks.pattern.map(|pattern| pattern.find(&line)).unwrap_or_default();
    let (mut runs, mut start) = (Vec::new(), 0);
    while let [first, rest @ ..] = tokens {
        let run;
        (run, tokens) = tokens.split_at(1 + rest.iter().take_while(|next| marks.joins(first, next)).count());
        let end = start + run.iter().map(|token| token.text.len()).sum::<usize>();
        let text = with_matches(&line, start..end, &matches);
        let written = marks.written(first);
        let is_found = marks.pattern.zip(written).is_some_and(|(pattern, written)| pattern.is_in(written));
        let class = classes!(marks.colour(first), first.changed.then_some("changed"), is_found.then_some("found"));
        let written = written.map(str::to_owned);
        runs.push(if class.is_empty() { text } else { html!(<span {class} data-written={written}>{text}</span>) });
        start = end;
    }
    runs.into_iter().collect()
}

pub fn marked_text(text: &str, pattern: Option<&Pattern>) -> Html {
    with_matches(text, 0..text.len(), &pattern.map(|pattern| pattern.find(text)).unwrap_or_default())
}

/// A part of a text, with a mark on what it has of each match.
fn with_matches(text: &str, Range { mut start, end }: Range<usize>, matches: &[Range<usize>]) -> Html {
    let mut parts = Vec::new();
    for found in &matches[matches.partition_point(|found| found.end <= start)..] {
        if found.start >= end {
            break;
        }
        let marked = found.start.max(start)..found.end.min(end);
        parts.push(html!(<>{&text[start..marked.start]}<mark class="match">{&text[marked.clone()]}</mark></>));
        start = marked.end;
    }
    let rest = html!(&text[start..end]);
    if parts.is_empty() { rest } else { parts.into_iter().chain([rest]).collect() }
}

fn colour(token: &Token) -> Option<&'static str> {
    match token.kind {
        _ if token.aside.is_some() => Some("t-aside"),
        TokenKind::Opcode => Some("t-opcode"),
        TokenKind::Register => Some("t-register"),
        TokenKind::Number => Some("t-number"),
        TokenKind::Keyword => Some("t-keyword"),
        TokenKind::Block => Some("t-block"),
        TokenKind::Symbol => Some("t-symbol"),
        TokenKind::Comment => Some("t-comment"),
        _ => None,
    }
}

pub fn count_badges(counts: Counts) -> Html {
    let all = [
        ("inserted", '+', counts.inserted),
        ("removed", '−', counts.removed),
        ("moved", '↕', counts.moved),
        ("rewritten", '~', counts.rewritten),
    ];
    let badges = all.into_iter().filter(|&(.., count)| count > 0).map(|(change, sign, count)| {
        html! { <b class={change} title={format!("{count} {change}")}>{format!("{sign}{count}")}</b> }
    });
    badges.collect()
}
