//! The sections, parts and running text of an explanation. They are drawn without knowing any pass.

mod bits;
mod plot;
mod queue;

use mirx_core::explore::{Inline, Part, RowRef, Section};
use yew::prelude::*;

use super::severity_icon;
use crate::browser::manual_url;
use crate::state;

pub fn section(section: &Section) -> Html {
    html! {
        <section>
            if let Some(pass) = &section.pass { <p class="speaker"><code>{pass}</code></p> }
            <h3>{text(&section.headline)}</h3>
            {for section.parts.iter().map(part)}
        </section>
    }
}

pub fn part(part: &Part) -> Html {
    let items = |items: &[Vec<Inline>]| -> Html { items.iter().map(|item| html!(<li>{text(item)}</li>)).collect() };
    match part {
        Part::Paragraph(words) => html!(<p>{text(words)}</p>),
        Part::Callout(severity, words) => {
            html!(<p class="callout">{severity_icon(*severity)}<span>{text(words)}</span></p>)
        }
        Part::List { title, items: all } => html!(<><h4>{title}</h4><ul>{items(all)}</ul></>),
        Part::Story { title, events } => html!(<><h4>{title}</h4><ol class="story">{items(events)}</ol></>),
        Part::Path { title, blocks } => html!(<><h4>{title}</h4>{path(blocks)}</>),
        Part::Queue(entries) => queue::queue(entries),
        Part::Bits(immediate) => bits::bits(immediate),
        Part::Plot(series) => plot::plot(series),
        _ => Html::default(),
    }
}

pub fn text(text: &[Inline]) -> Html {
    let inline = |inline: &Inline| match inline {
        Inline::Words(words) => html!(words),
        Inline::Code(words) => code(words),
        Inline::Row(row) => row_link(row, "row-link", html!(<><code>{&row.label}</code>{place(row)}</>)),
        Inline::Manual { words, page } => html!(<a href={manual_url(page)} target="_blank">{words}</a>),
        _ => Html::default(),
    };
    text.iter().map(inline).collect()
}

/// A message of the engine, whose backticks set off code.
pub fn message(message: &str) -> Html {
    let pieces = message.split('`').zip([false, true].into_iter().cycle());
    pieces.map(|(piece, is_code)| if is_code { code(piece) } else { html!(piece) }).collect()
}

/// With its tuples as the diff has them.
pub fn code(code: &str) -> Html {
    html!(<code>{state::get().spell(code)}</code>)
}

/// "1 file", or "2 files".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A row's line in the text, and in the source code.
pub fn place(row: &RowRef) -> Html {
    html! {
        <>
            if let Some(line) = row.line { <small>{format!(" line\u{a0}{line}")}</small> }
            {source_line(row)}
        </>
    }
}

pub fn source_line(row: &RowRef) -> Html {
    html! { if let Some(source) = &row.source { <small title={source.in_full()}>{format!(" ({source})")}</small> } }
}

/// A button that selects a row.
fn row_link(row: &RowRef, class: &'static str, content: Html) -> Html {
    let key = row.key;
    let title =
        row.line.map_or_else(|| format!("Select {}", row.label), |line| format!("Select {}, line {line}", row.label));
    html! { <button {class} {title} onclick={move |_| state::select(key)}>{content}</button> }
}

fn path(blocks: &[RowRef]) -> Html {
    let steps = blocks.iter().enumerate().map(|(at, block)| {
        let is_again = blocks[..at].iter().any(|earlier| earlier.key == block.key);
        let content = html!(<><code>{&block.label}</code> if is_again { <small>{" again"}</small> }</>);
        html! { <li>{row_link(block, "row-link", content)}</li> }
    });
    html! { <ol class="path">{for steps}</ol> }
}
