//! The same text as other GPUs would read it, for when nothing says which GPU it is for.

use std::sync::OnceLock;

use super::environment::Environment;
use super::hints::typical_gpus;
use super::scan::Purpose;
use super::{read_for, refused};
use crate::ir::{Function, Text};
use crate::syntax::paste::Line;
use crate::syntax::{self, Source};
use crate::target::{Families, Gpu};

#[derive(Debug)]
pub struct Guesses {
    text: Text,
    environment: Environment,
    /// As they were first read. Most of their instructions are the same on each GPU, and are kept only once.
    functions: Vec<Function>,
    /// Each is read when it is first asked for.
    readings: Vec<(Gpu, OnceLock<Source>)>,
}

impl Guesses {
    pub(super) fn new(text: &str, environment: &Environment, families: Families, functions: &[Function]) -> Self {
        let readings = typical_gpus(families).map(|gpu| (gpu, OnceLock::new())).collect();
        Self { text: text.into(), environment: environment.clone(), functions: functions.to_vec(), readings }
    }

    /// `None` for a GPU that is no typical one of those that have the text's mnemonics.
    pub fn read_for(&self, gpu: Gpu) -> Option<&Source> {
        let (_, reading) = self.readings.iter().find(|(known, _)| *known == gpu)?;
        Some(reading.get_or_init(|| {
            let environment = Environment { gpu: Some(gpu), ..self.environment.clone() };
            let read = |lines: &[Line]| {
                read_for(Purpose::Functions, lines, &self.text, &environment, &self.functions).unwrap_or_else(refused)
            };
            let mut source = syntax::read_lines(&self.text, read);
            source.functions.iter_mut().zip(&self.functions).for_each(|(again, first)| again.share_with(first));
            source
        }))
    }
}
