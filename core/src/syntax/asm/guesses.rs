//! The same text as other GPUs would read it, for when nothing says which GPU it is for.

use std::sync::OnceLock;

use super::environment::Environment;
use super::hints::typical_gpus;
use crate::ir::Text;
use crate::syntax::{self, Source};
use crate::target::{Families, Gpu};

#[derive(Debug)]
pub struct Guesses {
    text: Text,
    environment: Environment,
    /// Each is read when it is first asked for.
    readings: Vec<(Gpu, OnceLock<Source>)>,
}

impl Guesses {
    pub(super) fn new(text: &str, environment: &Environment, families: Families) -> Self {
        let readings = typical_gpus(families).map(|gpu| (gpu, OnceLock::new())).collect();
        Self { text: text.into(), environment: environment.clone(), readings }
    }

    /// `None` for a GPU that is no typical one of those that have the text's mnemonics.
    pub fn read_for(&self, gpu: Gpu) -> Option<&Source> {
        let (_, reading) = self.readings.iter().find(|(known, _)| *known == gpu)?;
        let environment = || Environment { gpu: Some(gpu), ..self.environment.clone() };
        Some(reading.get_or_init(|| syntax::read_in(&self.text, &environment())))
    }
}
