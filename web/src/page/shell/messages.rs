//! What the page has to say about itself: a failure, a busy engine, a copied link.

use gloo::timers::callback::Interval;
use mirx_core::explore::Severity;
use yew::prelude::*;

use crate::state::engine::{self, Status};
use crate::state::{self, use_page};
use crate::widgets::{Icon, document, icon, icon_button, severity_icon};

#[component]
pub fn Messages() -> Html {
    let page = use_page();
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

/// The engine cannot tell how much is left, so this counts the time.
#[component]
fn Working() -> Html {
    let seconds = use_state(|| 0);
    let setter = seconds.setter();
    use_effect_with((), move |()| {
        let mut count = 0;
        let clock = Interval::new(1000, move || {
            count += 1;
            setter.set(count);
        });
        move || drop(clock)
    });
    html! {
        <div class="toast">
            <progress aria-label="Working" />{"Working…"}
            // Hidden from screen readers, which would read out each second.
            if *seconds > 0 { <small aria-hidden="true">{format!("{} s", *seconds)}</small> }
            <button onclick={|_| engine::stop("You cancelled the run.")}>{"Cancel"}</button>
        </div>
    }
}
