//! The bar at the top: what to open, for which GPU and function, and what to do with the result.

use gloo::utils::{document_element, window};
use mirx_core::explore::{Form, GpuInfo};
use mirx_web::Source;
use mirx_web::queries::{Aim, Document, Gpus};
use web_sys::{HtmlElement, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::memo::memo;
use super::open_menu::{DraftList, ExampleList};
use super::{Icon, Menu, icon, icon_button, menu_item};
use crate::input;
use crate::registry::{TOOLBAR, TOOLS};
use crate::state::{self, address, use_page, use_query};

#[component]
pub fn Header() -> Html {
    let page = use_page();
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
    let tools = TOOLS.iter().filter(|tool| (tool.applies)(&page));
    let tools = tools.map(|tool| menu_item(tool.title, tool.detail, Callback::from(|_| (tool.run)(&state::get()))));

    html! {
        <header class="top-bar">
            <h1><img src="icon.svg" alt="" />{"mirx"}</h1>
            <Menu label="Examples"><Suspense><ExampleList /></Suspense></Menu>
            {crate::lessons::menu()}
            <Menu label="Open">
                {menu_item("Empty text", "Paste MIR, a dump, assembly or LLVM IR", start_empty)}
                {menu_item("A file…", "Or drop it on the page. Two files are compared", pick_file)}
                <Suspense><DraftList /></Suspense>
            </Menu>
            <input ref={file_picker} type="file" multiple=true hidden=true onchange={open_picked} />
            <Menu label="Tools">{for tools}</Menu>
            {for TOOLBAR.iter().map(|render| render())}
            <div class="pickers"><GpuPicker /><FunctionPicker /></div>
            <ThemeSwitch />
            <button class="primary" onclick={|_| address::share()} title="Copy a link to this very view">
                {icon(Icon::Link)}{"Share"}
            </button>
        </header>
    }
}

/// Keeps a `select` on `value`. Once the user has picked, its options' `selected` attributes no longer do.
#[hook]
pub fn use_selected(value: String) -> NodeRef {
    let select = use_node_ref();
    let node = select.clone();
    use_effect(move || node.cast::<HtmlSelectElement>().iter().for_each(|select| select.set_value(&value)));
    select
}

pub fn picked(event: &Event) -> String {
    event.target_unchecked_into::<HtmlSelectElement>().value()
}

pub fn gpu_options(gpus: &[GpuInfo]) -> Html {
    let groups = gpus.chunk_by(|a, b| a.generation == b.generation).map(|group| {
        let options = group.iter().map(|gpu| html!(<option value={gpu.name.clone()}>{&gpu.name}</option>));
        html! { <optgroup label={group[0].generation.clone()}>{for options}</optgroup> }
    });
    groups.collect()
}

#[component]
fn GpuPicker() -> Html {
    let page = use_page();
    let gpus = use_query(Some(Gpus));
    let gpus = gpus.as_deref().map_or(&[][..], Vec::as_slice);
    let options = use_memo(gpus.len(), |_| gpu_options(gpus));
    let choice = page.report().gpu.as_ref();
    let overriding = page.document.settings.gpu.clone();
    let named = choice.filter(|choice| !choice.is_default).map(|choice| choice.name.clone());
    let value = overriding.clone().or(named).unwrap_or_default();
    let is_listed = gpus.iter().any(|gpu| gpu.name == value);
    let select = use_selected(value.clone());
    let onchange = |event| state::set_settings(|s| s.gpu = Some(picked(&event)).filter(|gpu| !gpu.is_empty()));
    let is_wanted = value.is_empty() && choice.is_some();
    html! {
        <div class="picker">
            <label for="gpu">{"GPU"}</label>
            <select id="gpu" ref={select} class={classes!(is_wanted.then_some("wanted"))} {onchange}>
                <option value="">{if value.is_empty() { "Choose…" } else { "From the text" }}</option>
                if !is_listed && !value.is_empty() { <option value={value.clone()}>{value}</option> }
                {memo(options)}
            </select>
            if let Some(choice) = choice {
                <small title={choice.why.clone()}>{format!("wave{}, {}", choice.wave_size, choice.why)}</small>
            }
        </div>
    }
}

#[component]
fn FunctionPicker() -> Html {
    let page = use_page();
    let functions = &page.report().functions;
    let options = use_memo(page.run.number, |_| -> Html {
        functions
            .iter()
            .map(|function| html!(<option value={function.name.clone()}>{&function.name}</option>))
            .collect()
    });
    let select = use_selected(page.run.function_name().unwrap_or_default().to_owned());
    let is_timeline = page.report().form == Form::Timeline;
    let onchange = move |event| {
        state::change(|state| {
            state.document.settings.function = Some(picked(&event));
            // Another function of a log may have been through other passes.
            state.document.settings.only.take_if(|_| is_timeline);
            state.aim = Some(Aim::FirstChange);
        });
    };
    html! {
        <div class="picker">
            <label for="function">{"Function"}</label>
            <select id="function" ref={select} disabled={functions.is_empty()} {onchange}>
                {memo(options)}
            </select>
            if functions.len() > 1 { <small>{format!("of {}", functions.len())}</small> }
        </div>
    }
}

/// Switches between light and dark. Until it is used, the system's setting applies.
#[component]
fn ThemeSwitch() -> Html {
    const KEY: &str = "mirx-theme";
    // Without storage the choice lasts until the next reload, which needs no message.
    let storage = || window().local_storage().ok().flatten();
    let apply = |theme: &str| drop(document_element().set_attribute("data-theme", theme));
    use_effect_with((), move |()| {
        storage().and_then(|storage| storage.get_item(KEY).ok()?).as_deref().map_or((), apply)
    });
    let onclick = move |_| {
        let system_is_dark =
            window().match_media("(prefers-color-scheme: dark)").ok().flatten().is_some_and(|q| q.matches());
        let is_dark = document_element().get_attribute("data-theme").map_or(system_is_dark, |theme| theme == "dark");
        let theme = if is_dark { "light" } else { "dark" };
        apply(theme);
        storage().map(|storage| storage.set_item(KEY, theme));
    };
    icon_button("Light or dark", Icon::Theme, Callback::from(onclick))
}
