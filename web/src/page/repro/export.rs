//! The Export menu, and the view that shows what it makes.

use js_sys::encode_uri_component;
use mirx_core::explore::{Form, Severity};
use mirx_web::queries::{Export, Exported, Format};
use web_sys::Element;
use yew::prelude::*;

use crate::browser::address_before;
use crate::state::{self, State, use_page, use_query};
use crate::widgets::editor::Editor;
use crate::widgets::{menu_item, severity_icon};

const KEY: &str = "export";

struct Entry {
    /// Its name in permalinks, so it must not change.
    id: &'static str,
    format: Format,
    title: &'static str,
    detail: &'static str,
    /// What the toast calls it.
    noun: &'static str,
    applies: fn(Form) -> bool,
}

const ENTRIES: &[Entry] = &[
    Entry {
        id: "lit",
        format: Format::LitTest,
        title: "Lit test",
        detail: "With a RUN line and generated CHECK lines, for llvm/test",
        noun: "the test",
        applies: |form| matches!(form, Form::Mir | Form::Dump),
    },
    Entry {
        id: "markdown",
        format: Format::Markdown,
        title: "Markdown for a bug report",
        detail: "The diff, the selected row's reason, the findings and the input",
        noun: "the report",
        applies: |_| true,
    },
    Entry {
        id: "output",
        format: Format::Output,
        title: "Output text",
        detail: "Every function after the passes",
        noun: "the output",
        applies: |form| !matches!(form, Form::Timeline | Form::Comparison),
    },
    Entry {
        id: "iframe",
        format: Format::Iframe,
        title: "Embed code",
        detail: "An iframe of this view, for slides and course pages",
        noun: "the embed code",
        applies: |_| true,
    },
];

fn chosen(state: &State) -> Option<&'static Entry> {
    ENTRIES.iter().find(|entry| state.view(KEY) == Some(entry.id) && (entry.applies)(state.report().form))
}

pub fn is_exporting(state: &State) -> bool {
    chosen(state).is_some()
}

#[component]
pub fn ExportList() -> Html {
    let form = use_page().report().form;
    let item = |entry: &'static Entry| {
        let show = Callback::from(|_| {
            state::set_view(KEY, Some(entry.id));
            state::set_view(state::VIEW, Some(KEY));
        });
        menu_item(entry.title, entry.detail, show)
    };
    ENTRIES.iter().filter(|entry| (entry.applies)(form)).map(item).collect()
}

#[component]
pub fn ExportView() -> Html {
    let page = use_page();
    let entry = chosen(&page);
    let mut document = page.document.clone();
    // A link should open on the diff, not on its own export.
    document.view.set(KEY, None);
    document.view.set(state::VIEW, None);
    (document.source, document.settings) = (page.run.source.clone(), page.run.settings.clone());
    let address = address_before(&['?', '#']);
    let query = entry.map(|entry| Export { format: entry.format, document, cursor: page.cursor, address });
    let (answer, Some(entry)) = (use_query(query), entry) else { return Html::default() };
    let notice = |severity, words: &String| html!(<p class="notice">{severity_icon(severity)}{words}</p>);
    let Exported { file_name, text, caveats } = match answer.as_deref() {
        None => return Html::default(),
        Some(Err(why)) => return notice(Severity::Error, why),
        Some(Ok(exported)) => exported,
    };
    let copy = {
        let text = text.clone();
        move |_| state::copy(String::from(&text.0), entry.noun)
    };
    // The address is made only on a click, since the text may be large.
    let download = {
        let text = text.clone();
        move |event: MouseEvent| {
            let address = format!("data:text/plain;charset=utf-8,{}", encode_uri_component(&String::from(&text.0)));
            let _ = event.target_unchecked_into::<Element>().set_attribute("href", &address);
        }
    };
    html! {
        <>
            <div class="export-head">
                <p><b>{entry.title}</b><small>{entry.detail}</small></p>
                <a href="#" download={file_name.clone()} onclick={download}>{"Download"}</a>
                <button onclick={copy}>{"Copy"}</button>
            </div>
            {for caveats.iter().map(|caveat| notice(Severity::Warning, caveat))}
            <Editor label="Export" text={text.clone()} document={page.run.opened} />
        </>
    }
}
