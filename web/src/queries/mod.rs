//! Every query. To add one, implement [`Query`] for it and name it in the list below.

mod checks;
mod diff;
mod leads;
mod lessons;
mod link;
mod loops;
mod repro;
mod run;
mod scenes;
mod views;
mod wave;

use js_sys::Array;
use mirx_core::explore::Explorer;

use crate::{Query, Registered, wire};
pub use checks::*;
pub use diff::*;
pub use leads::*;
pub use lessons::*;
pub use link::*;
pub use loops::*;
pub use repro::*;
pub use run::*;
pub use scenes::*;
pub use views::*;
pub use wave::*;

macro_rules! register {
    ($($query:ident),* $(,)?) => {
        $(impl Registered for $query {
            const NAME: &'static str = stringify!($query);
        })*

        /// Answers the query of this name. For the worker.
        pub fn dispatch(name: &str, query: &Array, explorer: &mut Explorer) -> Option<Array> {
            match name {
                $($query::NAME => answer::<$query>(query, explorer),)*
                _ => None,
            }
        }
    };
}

register![
    Run,
    Output,
    CheckDebug,
    Window,
    SetOpen,
    Locate,
    Seek,
    HasMatch,
    ListLandmarks,
    OtherLine,
    RowAtLine,
    Scenes,
    Explain,
    AuditWaits,
    Judge,
    Encode,
    Decode,
    WaveAt,
    Timelines,
    Loops,
    CostliestFunction,
    Replay,
    CompareGpus,
    FlowGraph,
    Calculate,
    Describe,
    Grade,
    CheckLesson,
    CompareWaits,
    Variables,
    RunTest,
    CheckLines,
    CheckedFunction,
    ReviewPatch,
    Export,
    FunctionOnly,
    Reduce,
    EndReduce
];

fn answer<Q: Query>(query: &Array, explorer: &mut Explorer) -> Option<Array> {
    wire::write(&wire::read::<Q>(query)?.answer(explorer))
}
