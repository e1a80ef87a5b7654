//! The engine, as web/ts/worker.ts loads it.

use std::cell::RefCell;

use mirx_core::explore::{Explorer, Input};
use wasm_bindgen::prelude::*;

thread_local! {
    static EXPLORER: RefCell<Explorer> = RefCell::new(Explorer::new(Input::default()));
}

#[wasm_bindgen]
pub fn answer(name: &str, query: JsValue) -> Result<JsValue, JsValue> {
    EXPLORER.with_borrow_mut(|explorer| mirx_web::queries::dispatch(name, query, explorer))
}

fn main() {
    // The exception carries the message to the page, which then ends this worker.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
