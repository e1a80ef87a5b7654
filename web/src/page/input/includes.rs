//! What assembly needs besides its text: the files that it includes, and its symbols.

use mirx_core::explore::{Form, Missing, Severity};
use mirx_web::queries::Aim;
use yew::prelude::*;

use super::files::choose_includes;
use super::symbols::{self, Symbol};
use crate::state::lessons::LESSON;
use crate::state::{self, State, Which, use_page};
use crate::widgets::document::counted;
use crate::widgets::editor::Editor;
use crate::widgets::{Icon, icon, icon_button, severity_icon};

/// One line that counts them, which opens by itself when something is missing.
#[component]
pub fn FilesAndSymbols() -> Html {
    let page = use_page();
    let (report, files) = (page.report(), &page.document.source.includes);
    let is_open = use_state_eq(|| false);
    let setter = is_open.setter();
    use_effect_with(page.opened, move |_| setter.set(false));
    let setter = is_open.setter();
    use_effect_with((page.run.opened, report.missing.clone()), move |(_, missing)| {
        if !missing.is_empty() {
            setter.set(true);
        }
    });
    let symbols = symbols::listed(&page);
    let may_need_any = report.form == Form::Assembly && !page.flag(LESSON);
    if !may_need_any && report.missing.is_empty() && files.is_empty() && symbols.is_empty() {
        return Html::default();
    }

    let missing_files = report.missing.iter().filter_map(|missing| match missing {
        Missing::File(name) if files.iter().all(|file| file.name != *name) => Some(name),
        _ => None,
    });
    let given = symbols.values().filter(|value| !value.is_empty()).count();
    let counts = [(files.len(), "file"), (given, "symbol")].into_iter().filter(|&(count, _)| count > 0);
    let counts = counts.map(|(count, noun)| counted(count, noun));
    let symbols = symbols.into_iter().map(|(name, value)| {
        let is_missing = report.missing.contains(&Missing::Symbol(name.clone()));
        html! { <Symbol key={name.clone()} name={name.clone()} {value} {is_missing} /> }
    });
    let toggle = {
        let is_open = is_open.clone();
        move |_| is_open.set(!*is_open)
    };
    html! {
        <section class="needs" aria-label="Includes and symbols">
            <button class="disclosure" aria-expanded={is_open.to_string()} onclick={toggle}>
                {icon(if *is_open { Icon::Down } else { Icon::Next })}
                {"Includes and symbols"}
                <small>{counts.collect::<Vec<_>>().join(", ")}</small>
                if !report.missing.is_empty() { <mark>{format!("{} missing", report.missing.len())}</mark> }
            </button>
            if *is_open {
                <div class="needs-body">
                    <ul>{for missing_files.map(|name| missing_file(name))}</ul>
                    <ul>{for symbols}</ul>
                    <ul>{for files.iter().map(|file| given_file(&page, &file.name))}</ul>
                    <div class="additions">
                        <button onclick={|_| choose_includes(None)}>{"Add files…"}</button>
                        {symbols::new_symbol()}
                    </div>
                </div>
            }
        </section>
    }
}

/// Asks for the file that is to have this name.
fn chooser(name: &str, verb: &str, class: &'static str) -> Html {
    let (label, name) = (format!("{verb} {name}"), name.to_owned());
    html! { <button {class} aria-label={label} onclick={move |_| choose_includes(Some(name.clone()))}>{verb}{"…"}</button> }
}

fn missing_file(name: &str) -> Html {
    html! {
        <li>{severity_icon(Severity::Error)}<span><code>{name}</code>{" is missing"}</span>{chooser(name, "Choose", "")}</li>
    }
}

fn given_file(state: &State, name: &str) -> Html {
    let which = Which::Included(name.to_owned());
    let is_shown = state.line_in(&which).is_some();
    let read = move |_| state::go_to_line(which.clone(), 0);
    let remove = {
        let name = name.to_owned();
        move |_| {
            state::replace_source(Aim::FirstChange, |document| {
                document.source.includes.retain(|file| file.name != name);
            });
            state::toast(format!("Removed {name}. Undo brings it back."));
        }
    };
    html! {
        <li key={name}>
            <span><button class="link" aria-current={is_shown.to_string()} onclick={read}><code>{name}</code></button></span>
            {chooser(name, "Replace", "quiet")}
            <button class="quiet" aria-label={format!("Remove {name}")} title="Remove" onclick={remove}>
                {icon(Icon::Close)}
            </button>
        </li>
    }
}

/// The included file that the user has gone to, under the text.
pub fn included_text(page: &State) -> Html {
    let mut files = page.document.source.includes.iter();
    let shown = files.find_map(|file| Some((file, page.line_in(&Which::Included(file.name.clone()))?)));
    let Some((file, (line, request))) = shown else { return Html::default() };
    let close = Callback::from(|_| state::update(|state| state.visit.wanted = None));
    html! {
        <>
            <div class="pane-head">
                <h2>{"Included"}</h2>
                <small><code>{&file.name}</code>{", read-only"}</small>
                {icon_button("Close the included file", Icon::Close, close)}
            </div>
            <Editor
                label="Included file"
                text={file.text.clone()}
                document={request}
                marked={(line > 0).then_some(line)}
                go_to_line={Some((line, request))}
            />
        </>
    }
}
