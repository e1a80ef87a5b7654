//! The texts that were handed in, before any setting applies.

use std::cell::RefCell;
use std::rc::Rc;

use crate::findings::offsets::Locator;
use crate::ir::{Place, Span};
use crate::lit::test::Test;
use crate::progress::Monitor;
use crate::records::{Include, Input};
use crate::syntax::asm::{self, Environment};
use crate::syntax::{self, Source};

pub struct Readings {
    pub input: Reading,
    pub other: Option<Reading>,
    pub test: Test,
    pub includes: Vec<asm::Include>,
    /// One for each of `includes`.
    included: Vec<Locator<'static>>,
    pub monitor: Monitor,
}

impl Readings {
    pub fn new(Input { text, other, includes }: Input, monitor: Monitor) -> Self {
        [&text].into_iter().chain(&other).for_each(|text| monitor.start_reading(text));
        Self {
            test: Test::new(&text).with_monitor(monitor.clone()),
            input: Reading::new(text, false),
            other: other.map(|other| Reading::new(other, true)),
            includes: includes.iter().map(Include::shared).collect(),
            included: includes.into_iter().map(|include| Locator::new(include.text, false)).collect(),
            monitor,
        }
    }

    /// A line as it is written, without its indentation. Of two texts, the second is meant.
    pub fn line_at(&self, place: &Place) -> Option<&str> {
        let locator = match &place.file {
            Some(file) => &self.included[Include::position(self.includes.iter().map(|it| &*it.name), file)?],
            None => &self.other.as_ref().unwrap_or(&self.input).locator,
        };
        let found = locator.locate(&Span::line(place.line))?;
        Some(&locator.text()[found.start_byte as usize..found.end_byte as usize])
    }
}

/// A text, and what was read from it.
pub struct Reading {
    pub locator: Locator<'static>,
    /// Assembly has no functions here, since they depend on the settings.
    pub source: Rc<Source>,
    /// What assembly was last read as.
    assembly: RefCell<Option<(Environment, Rc<Source>)>>,
}

impl Reading {
    fn new(text: String, is_other: bool) -> Self {
        let source = Rc::new(syntax::read_unless_assembly(&text));
        Self { source, locator: Locator::new(text, is_other), assembly: RefCell::default() }
    }

    pub fn source_in(&self, environment: Environment) -> Rc<Source> {
        if self.source.form != syntax::Form::Assembly {
            return Rc::clone(&self.source);
        }
        let kept = self.assembly.take().filter(|(last, _)| *last == environment);
        let source = kept.map_or_else(|| Rc::new(syntax::read_in(self.text(), &environment)), |(_, source)| source);
        self.assembly.replace(Some((environment, Rc::clone(&source))));
        source
    }

    pub fn is_timeline(&self) -> bool {
        self.source.log.as_ref().is_some_and(|log| log.is_timeline())
    }

    pub fn text(&self) -> &str {
        self.locator.text()
    }
}
