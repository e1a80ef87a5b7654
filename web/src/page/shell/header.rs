//! The bar at the top: what to open, for which GPU and function, and what to do with the result.

use gloo::utils::document_element;
use mirx_web::Source;
use mirx_web::queries::Document;
use web_sys::{HtmlElement, HtmlInputElement};
use yew::prelude::*;

use super::open_menu::{DraftList, ExampleList};
use super::pickers::{FunctionPicker, GpuPicker};
use super::presenting::present_button;
use super::registry::TOOLS;
use crate::browser::{embedding, matches_media, recall, remember, set_theme};
use crate::input;
use crate::lessons::LessonList;
use crate::repro::ExportList;
use crate::state::{self, address, use_page};
use crate::widgets::{Icon, Menu, icon, icon_button, menu_item};

#[component]
pub fn Header() -> Html {
    let file_picker = use_node_ref();
    let pick_file = Callback::from({
        let file_picker = file_picker.clone();
        move |_| file_picker.cast::<HtmlElement>().iter().for_each(HtmlElement::click)
    });
    let open_picked = |event: Event| {
        let picker: HtmlInputElement = event.target_unchecked_into();
        input::open_files(picker.files());
        // Otherwise picking the same file again would be no change.
        picker.set_value("");
    };
    let start_empty = Callback::from(|_| address::open_own(Document::new(Source::default())));

    html! {
        <header class="top-bar">
            <h1><img src="icon.svg" alt="" />{"mirx"}</h1>
            <Menu label="Examples"><ExampleList /></Menu>
            <Menu label="Lessons"><LessonList /></Menu>
            <Menu label="Open">
                {menu_item("Empty text", "Paste MIR, a dump, assembly or LLVM IR", start_empty)}
                {menu_item("A file…", "Or drop it on the page, with what it includes. Two sources are compared", pick_file)}
                <DraftList />
            </Menu>
            <input ref={file_picker} type="file" multiple=true hidden=true onchange={open_picked} />
            <Menu label="Tools"><ToolList /></Menu>
            <Menu label="Export"><ExportList /></Menu>
            <div class="pickers"><GpuPicker /><FunctionPicker /></div>
            {icon_button("Light or dark", Icon::Theme, Callback::from(|_| switch_theme()))}
            {present_button()}
            <button class="primary" onclick={|_| address::share()} title="Copy a link to this very view">
                {icon(Icon::Link)}{"Share"}
            </button>
        </header>
    }
}

#[component]
fn ToolList() -> Html {
    let page = use_page();
    let tools = TOOLS.iter().filter(|tool| (tool.applies)(&page));
    tools.map(|tool| menu_item(tool.title, tool.detail, Callback::from(|_| (tool.run)(&state::get())))).collect()
}

const THEME_KEY: &str = "mirx-theme";

/// Applies the theme that was picked on an earlier visit. An embedded page follows its host instead.
pub fn restore_theme() {
    if embedding().is_none()
        && let Some(theme) = recall(THEME_KEY)
    {
        set_theme(&theme);
    }
}

/// Switches between light and dark. Until it is used, the system's setting applies.
fn switch_theme() {
    let system_is_dark = matches_media("(prefers-color-scheme: dark)");
    let is_dark = document_element().get_attribute("data-theme").map_or(system_is_dark, |theme| theme == "dark");
    let theme = if is_dark { "light" } else { "dark" };
    set_theme(theme);
    // Without storage the choice lasts until the next reload, which needs no message.
    remember(THEME_KEY, Some(theme));
}
