//! The passes in order, each with its switch and its count of changes. For a log, these are LLVM's own passes.

mod log;
mod phase;
mod stage;

use mirx_core::explore::{Form, Settings};
use yew::prelude::*;

use crate::state::{self, State};
use crate::widgets::{Menu, checkbox};
use phase::{Phase, phase_name};
use stage::{Stage, show_only};

pub fn pipeline(page: &State) -> Html {
    let report = page.report();
    if report.passes.is_empty() {
        return Html::default();
    }
    if page.is_of_logs() {
        return html!(<log::LogPasses />);
    }
    let is_given = report.form == Form::Comparison;
    let class = classes!("pipeline", (!is_given).then_some("phases"));
    let given = || {
        let (pass, is_shown) = (report.passes[0].clone(), report.only.is_some());
        html!(<ol><Stage {pass} is_on=true {is_shown} is_incomplete={report.is_incomplete} /></ol>)
    };
    let phases = || {
        let phases = report.passes.chunk_by(|a, b| phase_name(a) == phase_name(b));
        phases.map(|passes| html!(<Phase name={phase_name(&passes[0])} passes={passes.to_vec()} />)).collect::<Html>()
    };
    html! {
        <nav {class} aria-label="Passes">
            <button
                class="whole"
                aria-pressed={report.only.is_none().to_string()}
                title="Show the changes of all passes together"
                onclick={|_| show_only(None)}
            >
                {"All"}
            </button>
            if is_given { {given()} } else { {phases()} }
            <div class="pipeline-controls">
                {lacking(&report.lacking)}
                {notation(page)}
                if !is_given && report.form != Form::Assembly {
                    {options(&page.document.settings)}
                }
            </div>
        </nav>
    }
}

/// The passes that llc runs between those that are on, and mirx lacks.
fn lacking(sentences: &[String]) -> Html {
    html! {
        if !sentences.is_empty() {
            <div class="lacking">
                <Menu label="llc runs more">{for sentences.iter().map(|sentence| html!(<p>{sentence}</p>))}</Menu>
            </div>
        }
    }
}

/// The switch between MIR and assembly.
fn notation(state: &State) -> Html {
    if !state.report().can_show_assembly {
        return Html::default();
    }
    let shows_assembly = state.document.settings.assembly;
    let side = |label: &'static str, is_assembly: bool| {
        let onclick = move |_| state::set_settings(|settings| settings.assembly = is_assembly);
        html! { <button aria-pressed={(is_assembly == shows_assembly).to_string()} {onclick}>{label}</button> }
    };
    html! { <div class="notation" role="group" aria-label="Show as">{side("MIR", false)}{side("Assembly", true)}</div> }
}

fn options(settings: &Settings) -> Html {
    let flip = |option: fn(&mut Settings) -> &mut bool| {
        Callback::from(move |_| state::set_settings(|settings| *option(settings) ^= true))
    };
    html! {
        <Menu label="Options">
            <h2>{"Beyond llc -run-pass"}</h2>
            {checkbox(
                "Preview waits on virtual registers",
                "Beyond llc -run-pass: the wait pass also runs before register allocation",
                settings.preview_virtual,
                flip(|settings| &mut settings.preview_virtual),
            )}
            {checkbox(
                "Alias information for loads into LDS",
                "Beyond llc -run-pass: use alias scopes and distinct LDS globals, as llc's whole pipeline does",
                settings.alias_info,
                flip(|settings| &mut settings.alias_info),
            )}
        </Menu>
    }
}
