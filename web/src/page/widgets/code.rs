//! Highlighted code, and counts of its changes.

use mirx_core::explore::{Counts, Token, TokenKind};
use yew::prelude::*;

type Colour = fn(&Token) -> Option<&'static str>;

pub fn tokens(tokens: &[Token]) -> Html {
    runs(tokens, colour)
}

/// Only what has changed stands out.
pub fn plain_tokens(tokens: &[Token]) -> Html {
    runs(tokens, |_| None)
}

/// Neighbours that look alike share an element, since the browser's work grows with the number of those.
fn runs(mut tokens: &[Token], colour: Colour) -> Html {
    let mut runs = Vec::new();
    while let [first, rest @ ..] = tokens {
        let run;
        (run, tokens) = tokens.split_at(1 + rest.iter().take_while(|next| joins(first, next, colour)).count());
        let text: String = run.iter().map(|token| &*token.text).collect();
        let class = classes!(colour(first), first.changed.then_some("changed"));
        runs.push(if class.is_empty() { html!(text) } else { html!(<span {class}>{text}</span>) });
    }
    runs.into_iter().collect()
}

fn joins(first: &Token, next: &Token, colour: Colour) -> bool {
    let is_gap = next.text == " " && first.aside.is_none() && next.aside.is_none();
    first.changed == next.changed && (is_gap || colour(first) == colour(next))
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
