//! Permalinks. Deflating a large text takes a while, so this is the worker's job too.

use mirx_core::explore::{Explorer, LinkError, Permalink, Settings, ViewState};
use serde::{Deserialize, Serialize};

use super::{Bookmark, Cursor};
use crate::{Query, Source};

/// All that a permalink or a draft restores, but for the cursor.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub source: Source,
    pub settings: Settings,
    /// What the views want restored, each under keys of its own.
    pub view: ViewState,
}

impl Document {
    pub fn new(source: Source) -> Self {
        let mut settings = Settings::default();
        (settings.preview_virtual, settings.late_passes) = (true, true);
        Self { source, settings, view: ViewState::default() }
    }
}

/// The fragment of a permalink, without its `#`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Encode(pub Document, pub Cursor);

impl Query for Encode {
    type Answer = String;

    fn answer(self, explorer: &mut Explorer) -> String {
        let Self(Document { source, settings, view }, cursor) = self;
        let Bookmark { step, selection } = cursor.bookmark(explorer);
        let mut link = Permalink::default();
        (link.input, link.settings, link.view) = (source.into(), settings, view);
        (link.step, link.selection) = (step, selection);
        link.encode()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Decode(pub String);

impl Query for Decode {
    /// With the release of LLVM that it was made for, if that is another.
    type Answer = Result<(Document, Bookmark, Option<String>), LinkError>;

    fn answer(self, _: &mut Explorer) -> Self::Answer {
        let Permalink { input, settings, step, selection, view, other_llvm, .. } = Permalink::decode(&self.0)?;
        Ok((Document { source: input.into(), settings, view }, Bookmark { step, selection }, other_llvm))
    }
}
