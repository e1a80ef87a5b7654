//! The engine, as web/ts/worker.ts loads it.

use std::cell::{Cell, RefCell};

use js_sys::{Array, Date};
use mirx_core::explore::{Explorer, Input, Milestone, Milestones, Monitor};
use wasm_bindgen::prelude::*;

/// The time between two counts that are posted.
const PACE_MS: f64 = 250.0;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(message: &Array);
}

thread_local! {
    /// Of the query that is being answered.
    static MILESTONES: RefCell<Milestones> = const { RefCell::new(Milestones::NONE) };
    static NEXT_POST: Cell<f64> = const { Cell::new(0.0) };
    static EXPLORER: RefCell<Explorer> = RefCell::new(Explorer::new(Input::default()));
}

#[wasm_bindgen]
pub fn answer(name: &str, query: &Array) -> Result<Array, JsValue> {
    MILESTONES.set(Milestones::NONE);
    NEXT_POST.set(Date::now() + PACE_MS);
    let answer = EXPLORER.with_borrow_mut(|explorer| crate::queries::dispatch(name, query, explorer));
    answer.ok_or_else(|| format!("the query {name} could not be read").into())
}

/// An explorer that tells the page how far its work has come.
pub fn explorer(input: Input) -> Explorer {
    Explorer::with_monitor(input, Monitor::new(reach))
}

fn reach(milestone: Milestone) {
    MILESTONES.with_borrow_mut(|milestones| {
        milestones.reach(milestone);
        let now = Date::now();
        // No timer runs while the engine works, so a task that was held back would go under the name of the one before.
        if now >= NEXT_POST.get() || matches!(milestone, Milestone::Task(_)) {
            NEXT_POST.set(now + PACE_MS);
            post_message(&crate::wire::write_progress(&milestones.to_string()));
        }
    });
}

pub fn start() {
    // The exception carries the message to the page, which then ends this worker.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
