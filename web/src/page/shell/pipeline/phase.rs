//! The passes of one phase of llc's pipeline. Those that are on are in the bar; its list has the rest, and the details.
//! Several that are idle are folded to their checkboxes.

use std::cell::RefCell;
use std::rc::Rc;

use mirx_core::explore::{self, KnownPass, Pass, Report};
use yew::prelude::*;

use super::stage::{Stage, switch};
use crate::state::{self, use_page};
use crate::widgets::{Icon, Menu, icon};

/// `None` for a stage of selection.
fn known(pass: &Pass) -> Option<KnownPass> {
    let name = pass.id.split('#').next()?;
    thread_local! {
        static KNOWN: Vec<KnownPass> = explore::passes();
    }
    KNOWN.with(|all| all.iter().find(|known| known.name == name).copied())
}

pub fn phase_name(pass: &Pass) -> &'static str {
    match known(pass) {
        None => "Selection",
        Some(known) if known.is_before_allocation => "Before allocation",
        Some(_) => "After allocation",
    }
}

/// The checkboxes that the user has just used, which stay where they are and so keep the focus.
#[derive(Default)]
struct Held {
    /// Until another function is shown.
    in_bar: Vec<String>,
    /// Until the list is closed.
    in_list: Vec<String>,
    /// The passes that are not folded. Each of `in_bar` stays on the side of the fold where it was.
    unfolded: Vec<String>,
}

impl Held {
    /// A function with an error says nothing new of its passes, so the fold stays as it is while a line is half typed.
    fn sort_out(&mut self, passes: &[Pass], report: &Report) {
        let is_idle = |pass: &Pass| pass.enabled && pass.can_toggle && !pass.changed;
        // Folding one pass would save nothing.
        let folds = passes.iter().filter(|pass| is_idle(pass) || self.is_held_in_fold(pass)).count() > 1;
        let is_unfolded = |pass: &&Pass| {
            let was_unfolded = self.unfolded.contains(&pass.id);
            if self.in_bar.contains(&pass.id) {
                return was_unfolded;
            }
            !folds || !is_idle(pass) || (was_unfolded && report.error.is_some())
        };
        self.unfolded = passes.iter().filter(is_unfolded).map(|pass| pass.id.clone()).collect();
    }

    fn is_held_in_fold(&self, pass: &Pass) -> bool {
        self.in_bar.contains(&pass.id) && !self.unfolded.contains(&pass.id)
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub name: &'static str,
    pub passes: Vec<Pass>,
}

#[component]
pub fn Phase(Props { name, passes }: &Props) -> Html {
    let page = use_page();
    let report = page.report();
    let redraw = use_force_update();
    let is_fold_open = use_state(|| false);
    let held =
        use_memo((page.run.opened, page.run.function_name().map(str::to_owned)), |_| RefCell::new(Held::default()));
    let toggle_in = |place: fn(&mut Held) -> &mut Vec<String>| {
        let held = Rc::clone(&held);
        Callback::from(move |id: String| {
            place(&mut held.borrow_mut()).push(id.clone());
            state::toggle_pass(&id);
        })
    };
    let (toggle_in_bar, toggle_in_list) = (toggle_in(|held| &mut held.in_bar), toggle_in(|held| &mut held.in_list));
    let on_close = Callback::from({
        let held = Rc::clone(&held);
        move |()| {
            held.borrow_mut().in_list.clear();
            redraw.force_update();
        }
    });

    let is_in_bar = |pass: &Pass| {
        let Held { in_bar, in_list, .. } = &*held.borrow();
        // Folding the only pass would save nothing.
        let is_alone = report.passes.len() == 1;
        !in_list.contains(&pass.id) && (page.is_enabled(pass) || in_bar.contains(&pass.id) || is_alone)
    };
    held.borrow_mut().sort_out(passes, report);
    let (unfolded, folded): (Vec<_>, Vec<_>) =
        passes.iter().filter(|pass| is_in_bar(pass)).partition(|pass| held.borrow().unfolded.contains(&pass.id));
    let stage = |pass: &Pass| {
        html! {
            <Stage
                key={&*pass.id}
                pass={pass.clone()}
                is_on={page.is_enabled(pass)}
                is_shown={report.only.as_ref() == Some(&pass.id)}
                is_incomplete={report.is_incomplete}
                on_toggle={Some(toggle_in_bar.clone())}
            />
        }
    };
    let entries = passes.iter().map(|pass| {
        let heading = if is_in_bar(pass) {
            html!(<code>{&pass.id}</code>)
        } else {
            switch(pass, page.is_enabled(pass), &toggle_in_list)
        };
        html! { <li key={&*pass.id}>{heading}{details(pass)}</li> }
    });
    let idle = folded.iter().filter(|pass| page.is_enabled(pass) && !pass.changed).count();
    let (outcome, title) = match report.error {
        Some(_) => ("not run", "The passes that are on, and did not run because of the error"),
        None => ("idle", "The passes that are on, and changed nothing"),
    };
    let flip_fold = {
        let is_open = is_fold_open.clone();
        move |_| is_open.set(!*is_open)
    };
    let off = passes.iter().filter(|pass| !is_in_bar(pass) && !page.is_enabled(pass)).count();
    html! {
        <div class="phase" role="group" aria-label={*name}>
            <Menu label={*name} detail={(off > 0).then(|| format!("{off} off"))} {on_close}>
                <ul class="pass-list" tabindex="0" aria-label={format!("{name}: all passes")}>{for entries}</ul>
            </Menu>
            <ol>{for unfolded.into_iter().map(stage)}</ol>
            if !folded.is_empty() {
                <div class={classes!("idle-passes", is_fold_open.then_some("open"))}>
                    <button
                        class="quiet"
                        aria-expanded={is_fold_open.to_string()}
                        {title}
                        onclick={flip_fold}
                    >
                        {format!("{idle} {outcome}")}
                        if report.is_incomplete { <small>{"incomplete"}</small> }
                        {icon(if *is_fold_open { Icon::Previous } else { Icon::Next })}
                    </button>
                    <ol>{for folded.into_iter().map(stage)}</ol>
                </div>
            }
        </div>
    }
}

fn details(pass: &Pass) -> Html {
    html! {
        <>
            <span>{&pass.title}</span>
            if let Some(agreement) = &pass.agreement { <small>{"Agreement: "}{agreement}</small> }
            if let Some(known) = known(pass) { <small>{"In LLVM: "}<code>{known.llvm_file}</code></small> }
        </>
    }
}
