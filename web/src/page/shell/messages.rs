//! What the page has to say about itself: a failure, a busy engine, a copied link.

use mirx_core::explore::Severity;
use yew::prelude::*;

use super::{Icon, icon, icon_button, severity_icon};
use crate::state::engine::{self, Status};
use crate::state::{self, use_page};

#[component]
pub fn Messages() -> Html {
    let page = use_page();
    let dismiss = |_| state::update(|state| state.alert = None);
    html! {
        <>
            if let Some((severity, message)) = &page.alert {
                <div class="banner" role="alert">
                    {severity_icon(*severity)}<p>{message}</p>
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
                if page.engine == Status::Working {
                    <div class="toast">
                        <progress aria-label="Working" />{"Working…"}
                        <button onclick={|_| engine::stop("You cancelled the run.")}>{"Cancel"}</button>
                    </div>
                }
                if let Some(toast) = &page.toast {
                    <div class="toast">{icon(Icon::Check)}{toast}</div>
                }
            </div>
        </>
    }
}
