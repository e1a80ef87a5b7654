//! The choice of GPU and of function.

use std::rc::Rc;

use mirx_core::explore::{FunctionInfo, FunctionVerdict, gpus};
use yew::prelude::*;

use crate::state::{self, use_page};
use crate::verdict::use_verdict;
use crate::widgets::{gpu_options, memo, picked, use_selected};

#[component]
pub fn GpuPicker() -> Html {
    let page = use_page();
    let choice = page.report().gpu.as_ref();
    let overriding = page.document.settings.gpu.clone();
    let named = choice.filter(|choice| !choice.is_default).map(|choice| choice.name.clone());
    let value = overriding.clone().or(named).unwrap_or_default();
    let is_listed = *use_memo(value.clone(), |value| gpus().iter().any(|gpu| gpu.name == *value));
    let select = use_selected(value.clone());
    let onchange = |event| state::set_settings(|s| s.gpu = Some(picked(&event)).filter(|gpu| !gpu.is_empty()));
    let is_wanted = value.is_empty() && choice.is_some();
    html! {
        <div class="picker">
            <label for="gpu">{"GPU"}</label>
            <select id="gpu" ref={select} class={classes!(is_wanted.then_some("wanted"))} {onchange}>
                <option value="">{if value.is_empty() { "Choose…" } else { "From the text" }}</option>
                if !is_listed && !value.is_empty() { <option value={value.clone()}>{value}</option> }
                {gpu_options()}
            </select>
            if let Some(choice) = choice {
                <small title={choice.why.clone()}>
                    {format!("wave{}", choice.wave_size)}<span class="why">{", "}{&choice.why}</span>
                </small>
            }
        </div>
    }
}

#[component]
pub fn FunctionPicker() -> Html {
    let page = use_page();
    let functions = &page.report().functions;
    let judged = use_verdict();
    // The marks of the last verdict stay until the next, so that they do not flicker as the user types.
    let options = use_memo((page.run.number, Rc::as_ptr(&judged.latest)), |_| -> Html {
        let option = |(at, function): (usize, &FunctionInfo)| {
            let verdict = judged.latest.functions.get(at).filter(|it| functions.len() > 1 && it.name == function.name);
            let mark = verdict.map(FunctionVerdict::mark).filter(|mark| !mark.is_empty());
            html! { <option value={function.name.clone()}>{&function.name}{mark.map(|mark| format!(" · {mark}"))}</option> }
        };
        functions.iter().enumerate().map(option).collect()
    });
    let select = use_selected(page.run.function_name().unwrap_or_default().to_owned());
    let onchange = |event| state::show_function(picked(&event));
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
