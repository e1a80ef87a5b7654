//! The user's text. It stays a JavaScript string on its way from the editor to the worker and to storage, so the
//! page never copies it, however large it is.

use js_sys::{JsString, RegExp};
use mirx_core::explore::{Include, Input};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_wasm_bindgen::preserve;

use crate::wire;

#[derive(Clone, PartialEq)]
pub struct Text(pub JsString);

// Of our two formats, the one for storage is "readable", and the one for the worker is not.
impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return preserve::serialize(&self.0, serializer);
        }
        wire::put_text(&self.0);
        serializer.serialize_unit()
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(if deserializer.is_human_readable() {
            preserve::deserialize(deserializer)?
        } else {
            wire::take_text()
        }))
    }
}

impl Text {
    /// With line ends as the editor holds them, so that the engine's offsets are the editor's.
    pub fn with_unix_lines(text: &JsString) -> Self {
        Self(text.replace_by_pattern(&RegExp::new("\r\n?", "g"), "\n"))
    }

    /// With the UTF-16 code units from `start` to `end` replaced.
    pub fn spliced(&self, start: u32, end: u32, replacement: &str) -> Self {
        Self(self.0.slice(0, start).concat(&replacement.into()).concat(&self.0.slice(end, self.0.length())))
    }
}

impl Default for Text {
    fn default() -> Self {
        Self("".into())
    }
}

/// An [`Input`] as the page holds it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub text: Text,
    pub other: Option<Text>,
    #[serde(default)]
    pub includes: Vec<IncludedFile>,
}

/// An [`Include`] as the page holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct IncludedFile {
    pub name: String,
    pub text: Text,
}

impl Source {
    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        let Self { text, other, includes } = self;
        [text].into_iter().chain(other).chain(includes.iter().map(|file| &file.text))
    }

    /// Adds a file, in the place of any that has its name.
    pub fn include(&mut self, file: IncludedFile) {
        match self.includes.iter_mut().find(|old| old.name == file.name) {
            Some(old) => *old = file,
            None => self.includes.push(file),
        }
    }
}

impl From<Source> for Input {
    fn from(source: Source) -> Self {
        let mut input = Input::new(source.text.0);
        input.other = source.other.map(|other| other.0.into());
        input.includes = source.includes.into_iter().map(|file| Include::new(file.name, file.text.0)).collect();
        input
    }
}

impl From<Input> for Source {
    fn from(input: Input) -> Self {
        let text = |text: String| Text::with_unix_lines(&text.into());
        let file = |include: Include| IncludedFile { name: include.name, text: text(include.text) };
        let includes = input.includes.into_iter().map(file).collect();
        Self { text: text(input.text), other: input.other.map(text), includes }
    }
}
