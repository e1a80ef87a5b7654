//! Tests, exports and reductions.

use std::cell::RefCell;

use js_sys::Date;
use mirx_core::explore::{Explorer, Extract, Progress, Reducer, RowKey, RunLine, RunResult};
use serde::{Deserialize, Serialize};

use super::{Cursor, Document, Encode};
use crate::{Query, Text};

/// Chat and mail programs cut longer links.
pub const LONG_LINK: usize = 8000;

/// How long the worker reduces before it reports, and lets other queries in.
const SLICE_MS: f64 = 100.0;

thread_local! {
    static REDUCER: RefCell<Option<Reducer>> = const { RefCell::new(None) };
}

/// The text's RUN lines, and the result of the one with this index if it has a FileCheck.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RunTest(pub u32);

impl Query for RunTest {
    type Answer = (Vec<RunLine>, Option<RunResult>);

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        let (test, index) = (explorer.test(), self.0 as usize);
        let lines = test.run_lines();
        let result = lines.get(index).filter(|line| line.has_checks).and_then(|_| test.run(index));
        (lines, result)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Format {
    LitTest,
    Markdown,
    Output,
    Iframe,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub format: Format,
    /// For the formats that hold a permalink.
    pub document: Document,
    pub cursor: Cursor,
    /// The page's address, without a query or a fragment.
    pub address: String,
}

#[derive(Serialize, Deserialize)]
pub struct Exported {
    pub file_name: String,
    pub text: Text,
    pub caveats: Vec<String>,
}

impl Query for Export {
    type Answer = Result<Exported, String>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        let Self { format, document, cursor, address } = self;
        let settings = document.settings.clone();
        let link =
            |explorer: &mut Explorer, query| format!("{address}{query}#{}", Encode(document, cursor).answer(explorer));
        let (file_name, text, caveats) = match format {
            Format::LitTest => explorer.lit_test().map(|test| (test.file_name, test.text, test.caveats))?,
            Format::Markdown => {
                let (report, link) = (explorer.run(&settings), link(explorer, ""));
                let is_short = link.len() <= LONG_LINK;
                let mut export = explorer.markdown(&report, cursor.row, is_short.then_some(&link));
                export.caveats.extend((!is_short).then(|| "It has no link, which would be too long.".to_owned()));
                (export.file_name, export.text, export.caveats)
            }
            Format::Output => ("output.txt".to_owned(), explorer.output(), Vec::new()),
            Format::Iframe => {
                let source = link(explorer, "?embed").replace('&', "&amp;").replace('"', "&quot;");
                let html = format!(
                    "<iframe title=\"mirx\" width=\"100%\" height=\"520\" loading=\"lazy\"\n  src=\"{source}\"></iframe>\n"
                );
                ("embed.html".to_owned(), html, Vec::new())
            }
        };
        Ok(Exported { file_name, text: Text(text.into()), caveats })
    }
}

#[derive(Serialize, Deserialize)]
pub struct FunctionOnly;

impl Query for FunctionOnly {
    type Answer = Result<Extract, String>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.function_only()
    }
}

/// Reduces for a moment. With a row, it starts anew around that.
#[derive(Serialize, Deserialize)]
pub struct Reduce(pub Option<RowKey>);

impl Query for Reduce {
    type Answer = Result<Progress, String>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        let deadline = Date::now() + SLICE_MS;
        if let Some(row) = self.0 {
            REDUCER.set(Some(explorer.reducer(row)?));
        }
        REDUCER.with_borrow_mut(|reducer| {
            let reducer = reducer.as_mut().ok_or("The engine was restarted.")?;
            loop {
                let progress = reducer.step();
                if progress.is_done || Date::now() >= deadline {
                    return Ok(progress.clone());
                }
            }
        })
    }
}

/// Ends the reduction, and returns what it has come to if that is wanted.
#[derive(Serialize, Deserialize)]
pub struct EndReduce(pub bool);

impl Query for EndReduce {
    type Answer = Option<Result<Extract, String>>;

    fn answer(self, _: &mut Explorer) -> Self::Answer {
        let reducer = REDUCER.take()?;
        self.0.then(|| reducer.result())
    }
}
