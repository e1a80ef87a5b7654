//! The passes in order, each with its switch and its count of changes. For a log, these are LLVM's own passes.

use mirx_core::explore::{Form, Pass, Settings};
use mirx_web::queries::Aim;
use web_sys::Element;
use yew::prelude::*;

use crate::state::{self, State, use_page};
use crate::widgets::{Icon, checkbox, count_badges, icon, memo, view_flag};

#[component]
pub fn Pipeline() -> Html {
    let page = use_page();
    let report = page.report();
    let list = use_node_ref();
    use_effect_with(report.only.clone(), {
        let list = list.clone();
        move |_| scroll_to_shown(&list).unwrap_or_default()
    });
    let is_timeline = report.form == Form::Timeline;
    let hides_unchanged = is_timeline && page.flag("changed-passes");
    // A log has hundreds of passes, and stepping through the diff changes none of them.
    let stages = use_memo((page.run.number, page.document.settings.passes.clone(), hides_unchanged), |_| -> Html {
        let is_listed = |pass: &&Pass| pass.changed || !hides_unchanged;
        let stage = |pass: &Pass| {
            let (is_on, is_shown) = (page.is_enabled(pass), report.only.as_ref() == Some(&pass.id));
            html! { <Stage key={&*pass.id} pass={pass.clone()} {is_on} {is_shown} is_incomplete={report.is_incomplete} /> }
        };
        report.passes.iter().filter(is_listed).map(stage).collect()
    });
    if report.passes.is_empty() {
        return Html::default();
    }
    html! {
        <nav class={classes!("pipeline", is_timeline.then_some("timeline"))} aria-label="Passes">
            <button
                class="whole"
                aria-pressed={report.only.is_none().to_string()}
                title="Show the changes of all passes together"
                onclick={|_| show_only(None)}
            >
                {"All"}
            </button>
            <ol ref={list}>{memo(stages)}</ol>
            if is_timeline {
                {timeline_controls(&page)}
            } else if report.form != Form::Assembly {
                {options(&page.document.settings)}
            }
        </nav>
    }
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

fn show_only(id: Option<String>) {
    state::change(|state| {
        if state.report().form == Form::Timeline {
            state.aim = Some(Aim::FirstChange);
        }
        state.document.settings.only = id;
    });
}

#[derive(Properties, PartialEq)]
struct StageProps {
    pass: Pass,
    is_on: bool,
    is_shown: bool,
    is_incomplete: bool,
}

/// A component, so that picking one pass of a log redraws two entries and not hundreds.
#[component]
fn Stage(&StageProps { ref pass, is_on, is_shown, is_incomplete }: &StageProps) -> Html {
    let class = classes!("stage", (!is_on || !pass.changed).then_some("idle"), is_shown.then_some("shown"));
    let focus = {
        let id = pass.id.clone();
        move |_| show_only((!is_shown).then(|| id.clone()))
    };
    let summary = match pass.counts {
        _ if !is_on => html!("off"),
        Some(counts) if counts.total() > 0 => count_badges(counts),
        Some(_) if pass.changed => html!("flags"),
        None if pass.changed => html!("changed"),
        None => html!("not run"),
        Some(_) if is_incomplete => html!("incomplete"),
        Some(_) => html!("no change"),
    };
    let title = [Some(&pass.title), pass.beyond_llc.as_ref(), pass.agreement.as_ref()];
    let title = title.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join("\n");
    let detail = html! {
        <small>
            if let Some(beyond) = pass.beyond_llc.as_ref().filter(|_| is_on) { <mark>{beyond}</mark> }
            {pass.agreement.as_ref().unwrap_or(&pass.title)}
        </small>
    };
    if !pass.can_toggle {
        return html! {
            <li {class} {title}>
                <button class="fixed" aria-pressed={is_shown.to_string()} onclick={focus}>
                    <code>{&pass.id}</code><span class="counts">{summary}</span>{detail}
                </button>
            </li>
        };
    }
    let id = pass.id.clone();
    html! {
        <li {class} {title}>
            <label>
                <input type="checkbox" checked={is_on} onchange={move |_| state::toggle_pass(&id)} />
                <code>{&pass.id}</code>
            </label>
            <button
                class="counts"
                aria-pressed={is_shown.to_string()}
                title="Show only the changes of this pass"
                disabled={!is_on}
                onclick={focus}
            >
                {summary}
            </button>
            {detail}
        </li>
    }
}

fn options(settings: &Settings) -> Html {
    let flip = |option: fn(&mut Settings) -> &mut bool| {
        Callback::from(move |_| state::set_settings(|settings| *option(settings) ^= true))
    };
    html! {
        <div class="beyond" role="group" aria-label="Beyond llc -run-pass">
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
        </div>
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
