//! What the page shows, and the ways to change it.
//!
//! There is one [`State`], replaced whole at each change. Components read it with [`use_page`], and anything may
//! call [`update`] or [`change`]. When the text or the settings change, the engine runs again by itself.

pub mod address;
mod choices;
pub mod drafts;
pub mod editing;
pub mod engine;
pub mod examples;
pub mod following;
mod latest;
pub mod lessons;
mod messages;
mod query;
mod run;
pub mod shrinking;
mod signal;
pub mod speed;
mod store;

use std::rc::Rc;

use mirx_core::explore::{Form, Frame, Pass, Report, RowKey, Severity, Uses, short_tuples};
use mirx_web::Source;
use mirx_web::queries::{Aim, Cursor, Document, Reveal};

pub use choices::{
    go_to_line, select, set_flag, set_settings, set_view, show_function, show_in_diff, show_pass, toggle_pass,
};
pub use editing::{edit_source, replace_source};
pub use latest::Latest;
pub use messages::{alert, copy, toast};
pub use query::{use_loaded, use_query, use_slow_query};
pub use run::{Pause, Run, SCREEN, Screen, run};
use shrinking::Shrinking;
pub use signal::{Signal, use_signal};
use speed::Speed;
pub use store::{change, get, redraw, update, use_page, watch};

/// The view's key for the tab of the middle pane.
pub const VIEW: &str = "view";
/// The view's flag for folding the rows that are far from any change.
pub const FOLD: &str = "fold";
/// The view's key for the reader's choice of tuples, `short` or `full`.
pub const TUPLES: &str = "tuples";
/// The view's key for the moves of the wave.
pub const WAVE_SCRIPT: &str = "wave";

/// How many unchanged rows stay listed around a change when the rest is folded.
const CONTEXT_ROWS: u32 = 3;
/// The first screen lets no row run off, so with less room than this it starts with short tuples.
const FIRST_SCREEN_COLUMNS: u32 = 64;
/// What the diff is taken to have room for until it is measured.
const USUAL_COLUMNS: u32 = 66;

#[derive(Clone)]
pub struct State {
    pub document: Document,
    /// Counts the documents that have been opened.
    pub opened: u32,
    /// Whether the text is the user's own work, rather than a link's or an example's.
    pub edited: bool,
    /// Counts the edits that the page has made to the text for the user.
    pub page_edits: u32,
    /// The example that the text is, until it is edited.
    pub example: Option<Rc<examples::Example>>,
    pub run: Rc<Run>,
    pub cursor: Cursor,
    /// Where the next run should put the cursor. `None` keeps the selection.
    pub aim: Option<Aim>,
    /// The last request to scroll the diff.
    pub reveal: Request<Reveal>,
    /// The line of a text that the user last went to.
    pub visit: Request<(Which, u32)>,
    /// How many characters of code the diff has room for.
    pub columns: u32,
    /// Whether the diff is stepping by itself.
    pub playing: bool,
    /// Whether the wave is.
    pub is_wave_playing: bool,
    pub speed: Speed,
    pub shrinking: Shrinking,
    pub engine: engine::Status,
    /// A message that stays until it is dismissed.
    pub alert: Option<(Severity, String)>,
    pub toast: Option<String>,
}

/// The last of a series of requests. Its number tells it from an earlier one for the same thing.
#[derive(Clone)]
pub struct Request<T> {
    pub wanted: Option<T>,
    pub number: u32,
}

impl<T> Request<T> {
    const NONE: Self = Self { wanted: None, number: 0 };

    pub fn make(&mut self, wanted: T) {
        (self.wanted, self.number) = (Some(wanted), self.number + 1);
    }
}

/// One of the texts of a [`Source`].
#[derive(Clone, PartialEq)]
pub enum Which {
    First,
    Second,
    Included(String),
}

impl Default for State {
    fn default() -> Self {
        Self {
            document: Document::new(Source::default()),
            opened: 0,
            edited: false,
            page_edits: 0,
            example: None,
            run: Rc::default(),
            cursor: Cursor::default(),
            aim: None,
            reveal: Request::NONE,
            visit: Request::NONE,
            columns: USUAL_COLUMNS,
            playing: false,
            is_wave_playing: false,
            speed: Speed::stored(),
            shrinking: Shrinking::No,
            engine: engine::Status::Ready,
            alert: None,
            toast: None,
        }
    }
}

impl State {
    pub fn report(&self) -> &Report {
        &self.run.report
    }

    /// Whether the report is about the document as it now is.
    pub fn is_current(&self) -> bool {
        self.run.is_of(self)
    }

    /// Whether what came of `run` must not be shown any longer: the document has changed since, and the answer on that
    /// is slow in coming, or will not come. A quick answer takes the old one's place with no flicker.
    pub fn outdates(&self, run: &Run) -> bool {
        self.engine != engine::Status::Ready && run.number > 0 && !run.is_of(self)
    }

    /// Whether the text is a log, or two, so that its passes are LLVM's own.
    pub fn is_of_logs(&self) -> bool {
        let Report { form, passes, .. } = self.report();
        *form == Form::Timeline || (*form == Form::Comparison && passes.len() > 1)
    }

    /// What the user asked for, which the report echoes a moment later.
    pub fn is_enabled(&self, pass: &Pass) -> bool {
        match &self.document.settings.passes {
            Some(passes) if pass.can_toggle => passes.contains(&pass.id),
            _ => pass.enabled,
        }
    }

    /// What the diff shows.
    pub fn frame(&self) -> Frame {
        Frame::new(self.cursor.step, self.flag(FOLD).then_some(CONTEXT_ROWS)).with_uses(Uses::Folded)
    }

    /// The same once all steps are played.
    pub fn last_frame(&self) -> Frame {
        let mut frame = self.frame();
        frame.step = None;
        frame
    }

    /// The line to go to, if it is in this text, and the number of the request.
    pub fn line_in(&self, text: &Which) -> Option<(u32, u32)> {
        let (which, line) = self.visit.wanted.as_ref()?;
        (which == text).then_some((*line, self.visit.number))
    }

    /// A value of the views' own, as [`set_view`] left it.
    pub fn view(&self, key: &str) -> Option<&str> {
        self.document.view.get(key)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.view(key).is_some()
    }

    pub fn is_first_screen(&self) -> bool {
        self.example.as_ref().is_some_and(|example| example.is_first_screen)
    }

    /// Whether `$vgpr4_vgpr5` is written as `v[4:5]`: by the reader's choice, or else for lack of room.
    pub fn has_short_tuples(&self) -> bool {
        let needed = if self.is_first_screen() { FIRST_SCREEN_COLUMNS } else { self.run.matrix_opcode_end };
        self.view(TUPLES).map_or(needed > self.columns, |choice| choice == "short")
    }

    /// Code with its tuples as the diff has them.
    pub fn spell(&self, code: &str) -> String {
        if self.has_short_tuples() { short_tuples(code) } else { code.to_owned() }
    }

    /// Selects a row, and scrolls the diff to it.
    pub fn select(&mut self, row: RowKey) {
        self.cursor.row = Some(row);
        self.reveal.make(Reveal::Row(row));
    }

    /// Shows another function, at its first change or error.
    pub fn aim_at_function(&mut self, name: String) {
        // Another function of a log may have been through other passes.
        if self.report().form == Form::Timeline {
            self.document.settings.only = None;
        }
        (self.document.settings.function, self.aim) = (Some(name), Some(Aim::FirstChange));
    }

    /// Drops the wave's moves, which were made in another text or function.
    fn restart_wave(&mut self) {
        self.is_wave_playing = false;
        self.document.view.set(WAVE_SCRIPT, None);
    }
}
