//! One row of the diff. Its sign says what its colour says.

use mirx_core::explore::{Change, Row, RowKey, RowKind, Severity, Token, TokenKind};
use mirx_web::queries::Describe;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;
use yew::prelude::*;

use super::motion::Motion;
use crate::shell::severity_icon;
use crate::state::engine;

/// A row, with its place among all rows of the frame.
#[derive(PartialEq)]
pub struct Listed {
    pub row: Row,
    pub index: u32,
    pub total: u32,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub row: Listed,
    pub is_selected: bool,
    /// Set if an arrow of the selection ends here, to what passes along it.
    pub relation: Option<AttrValue>,
    /// The worst diagnostic or finding at it.
    pub severity: Option<Severity>,
    pub motion: Option<Motion>,
}

pub fn element_id(key: RowKey) -> String {
    format!("row-{}", key.0)
}

pub fn key_of(element: &Element) -> Option<RowKey> {
    element.id().strip_prefix("row-")?.parse().ok().map(RowKey)
}

#[component]
pub fn RowView(props: &Props) -> Html {
    let Listed { row, index, total } = &props.row;
    let kind = match row.kind {
        RowKind::Debug => "debug",
        RowKind::Label => "label",
        RowKind::Detail => "detail",
        RowKind::Fold => "fold",
        _ => "instruction",
    };
    let class = classes!("row", kind, props.relation.is_some().then_some("related"), row.anchor.map(|_| "anchored"));
    let line = if row.is_input { row.line } else { row.other_line };
    let relation = props.relation.clone().filter(|label| !label.is_empty());
    html! {
        <div
            id={element_id(row.key)}
            {class}
            role="option"
            aria-selected={props.is_selected.to_string()}
            aria-posinset={(index + 1).to_string()}
            aria-setsize={total.to_string()}
            data-change={row.change.name()}
            style={props.motion.map(Motion::style)}
        >
            <span class="line" aria-hidden="true" data-line={line.map(|line| line.to_string())} />
            <span class="flag">{props.severity.map(severity_icon)}</span>
            {sign(row)}
            <code style={format!("--indent:{}", row.indent)} onmouseenter={describe_on_hover(row.key)}>{for row.tokens.iter().map(token)}</code>
            <span class="notes">
                if let Some(wait) = &row.wait { <b class="wait">{" "}{wait}</b> }
                {earlier_text(row)}
                if let Some(remark) = &row.remark { <i>{" "}{remark}</i> }
                if let Some(label) = relation { <span class="relation" aria-hidden="true" data-label={label} /> }
            </span>
        </div>
    }
}

/// The tooltip is asked for only once it is wanted. It is there before the browser shows it.
fn describe_on_hover(key: RowKey) -> impl Fn(MouseEvent) {
    move |event| {
        let code: Element = event.target_unchecked_into();
        spawn_local(async move {
            if let Some(facts) = engine::ask(Describe(key)).await {
                let _ = code.set_attribute("title", &facts.unwrap_or_default());
            }
        });
    }
}

/// Drawn by the style sheet, so that copying rows copies only code.
fn sign(row: &Row) -> Html {
    let distance = row.moved_by.unsigned_abs();
    let (sign, words) = match row.change {
        Change::Same if row.noted => ("◇".to_owned(), "unchanged, but a pass decided something here".to_owned()),
        Change::Same if row.flags_changed => ("·".to_owned(), "only liveness flags changed".to_owned()),
        Change::Same => return html!(<span class="sign" />),
        Change::Moved if row.moved_by < 0 => (format!("↑{distance}"), format!("moved up by {distance}")),
        Change::Moved if row.moved_by > 0 => (format!("↓{distance}"), format!("moved down by {distance}")),
        Change::Moved => ("↕".to_owned(), "moved".to_owned()),
        Change::Inserted => ("+".to_owned(), "inserted".to_owned()),
        Change::Removed => ("−".to_owned(), "removed".to_owned()),
        Change::Rewritten => ("~".to_owned(), "rewritten".to_owned()),
    };
    let title = row.pass.as_ref().map_or_else(|| words.clone(), |pass| format!("{words} ({pass})"));
    html! { <span class="sign" role="img" aria-label={words} {title} data-sign={sign} /> }
}

pub fn token(token: &Token) -> Html {
    let kind = match token.kind {
        TokenKind::Opcode => Some("t-opcode"),
        TokenKind::Register => Some("t-register"),
        TokenKind::Number => Some("t-number"),
        TokenKind::Keyword => Some("t-keyword"),
        TokenKind::Block => Some("t-block"),
        TokenKind::Symbol => Some("t-symbol"),
        TokenKind::Comment => Some("t-comment"),
        _ => None,
    };
    let class = classes!(if token.aside.is_some() { Some("aside") } else { kind }, token.changed.then_some("changed"));
    if class.is_empty() { html!(&token.text) } else { html!(<span {class}>{&token.text}</span>) }
}

/// The words that the row has lost. Its tooltip has the whole of the earlier text.
fn earlier_text(row: &Row) -> Html {
    let lost = row.was.iter().filter(|token| token.changed).map(|token| token.text.trim_matches([' ', ',']));
    let lost = lost.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ");
    if lost.is_empty() || row.change == Change::Removed {
        return Html::default();
    }
    let title: String = row.was.iter().map(|token| &*token.text).collect();
    html! { <span class="was" {title}>{" was "}<del>{lost}</del></span> }
}
