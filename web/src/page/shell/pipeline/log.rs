//! The passes of a log, or of two, as a list that can be searched. The idle ones are left out until they are asked for.

use mirx_core::explore::{Form, Pass, Report};
use mirx_web::queries::Aim;
use web_sys::Element;
use yew::prelude::*;

use crate::browser::typed;
use crate::state::{self, use_page};
use crate::widgets::{Icon, checkbox, count_badges, icon, memo};

const SHOWS_IDLE: &str = "idle-passes";

#[component]
pub fn LogPasses() -> Html {
    let page = use_page();
    let report = page.report();
    let (list, search) = (use_node_ref(), use_state(String::new));
    let shows_idle = page.flag(SHOWS_IDLE);
    use_effect_with((report.only.clone(), shows_idle, search.is_empty()), {
        let list = list.clone();
        move |_| scroll_to_shown(&list).unwrap_or_default()
    });
    let wanted = search.trim().to_ascii_lowercase();
    let is_listed = |pass: &&Pass| {
        if wanted.is_empty() {
            return pass.changed || shows_idle || report.only.as_ref() == Some(&pass.id);
        }
        [&pass.id, &pass.title].iter().any(|words| words.to_ascii_lowercase().contains(&wanted))
    };
    // A log has hundreds of passes, and stepping through the diff changes none of them.
    let entries = use_memo((page.run.number, shows_idle, wanted.clone()), |_| -> Html {
        report.passes.iter().filter(is_listed).map(|pass| entry(pass, report)).collect()
    });
    let first_found = report.passes.iter().find(is_listed).map(|pass| pass.id.clone());
    let is_empty = first_found.is_none();
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Enter" && first_found.is_some() {
            show(first_found.clone());
        }
    };
    let oninput = move |event: InputEvent| search.set(typed(&event));
    let placeholder = match report.passes.len() {
        1 => "Find a pass".to_owned(),
        count => format!("Find among {count} passes"),
    };
    let idle = report.passes.iter().filter(|pass| !pass.changed).count();
    let flip = Callback::from(move |_| state::set_flag(SHOWS_IDLE, !shows_idle));
    html! {
        <nav class="pipeline log-passes" aria-label="Passes">
            <div class="log-controls">
                <input
                    type="search"
                    aria-label="Find a pass"
                    {placeholder}
                    {oninput}
                    {onkeydown}
                />
                <div>{jumps(report)}</div>
                <div>
                    {checkbox("Hide idle passes", "Leave out the passes that changed nothing", !shows_idle, flip)}
                    <small>{idle}</small>
                </div>
            </div>
            <ol ref={list}>{memo(entries)}</ol>
            if is_empty { <p class="muted">{if wanted.is_empty() { "No pass changed the code." } else { "No pass has that name." }}</p> }
            {super::notation(&page)}
        </nav>
    }
}

fn show(pass: Option<String>) {
    state::show_pass(pass, Aim::FirstChange);
}

fn entry(pass: &Pass, report: &Report) -> Html {
    let is_shown = report.only.as_ref() == Some(&pass.id);
    let id = (!is_shown).then(|| pass.id.clone());
    let summary = match pass.counts {
        Some(counts) if counts.total() > 0 => count_badges(counts),
        Some(_) if pass.changed => html!("flags"),
        _ if pass.changed => Html::default(),
        _ => html!("idle"),
    };
    html! {
        <li key={&*pass.id} class={classes!("stage", (!pass.changed).then_some("idle"), is_shown.then_some("shown"))}>
            <button title={pass.title.clone()} aria-pressed={is_shown.to_string()} onclick={move |_| show(id.clone())}>
                <code>{&pass.id}</code>{" "}<span class="counts">{summary}</span>
            </button>
        </li>
    }
}

fn jumps(report: &Report) -> Html {
    let shown = report.passes.iter().position(|pass| Some(&pass.id) == report.only.as_ref());
    let (before, after) =
        shown.map_or((&[][..], &report.passes[..]), |at| (&report.passes[..at], &report.passes[at + 1..]));
    let jump = |label: &'static str, shape, to: Option<&Pass>| {
        let to = to.map(|pass| pass.id.clone());
        html! {
            <button aria-label={label} title={label} disabled={to.is_none()} onclick={move |_| show(to.clone())}>
                {icon(shape)}
            </button>
        }
    };
    let (whole, title) = match report.form {
        Form::Timeline => ("All", "Show the changes of all passes together"),
        _ => ("End", "Compare the last dumps"),
    };
    html! {
        <>
            <button class="whole" aria-pressed={shown.is_none().to_string()} {title} onclick={|_| show(None)}>{whole}</button>
            {jump("Previous pass that changed the code", Icon::Previous, before.iter().rfind(|pass| pass.changed))}
            {jump("Next pass that changed the code", Icon::Next, after.iter().find(|pass| pass.changed))}
        </>
    }
}

fn scroll_to_shown(list: &NodeRef) -> Option<()> {
    let list = list.cast::<Element>()?;
    let shown = list.query_selector(".shown").ok()??.get_bounding_client_rect();
    let bounds = list.get_bounding_client_rect();
    if shown.top() < bounds.top() || shown.bottom() > bounds.bottom() {
        list.scroll_by_with_x_and_y(0.0, (shown.top() + shown.bottom() - bounds.top() - bounds.bottom()) / 2.0);
    }
    Some(())
}
