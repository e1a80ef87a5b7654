//! Making the text smaller: Reduce, and "this function only".

use mirx_core::explore::{Extract, Form, Progress, Severity};
use mirx_web::Text;
use mirx_web::queries::{Aim, Bookmark, EndReduce, FunctionOnly, Reduce};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::state::shrinking::{Shrinking, set};
use crate::state::{self, State, editing, engine};
use crate::widgets::{Icon, icon_button, severity_icon};

const UNDO: &str = "Undo brings the text back.";

pub fn can_reduce(state: &State) -> bool {
    matches!(state.report().form, Form::Mir | Form::Dump | Form::Assembly)
        && state.report().function.is_some()
        && matches!(state.shrinking, Shrinking::No | Shrinking::Offered(_))
}

pub fn can_keep_function(state: &State) -> bool {
    let report = state.report();
    // MIR with one function may still carry the IR of many.
    match report.form {
        Form::Mir => report.function.is_some(),
        Form::Dump | Form::Timeline | Form::Assembly => report.functions.len() > 1,
        _ => false,
    }
}

pub fn keep_function() {
    spawn_local(async {
        let asked = state::get();
        let Some(answer) = engine::ask(FunctionOnly).await else { return };
        let name = asked.run.function_name().unwrap_or_default();
        replace_text(&asked, answer, format!("Kept only {name}. {UNDO}"));
    });
}

pub fn reduce() {
    let asked = state::get();
    let Some(row) = asked.cursor.row else {
        return state::alert(Severity::Note, "First select the wait or the finding that must remain.".to_owned());
    };
    state::update(|state| (state.shrinking, state.alert) = (Shrinking::Reducing(None), None));
    spawn_local(async move {
        let mut start = Some(row);
        let kept = loop {
            let progress = match engine::ask(Reduce(start.take())).await {
                Some(Ok(progress)) => progress,
                Some(Err(why)) => {
                    state::alert(Severity::Note, why);
                    break None;
                }
                None => return set(Shrinking::No),
            };
            match state::get().shrinking {
                _ if !is_same_text(&asked) => break None,
                Shrinking::Stopping { keep } => break keep.then_some(progress),
                _ if progress.is_done => break Some(progress),
                _ => set(Shrinking::Reducing(Some(progress))),
            }
        };
        let answer = engine::ask(EndReduce(kept.is_some())).await.flatten();
        set(Shrinking::No);
        if let Some((Progress { at_start, instructions, .. }, answer)) = kept.zip(answer) {
            replace_text(&asked, answer, format!("Reduced from {at_start} instructions to {instructions}. {UNDO}"));
        }
    });
}

fn is_same_text(asked: &State) -> bool {
    editing::flush();
    let now = state::get();
    now.opened == asked.run.opened && now.document.source == asked.run.source
}

/// Unless the user has changed the text since `asked`.
fn replace_text(asked: &State, answer: Result<Extract, String>, done: String) {
    match answer {
        _ if !is_same_text(asked) => {}
        Err(why) => state::alert(Severity::Warning, why),
        Ok(Extract { text, selection, .. }) => {
            let aim = selection
                .map_or(Aim::FirstChange, |place| Aim::Bookmark(Bookmark { step: None, selection: Some(place) }));
            state::update(|state| state.shrinking.withdraw_offer());
            state::replace_source(aim, |document| {
                document.source.text = Text(text.into());
                document.settings.run_line = 0;
            });
            state::toast(done);
        }
    }
}

pub fn shrinking_banner(page: &State) -> Html {
    match &page.shrinking {
        Shrinking::No | Shrinking::Stopping { .. } => Html::default(),
        Shrinking::Offered(words) => html! {
            <div class="banner shrinking" role="alert">
                {severity_icon(Severity::Warning)}<p>{words}</p>
                if can_keep_function(page) { <button onclick={|_| keep_function()}>{"This function only"}</button> }
                if can_reduce(page) { <button onclick={|_| reduce()}>{"Reduce"}</button> }
                {icon_button("Dismiss", Icon::Close, Callback::from(|_| set(Shrinking::No)))}
            </div>
        },
        Shrinking::Reducing(progress) => {
            let words = progress.as_ref().map_or("Reducing…".to_owned(), |progress| {
                let Progress { goal, instructions, at_start, trials, .. } = progress;
                format!(
                    "Reducing around {goal}: {instructions} of {at_start} instructions are left, after {trials} trials."
                )
            });
            let most = progress.as_ref().map(|it| it.at_start.to_string());
            let gone = progress.as_ref().map(|it| it.at_start.saturating_sub(it.instructions).to_string());
            html! {
                <div class="banner shrinking reducing">
                    <progress aria-label="Reducing" max={most} value={gone} /><p>{words}</p>
                    <button onclick={|_| set(Shrinking::Stopping { keep: true })}>{"Keep this much"}</button>
                    <button onclick={|_| set(Shrinking::Stopping { keep: false })}>{"Cancel"}</button>
                </div>
            }
        }
    }
}
