//! One row of the diff. Its sign says what its colour says.

use std::rc::Rc;

use mirx_core::explore::{Change, Expansion, Row, RowKey, RowKind, Rows, Severity, SourceLine};
use mirx_web::queries::Describe;
use wasm_bindgen_futures::spawn_local;
use web_sys::Element;
use yew::prelude::*;

use super::motion::Motion;
use super::spelling::Spelling;
use super::viewport::Shown;
use crate::state::engine;
use crate::widgets::{Icon, icon, severity_icon};

/// Rows under more uses than this are indented no further.
const DEEPEST: u32 = 8;

/// One of the rows that are shown.
pub struct Listed {
    pub shown: Rc<Shown>,
    pub at: usize,
}

impl Listed {
    /// The row, its index in the frame, and how many rows that has.
    fn get(&self) -> (&Row, u32, u32) {
        let Rows { rows, start, total, .. } = &self.shown.rows;
        (&rows[self.at], start + self.at as u32, *total)
    }

    /// Its line in the text. What a macro gave has the line of the use, which only the use shows.
    fn line(&self) -> Option<u32> {
        let (row, ..) = self.get();
        let line = if row.is_input { row.line } else { row.other_line };
        if row.depth == 0 { line } else { None }
    }

    /// Its line of source code, unless the row above has that too.
    fn source(&self) -> Option<&SourceLine> {
        let rows = &self.shown.rows.rows;
        let source = rows[self.at].source.as_ref()?;
        let above = rows[..self.at].iter().rfind(|row| row.kind != RowKind::Debug).and_then(|row| row.source.as_ref());
        above.is_none_or(|above| above.line != source.line || above.file != source.file).then_some(source)
    }
}

impl PartialEq for Listed {
    fn eq(&self, other: &Self) -> bool {
        (Rc::ptr_eq(&self.shown, &other.shown) && self.at == other.at)
            || (self.get() == other.get() && self.source() == other.source())
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub row: Listed,
    pub is_selected: bool,
    /// Whether it is a debug value of the variable that is picked.
    pub is_marked: bool,
    /// Set if an arrow of the selection ends here, to what passes along it.
    pub relation: Option<AttrValue>,
    /// The worst diagnostic or finding at it.
    pub severity: Option<Severity>,
    pub motion: Option<Motion>,
    pub spelling: Spelling,
}

pub fn element_id(key: RowKey) -> String {
    format!("row-{}", key.0)
}

pub fn key_of(element: &Element) -> Option<RowKey> {
    element.id().strip_prefix("row-")?.parse().ok().map(RowKey)
}

#[component]
pub fn RowView(props: &Props) -> Html {
    let (row, index, total) = props.row.get();
    let kind = match row.kind {
        RowKind::Debug => "debug",
        RowKind::Label => "label",
        RowKind::Detail => "detail",
        RowKind::Fold => "fold",
        RowKind::Use => "use",
        _ => "instruction",
    };
    let class = classes!(
        "row",
        kind,
        props.relation.is_some().then_some("related"),
        row.anchor.map(|_| "anchored"),
        props.is_marked.then_some("marked")
    );
    // A row with a problem shows that in place of its line number.
    let line = if props.severity.is_none() { props.row.line() } else { None };
    let relation = props.relation.clone().filter(|label| !label.is_empty());
    let spelling = &props.spelling;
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
            {props.severity.map(severity_icon)}
            {sign(row)}
            if row.depth > 0 { <span class="guides" style={format!("--depth:{}", row.depth.min(DEEPEST))} /> }
            {row.expansion.map(disclosure)}
            <code style={format!("--indent:{}", row.indent)} onmouseenter={describe_on_hover(row.key)}>{spelling.code(row)}</code>
            {row.expansion.map(contents)}
            {earlier_text(row, spelling)}
            if row.wait.is_some() || row.remark.is_some() || relation.is_some() {
                <span class="notes">
                    if let Some(wait) = &row.wait { <b class="wait">{" "}{spelling.note(wait)}</b> }
                    if let Some(remark) = &row.remark { <i>{" "}{spelling.note(remark)}</i> }
                    if let Some(label) = relation { <span class="relation" aria-hidden="true" data-label={spelling.spell(&label)} /> }
                </span>
            }
            if let Some(source) = props.row.source() {
                <span class="source" title={source.in_full()} data-source={source.to_string()} />
            }
        </div>
    }
}

fn disclosure(expansion: Expansion) -> Html {
    let (label, shape) = if expansion.is_open { ("open", Icon::Down) } else { ("closed", Icon::Next) };
    html! { <span class="twisty" role="img" aria-label={label}>{icon(shape)}</span> }
}

/// What a use gave. One that is closed must not hide that it has something of note.
fn contents(expansion: Expansion) -> Html {
    let hidden = match (expansion.is_open, expansion.has_finding, expansion.has_change) {
        (false, true, _) => Some("has a finding"),
        (false, _, true) => Some("has a change"),
        _ => None,
    };
    html! { <small class="contents">{" "}{expansion.to_string()}if let Some(words) = hidden { {" "}<mark>{words}</mark> }</small> }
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
        Change::Same if row.is_renamed => ("≈".to_owned(), "only its registers are renamed".to_owned()),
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

/// The words that the row has lost. Its tooltip has the whole of the earlier text.
fn earlier_text(row: &Row, spelling: &Spelling) -> Html {
    let lost = row.was.iter().filter(|token| token.changed).map(|token| token.text.trim_matches([' ', ',']));
    let lost = lost.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ");
    if lost.is_empty() || row.change == Change::Removed {
        return Html::default();
    }
    let title: String = row.was.iter().map(|token| &*token.text).collect();
    html! { <span class="was" {title}>{" was "}<del>{spelling.spell(&lost)}</del></span> }
}
