//! What the page has to say about itself: a failure, a busy engine, a copied link.

use gloo::timers::callback::Interval;
use mirx_core::explore::Severity;
use yew::prelude::*;

use crate::state::engine::{self, Status};
use crate::state::{self, State};
use crate::widgets::{Icon, document, icon, icon_button, severity_icon};

pub fn messages(page: &State) -> Html {
    let dismiss = |_| state::update(|state| state.alert = None);
    html! {
        <>
            if let Some((severity, message)) = &page.alert {
                <div class="banner" role="alert">
                    {severity_icon(*severity)}<p>{document::message(message)}</p>
                    {icon_button("Dismiss", Icon::Close, Callback::from(dismiss))}
                </div>
            }
            if let Status::Stopped(reason) = &page.engine {
                <div class="banner" role="alert">
                    {severity_icon(Severity::Error)}
                    <p>{reason}{" Your text is kept, but the result may be out of date."}</p>
                    <button onclick={|_| state::run()}>{"Run again"}</button>
                </div>
            }
            <div class="toasts" role="status">
                if page.engine == Status::Working { <Working /> }
                if let Some(toast) = &page.toast {
                    <div class="toast">{icon(Icon::Check)}{toast}</div>
                }
            </div>
        </>
    }
}

/// Says how far the engine has come, and for how long it has worked.
#[component]
fn Working() -> Html {
    const TICKS_PER_SECOND: u32 = 4;
    let ticks = use_state(|| 0);
    let setter = ticks.setter();
    use_effect_with((), move |()| {
        let mut count = 0;
        let clock = Interval::new(1000 / TICKS_PER_SECOND, move || {
            count += 1;
            setter.set(count);
        });
        move || drop(clock)
    });
    let (seconds, progress) = (*ticks / TICKS_PER_SECOND, engine::progress());
    html! {
        <div class="toast">
            <progress aria-label="Working" />{"Working…"}
            // Hidden from screen readers, which would read out each change.
            if !progress.is_empty() { <small class="progress" aria-hidden="true">{progress}</small> }
            if seconds > 0 { <small aria-hidden="true">{format!("{seconds}\u{a0}s")}</small> }
            <button onclick={|_| engine::stop("You cancelled the run.")}>{"Cancel"}</button>
        </div>
    }
}
