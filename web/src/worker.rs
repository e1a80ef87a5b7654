//! The engine, as web/ts/worker.ts loads it.

use std::cell::RefCell;

use js_sys::Array;
use mirx_core::explore::{Explorer, Input};
use wasm_bindgen::prelude::*;

thread_local! {
    static EXPLORER: RefCell<Explorer> = RefCell::new(Explorer::new(Input::default()));
}

#[wasm_bindgen]
pub fn answer(name: &str, query: &Array) -> Result<Array, JsValue> {
    let answer = EXPLORER.with_borrow_mut(|explorer| crate::queries::dispatch(name, query, explorer));
    answer.ok_or_else(|| format!("the query {name} could not be read").into())
}

pub fn start() {
    // The exception carries the message to the page, which then ends this worker.
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
