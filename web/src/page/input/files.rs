//! Opening files, picked or dropped.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use mirx_core::explore::{MAX_INPUT_BYTES, Severity};
use mirx_web::queries::Document;
use mirx_web::{Source, Text};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DragEvent, File, FileList};

use crate::browser::describe;
use crate::state::{self, address};

/// Opens one file, or compares two.
pub fn open_files(files: Option<FileList>) {
    let Some(files) = files else { return };
    if files.length() > 2 {
        return state::alert(Severity::Error, "Open one file, or two to compare them.".to_owned());
    }
    let (Some(first), second) = (files.get(0), files.get(1)) else { return };
    spawn_local(async move {
        let source = async {
            let text = read(first).await?;
            let other = match second {
                Some(second) => Some(read(second).await?),
                None => None,
            };
            Ok(Source { text, other })
        };
        match source.await {
            Ok(source) => address::open_own(Document::new(source)),
            Err(message) => state::alert(Severity::Error, message),
        }
    });
}

async fn read(file: File) -> Result<Text, String> {
    if file.size() > MAX_INPUT_BYTES as f64 {
        return Err(format!("{} is larger than {} MiB, the most that mirx reads.", file.name(), MAX_INPUT_BYTES >> 20));
    }
    match JsFuture::from(file.text()).await {
        Ok(text) => Ok(Text::with_unix_lines(text.unchecked_ref())),
        Err(error) => Err(format!("{} could not be read: {}", file.name(), describe(&error))),
    }
}

/// Opens what is dropped anywhere on the page, which the browser would otherwise leave the page for.
pub fn accept_dropped_files() {
    for name in ["dragover", "drop"] {
        let listen = move |event: &web_sys::Event| {
            let transfer = event.unchecked_ref::<DragEvent>().data_transfer();
            if let Some(transfer) = transfer.filter(|transfer| transfer.types().includes(&"Files".into(), 0)) {
                event.prevent_default();
                if name == "drop" {
                    open_files(transfer.files());
                }
            }
        };
        EventListener::new_with_options(&window(), name, EventListenerOptions::enable_prevent_default(), listen)
            .forget();
    }
}
