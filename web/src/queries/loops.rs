//! The loops in the model of time.

use js_sys::Date;
use mirx_core::explore::{Explorer, FunctionLoops, Latencies};
use serde::{Deserialize, Serialize};

use crate::Query;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Loops(pub Latencies);

impl Query for Loops {
    type Answer = Option<FunctionLoops>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.loops(self.0)
    }
}

/// The name of the function that has the costliest loop.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CostliestFunction(pub Latencies);

impl Query for CostliestFunction {
    type Answer = Option<String>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        /// Nothing else is answered meanwhile, so the rest of a larger file is passed over.
        const PATIENCE_MS: f64 = 1000.0;
        let deadline = Date::now() + PATIENCE_MS;
        explorer.function_with_costliest_loop(self.0, &|| Date::now() >= deadline)
    }
}
