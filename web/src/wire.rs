//! How a query or an answer crosses between the page and the worker: an array that holds the value as postcard's
//! bytes, followed by the JavaScript strings of its [`Text`](crate::Text)s, which are thus never copied into Rust.
//!
//! The format does not describe itself, which makes its code small. Both ends are always of one build.

use js_sys::{Array, JsString, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;

thread_local! {
    /// The strings of the message that is being written or read.
    static TEXTS: Array = Array::new();
}

pub fn write(value: &impl Serialize) -> Option<Array> {
    postcard::to_allocvec(value).ok().map(|bytes| seal(&bytes))
}

pub fn read<T: DeserializeOwned>(message: &Array) -> Option<T> {
    postcard::from_bytes(&open(message)).ok()
}

/// What the worker says, ahead of its answer, of how far it has come. It has words in the place of the bytes.
pub(crate) fn write_progress(words: &str) -> Array {
    Array::of1(&words.into())
}

/// `None` for an answer.
pub fn read_progress(message: &Array) -> Option<String> {
    message.get(0).as_string()
}

fn seal(bytes: &[u8]) -> Array {
    TEXTS.with(|texts| {
        let message = Array::of1(&Uint8Array::from(bytes)).concat(texts);
        texts.set_length(0);
        message
    })
}

fn open(message: &Array) -> Vec<u8> {
    TEXTS.with(|texts| message.iter().skip(1).for_each(|text| _ = texts.push(&text)));
    message.get(0).unchecked_into::<Uint8Array>().to_vec()
}

pub(crate) fn put_text(text: &JsString) {
    TEXTS.with(|texts| texts.push(text));
}

pub(crate) fn take_text() -> JsString {
    TEXTS.with(Array::shift).unchecked_into()
}
