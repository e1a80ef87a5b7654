//! Every query. To add one, implement [`Query`] for it and name it in the list below.

mod diff;
mod link;
mod repro;
mod run;
mod views;
mod wave;

use mirx_core::explore::Explorer;
use wasm_bindgen::JsValue;

use crate::{Query, Registered};
pub use diff::*;
pub use link::*;
pub use repro::*;
pub use run::*;
pub use views::*;
pub use wave::*;

macro_rules! register {
    ($($query:ident),* $(,)?) => {
        $(impl Registered for $query {
            const NAME: &'static str = stringify!($query);
        })*

        /// Answers the query of this name. For the worker.
        pub fn dispatch(name: &str, query: JsValue, explorer: &mut Explorer) -> Result<JsValue, JsValue> {
            match name {
                $($query::NAME => Ok(answer::<$query>(query, explorer)?),)*
                _ => Err(format!("unknown query {name}").into()),
            }
        }
    };
}

register![
    Run,
    Gpus,
    Output,
    CheckDebug,
    Window,
    RowAtLine,
    StepAt,
    Explain,
    AuditWaits,
    Encode,
    Decode,
    WaveAt,
    Timelines,
    Replay,
    CompareGpus,
    FlowGraph,
    Calculate,
    Describe,
    Grade,
    RunTest,
    Export,
    FunctionOnly,
    Reduce,
    EndReduce
];

fn answer<Q: Query>(query: JsValue, explorer: &mut Explorer) -> Result<JsValue, serde_wasm_bindgen::Error> {
    serde_wasm_bindgen::to_value(&serde_wasm_bindgen::from_value::<Q>(query)?.answer(explorer))
}
