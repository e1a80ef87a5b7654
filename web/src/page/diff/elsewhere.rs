//! The other functions that have a match of the diff's search.
//!
//! Each must be run to be searched, so that starts once typing has paused, and ends with the first few that match.

use std::rc::{Rc, Weak};

use gloo::timers::future::TimeoutFuture;
use mirx_web::queries::HasMatch;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::state::{Pause, Run, engine, use_page};
use crate::widgets::function_link;

const PAUSE_MS: u32 = 250;
const MOST_LISTED: usize = 5;

/// What a search of the other functions came to.
struct Elsewhere {
    text: String,
    /// Those after the one that is shown come first, so that following the first link goes through them all.
    functions: Vec<String>,
    /// Whether there is another that is not listed.
    has_more: bool,
}

/// A line that links to those functions. It is empty while nothing is searched for. A link calls `show`.
#[hook]
pub fn use_elsewhere(text: String, show: fn(String)) -> Html {
    let page = use_page();
    let found = use_state(|| None::<Elsewhere>);
    let is_wanted = !text.trim().is_empty() && page.report().functions.len() > 1;
    let (setter, run) = (found.setter(), page.run.clone());
    use_effect_with(is_wanted.then(|| (text.clone(), run.number)), |asked| {
        let interest = Rc::new(());
        if let Some((text, _)) = asked.clone() {
            let interest = Rc::downgrade(&interest);
            spawn_local(async move {
                if let Some(elsewhere) = search(&run, text, interest).await {
                    setter.set(Some(elsewhere));
                }
            });
        }
        move || drop(interest)
    });
    if !is_wanted {
        return Html::default();
    }
    let content = match &*found {
        Some(found) if found.text == text && found.functions.is_empty() => html!("No other function has a match."),
        Some(found) if found.text == text => html! {
            <span>
                {"Other functions with a match:"}
                {for found.functions.iter().map(|name| function_link(name, page.run.function_name() == Some(name), show))}
                if found.has_more { {" and more"} }
            </span>
        },
        _ => html!("Searching the other functions…"),
    };
    html! { <p class="summary elsewhere" role="status">{content}</p> }
}

/// Gives up once nobody holds `interest`, or the run is no longer the latest.
async fn search(run: &Run, text: String, interest: Weak<()>) -> Option<Elsewhere> {
    TimeoutFuture::new(PAUSE_MS).await;
    let (all, shown) = (&run.report.functions, run.report.function? as usize);
    let mut functions = Vec::new();
    for at in (shown + 1..all.len()).chain(0..shown) {
        if !run.is_latest_after(Pause::Typing).await || interest.upgrade().is_none() {
            return None;
        }
        if engine::ask_about(run, HasMatch { function: at as u32, text: text.clone() }).await? {
            if functions.len() == MOST_LISTED {
                return Some(Elsewhere { text, functions, has_more: true });
            }
            functions.push(all[at].name.clone());
        }
    }
    Some(Elsewhere { text, functions, has_more: false })
}
