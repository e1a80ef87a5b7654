//! The views beside the diff, and the grading of lessons.

use mirx_core::explore::{self, Explorer, GpuComparison, Graph, Mark, RowKey, Section};
use serde::{Deserialize, Serialize};

use crate::Query;

/// The last run beside the same on this GPU, or on one that the engine suggests.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CompareGpus(pub Option<String>);

impl Query for CompareGpus {
    /// With the name of that GPU.
    type Answer = (String, Result<GpuComparison, String>);

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        let other = self.0.or_else(|| explorer.other_gpu()).unwrap_or_default();
        let comparison = explorer.compare_gpus(&other);
        (other, comparison)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FlowGraph;

impl Query for FlowGraph {
    type Answer = Option<Graph>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.graph()
    }
}

/// A wait's immediate or its counts, on each generation.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Calculate(pub String);

impl Query for Calculate {
    type Answer = Result<Vec<Section>, String>;

    fn answer(self, _: &mut Explorer) -> Self::Answer {
        explore::calculate_wait(&self.0)
    }
}

/// An instruction's kind, counters and latency.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Describe(pub RowKey);

impl Query for Describe {
    type Answer = Option<String>;

    fn answer(self, explorer: &mut Explorer) -> Self::Answer {
        explorer.describe(self.0)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Grade {
    pub start: String,
    pub answer: String,
    pub goals: String,
}

impl Query for Grade {
    type Answer = Vec<Mark>;

    fn answer(self, _: &mut Explorer) -> Self::Answer {
        explore::grade(&self.start, &self.answer, &self.goals)
    }
}
