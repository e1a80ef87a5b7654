//! The passes in order, each with its switch and its count of changes. For a log, these are LLVM's own passes.

mod phase;
mod stage;

use mirx_core::explore::{Form, Pass, Settings};
use web_sys::Element;
use yew::prelude::*;

use crate::state::{self, State, use_page};
use crate::widgets::{Icon, Menu, checkbox, icon, memo, view_flag};
use phase::{Phase, phase_name};
use stage::{Stage, show_only};

#[component]
pub fn Pipeline() -> Html {
    let page = use_page();
    let report = page.report();
    if report.passes.is_empty() {
        return Html::default();
    }
    let is_given = matches!(report.form, Form::Timeline | Form::Comparison);
    let class =
        classes!("pipeline", (!is_given).then_some("phases"), (report.form == Form::Timeline).then_some("timeline"));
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
            if is_given { <GivenPasses /> } else { {phases()} }
            if report.form == Form::Timeline {
                {timeline_controls(&page)}
            } else if !is_given && report.form != Form::Assembly {
                {options(&page.document.settings)}
            }
        </nav>
    }
}

/// The passes of a log, or the one step of a comparison, in a row that scrolls.
#[component]
fn GivenPasses() -> Html {
    let page = use_page();
    let report = page.report();
    let list = use_node_ref();
    use_effect_with(report.only.clone(), {
        let list = list.clone();
        move |_| scroll_to_shown(&list).unwrap_or_default()
    });
    let hides_unchanged = report.form == Form::Timeline && page.flag("changed-passes");
    // A log has hundreds of passes, and stepping through the diff changes none of them.
    let stages = use_memo((page.run.number, hides_unchanged), |_| -> Html {
        let is_listed = |pass: &&Pass| pass.changed || !hides_unchanged;
        let stage = |pass: &Pass| {
            let (is_on, is_shown) = (pass.enabled, report.only.as_ref() == Some(&pass.id));
            html! { <Stage key={&*pass.id} pass={pass.clone()} {is_on} {is_shown} is_incomplete={report.is_incomplete} /> }
        };
        report.passes.iter().filter(is_listed).map(stage).collect()
    });
    html! { <ol ref={list}>{memo(stages)}</ol> }
}

fn scroll_to_shown(list: &NodeRef) -> Option<()> {
    let list = list.cast::<Element>()?;
    let shown = list.query_selector(".shown").ok()??.get_bounding_client_rect();
    let bounds = list.get_bounding_client_rect();
    if shown.left() < bounds.left() || shown.right() > bounds.right() {
        list.scroll_by_with_x_and_y((shown.left() + shown.right() - bounds.left() - bounds.right()) / 2.0, 0.0);
    }
    Some(())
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

fn timeline_controls(state: &State) -> Html {
    let report = state.report();
    let shown = report.passes.iter().position(|pass| Some(&pass.id) == report.only.as_ref());
    let (before, after) =
        shown.map_or((&[][..], &report.passes[..]), |at| (&report.passes[..at], &report.passes[at + 1..]));
    let jump = |label: &'static str, shape, to: Option<&Pass>| {
        let to = to.map(|pass| pass.id.clone());
        html! {
            <button aria-label={label} title={label} disabled={to.is_none()} onclick={move |_| show_only(to.clone())}>
                {icon(shape)}
            </button>
        }
    };
    html! {
        <div class="timeline-controls">
            {jump("Previous pass that changed the code", Icon::Previous, before.iter().rfind(|pass| pass.changed))}
            {jump("Next pass that changed the code", Icon::Next, after.iter().find(|pass| pass.changed))}
            {view_flag(state, "changed-passes", "Hide idle passes", "Leave out the passes that changed nothing")}
        </div>
    }
}
