//! The permalink format. Links that are already out must open for ever, so it only ever gains optional fields.
//!
//! A fragment is `v1.` and then unpadded URL-safe base64 of a zlib stream. That holds one line of JSON, the
//! [`Header`], followed by the input as it is. zlib's checksum tells a damaged link, and its end mark a cut-off one.

#[cfg(test)]
mod tests;
mod zlib;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Include, Input, LLVM_VERSION, LinkError, MAX_INPUT_BYTES, Permalink, Place, Settings, ViewState};
use crate::pipeline::Pass;

/// What links that do not say were made with.
const FIRST_LLVM: &str = "22.1";

const VERSION: u32 = 1;
const MAX_HEADER_BYTES: usize = 1 << 20;

/// Also as a browser escapes them.
const ELLIPSES: [&str; 4] = ["…", "%E2%80%A6", "%e2%80%a6", ".."];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Header {
    llvm: Option<String>,
    settings: Settings,
    step: Option<Place>,
    selection: Option<Place>,
    view: ViewState,
    /// The byte of the input at which the second text starts.
    other_at: Option<usize>,
    /// The name and the length of each included file. Their texts follow the input's.
    includes: Vec<(String, usize)>,
}

impl Permalink {
    /// The fragment of the link: what follows `#`.
    pub fn encode(&self) -> String {
        let Input { text, other, includes } = &self.input;
        let header = Header {
            llvm: Some(self.other_llvm.as_deref().unwrap_or(LLVM_VERSION).to_owned()),
            settings: self.settings.clone().to_store(),
            step: self.step.clone(),
            selection: self.selection.clone(),
            view: self.view.clone(),
            other_at: other.as_ref().map(|_| text.len()),
            includes: includes.iter().map(|include| (include.name.clone(), include.text.len())).collect(),
        };
        let mut header = serde_json::to_value(header).expect("the header has only strings for keys");
        drop_unset(&mut header);
        let mut payload = [&header.to_string(), "\n", text, other.as_deref().unwrap_or_default()].concat();
        payload.extend(includes.iter().map(|include| include.text.as_str()));
        format!("v{VERSION}.{}", zlib::deflate(payload.as_bytes()))
    }

    /// Whether a part of a link has an ellipsis in it, which a program leaves where it shortens one.
    #[doc(hidden)]
    pub fn is_shortened(part: &str) -> bool {
        ELLIPSES.iter().any(|ellipsis| part.contains(ellipsis))
    }

    /// Reads a whole link, or just its fragment.
    pub fn decode(link: &str) -> Result<Self, LinkError> {
        let fragment = link.split_once('#').map_or(link, |(_, fragment)| fragment).trim();
        let (version, rest) = fragment.split_at(fragment.find(['.', '%', '…']).unwrap_or(fragment.len()));
        let data = rest.strip_prefix('.').filter(|data| !data.starts_with('.')).unwrap_or(rest);
        match version.strip_prefix('v').and_then(|number| number.parse::<u32>().ok()) {
            Some(VERSION) => {}
            Some(newer) if newer > VERSION => return Err(LinkError::NewerVersion),
            _ => return Err(LinkError::NotALink),
        }
        let payload = String::from_utf8(zlib::inflate(data)?).map_err(|_| LinkError::Damaged)?;
        let (header, mut texts) = payload.split_once('\n').ok_or(LinkError::Damaged)?;
        if header.len() > MAX_HEADER_BYTES || texts.len() > MAX_INPUT_BYTES {
            return Err(LinkError::TooLarge);
        }
        let Header { llvm, settings, step, selection, view, other_at, includes: lengths } =
            serde_json::from_str(header).map_err(|_| LinkError::Damaged)?;
        let mut includes = Vec::new();
        for (name, length) in lengths.into_iter().rev() {
            let start = texts.len().checked_sub(length);
            let (earlier, own) = start.and_then(|start| texts.split_at_checked(start)).ok_or(LinkError::Damaged)?;
            includes.push(Include::new(name, own));
            texts = earlier;
        }
        includes.reverse();
        let (text, other) = texts.split_at_checked(other_at.unwrap_or(texts.len())).ok_or(LinkError::Damaged)?;
        let input = Input { text: text.to_owned(), other: other_at.map(|_| other.to_owned()), includes };
        let other_llvm = Some(llvm.unwrap_or_else(|| FIRST_LLVM.to_owned())).filter(|llvm| llvm != LLVM_VERSION);
        Ok(Self { input, settings: settings.restored(), step, selection, view, other_llvm })
    }
}

impl Settings {
    /// As a link or a draft keeps them: with the passes that mirx has today.
    #[doc(hidden)]
    pub fn to_store(mut self) -> Self {
        self.known_passes.get_or_insert_with(todays_passes);
        self
    }

    /// From a link or a draft.
    #[doc(hidden)]
    pub fn restored(self) -> Self {
        let known = self.known_passes.unwrap_or_else(|| Pass::FIRST.map(str::to_owned).into());
        Self { known_passes: (known != todays_passes()).then_some(known), ..self }
    }
}

/// Takes out the fields that say nothing, which keeps a link short.
fn drop_unset(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !matches!(field, Value::Null | Value::Bool(false)));
        fields.values_mut().for_each(drop_unset);
    }
}

fn todays_passes() -> Vec<String> {
    Pass::all().map(|pass| pass.name.to_owned()).collect()
}
