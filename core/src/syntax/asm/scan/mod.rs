//! Goes through the expanded statements once. Each is read, known to be irrelevant, or reported.

mod directives;
mod expansion;
mod instructions;
mod scanned;
mod sections;

use std::iter::Peekable;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::expansion::Expansion;
use self::instructions::Reader;
pub use self::instructions::is_padding;
pub use self::scanned::{Code, Item, Label, Role, Scanned};
use self::sections::{Reach, Sections};
use super::environment::Environment;
use super::expand::{Expander, File, Kind, Statement, lower_case};
use super::expression::split_name;
use super::hints::Assumption;
use super::jumps::is_local;
use super::listing::Listing;
use super::report::Level;
use crate::ir::{Diagnostic, Function, Inst, SourceLocation, Text};
use crate::progress::{Milestone, Nth};
use crate::syntax::density;
use crate::syntax::paste::{Line, is_elision};
use crate::target::Gpu;

const STATEMENTS_PER_MILESTONE: usize = 4096;

/// What the text is scanned for, which decides what is kept of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Functions,
    /// The functions, and the text round them.
    Rewrite,
    /// Only the text that `mirx expand` prints.
    Expand,
}

/// What is scanned.
pub struct Input<'a> {
    pub lines: &'a [Line<'a>],
    pub listing: &'a Listing,
    pub environment: &'a Environment,
    pub purpose: Purpose,
    /// What the same text gave for another GPU.
    pub earlier: &'a [Function],
}

struct Scanner<'a> {
    lines: &'a [Line<'a>],
    environment: &'a Environment,
    expander: Expander<'a>,
    reader: Reader,
    /// The instructions of [`Input::earlier`] that are still to come.
    earlier: Peekable<Box<dyn Iterator<Item = &'a Arc<Inst>> + 'a>>,
    sections: Sections,
    out: Scanned,
    purpose: Purpose,
    expansion: Option<Expansion>,
    is_log: bool,
    /// Whether a listing gave the last instruction an address.
    follows_listed: bool,
    declared: Option<Gpu>,
    declared_wave64: Option<bool>,
    /// The symbols that directives declare to be data.
    objects: FxHashSet<Text>,
    /// The kernel that a descriptor here is about: the last that was named, or whose label it follows.
    described: Option<Text>,
    /// By the numbers that `.file` gives them.
    files: FxHashMap<u32, Text>,
    location: Option<SourceLocation>,
    /// The number of items at the last data that was reported.
    last_data: Option<usize>,
    /// The parser's warnings that were given.
    warnings: FxHashSet<String>,
}

/// An error refuses the whole text.
pub fn scan(input: &Input, file: File, assumption: &Assumption) -> Result<Scanned, Diagnostic> {
    let Input { lines, listing, environment, purpose, earlier } = *input;
    let room = density::room(lines, if purpose == Purpose::Expand { density::EXPANDED_LINE } else { density::LINE })?;
    let find_file = |name: &str| environment.include(name);
    let earlier: Box<dyn Iterator<Item = _>> = Box::new(earlier.iter().flat_map(Function::shared_insts));
    let mut scanner = Scanner {
        lines,
        environment,
        expander: Expander::new(lines, file, environment.predefined(assumption.gpu), &find_file),
        reader: Reader::new(environment, assumption.gpu, assumption.families.is_none()),
        earlier: earlier.peekable(),
        sections: Sections::new(),
        out: Scanned { room, ..Scanned::default() },
        expansion: (purpose == Purpose::Expand).then(|| Expansion::new(environment)),
        purpose,
        follows_listed: false,
        is_log: !listing.shaders.is_empty(),
        declared: assumption.declared,
        declared_wave64: None,
        objects: FxHashSet::default(),
        described: None,
        files: FxHashMap::default(),
        location: None,
        last_data: None,
        warnings: FxHashSet::default(),
    };
    let mut shaders = listing.shaders.iter().peekable();
    while let Some(statement) = scanner.next_statement() {
        if shaders.next_if(|&&start| start <= statement.site.line).is_some() {
            scanner.start_shader(&statement);
        }
        scanner.statement(&statement);
        if scanner.out.item_count.is_multiple_of(STATEMENTS_PER_MILESTONE) {
            environment.monitor.reach(Milestone::Line(Nth::new(statement.extent.start, lines.len())));
        }
        let weight = density::CODE * (scanner.out.code.len() + scanner.out.labels.len());
        scanner.out.room = (room + scanner.expander.spent()).checked_sub(weight).ok_or_else(density::too_dense)?;
    }
    scanner.finish()
}

impl Scanner<'_> {
    fn next_statement(&mut self) -> Option<Statement> {
        self.expander.symbols_mut().here = Some(self.sections.current().here);
        let said = if self.out.item_count == 0 { 0 } else { self.expander.report.diagnostics.len() };
        let statement = self.expander.next_statement();
        // A list that grows is copied, and takes three times its size meanwhile.
        if statement.is_some()
            && self.purpose != Purpose::Expand
            && let Some(count) = self.expander.forecast.take()
        {
            self.out.items.reserve(if self.purpose == Purpose::Rewrite { count } else { 0 });
            self.out.code.reserve(count);
        }
        if self.expander.report.diagnostics[said..].iter().any(|diagnostic| diagnostic.is_gap) {
            self.out.in_doubt_from.get_or_insert(self.out.item_count);
        }
        statement
    }

    fn finish(mut self) -> Result<Scanned, Diagnostic> {
        if self.expander.is_refused()
            && let Some(refusal) = self.expander.report.diagnostics.pop()
        {
            return Err(refusal);
        }
        let count = self.out.code.len();
        for section in self.sections.all() {
            for &label in &section.labels {
                self.out.labels[label].next = count;
            }
            if section.last.is_some_and(|last| last + 1 == count)
                && self.out.code[count - 1].item + 1 == self.out.item_count
            {
                self.out.end = Some(section.here);
            }
        }
        self.out.labels.sort_by_key(|label| label.next);
        Ok(Scanned {
            counts_uses: self.expander.counts_uses(),
            symbols: std::mem::take(self.expander.symbols_mut()),
            constructs: self.expander.constructs,
            is_wave64: self.declared_wave64.unwrap_or(self.out.is_wave64),
            diagnostics: self.expander.report.diagnostics,
            missing: self.expander.report.missing,
            expansion: self.expansion.map(|expansion| expansion.text).unwrap_or_default(),
            ..self.out
        })
    }

    fn say(&mut self, level: Level, statement: &Statement, message: impl Into<String>) {
        self.expander.report.say_at(level, &statement.site, 0..statement.text.len(), message);
    }

    /// Reports the statement that was recorded last.
    fn gap(&mut self, statement: &Statement, message: impl Into<String>) {
        self.out.gaps.push(self.out.item_count - 1);
        self.say(Diagnostic::gap, statement, message);
    }

    fn record(&mut self, statement: &Statement, role: Role) {
        let Statement { text, site, extent, indent, .. } = statement;
        let item = || Item { role, text: text.clone(), indent: *indent, start: site.start, extent: extent.clone() };
        self.out.item_count += 1;
        if let Some(expansion) = &mut self.expansion {
            return expansion.push(statement, &item(), self.expander.symbols());
        }
        if self.purpose == Purpose::Rewrite {
            self.out.items.push(item());
        }
        if super::resources::may_be_field(text) {
            self.out.fields.push(text.clone());
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement.kind {
            Kind::Label => {
                self.label(statement, statement.text.clone(), true);
                self.record(statement, Role::Label);
            }
            Kind::Assignment(_) => self.record(statement, Role::Assignment),
            Kind::Other => {
                self.record(statement, Role::Other);
                let (word, operands) = split_name(&statement.text);
                if word.starts_with('.') && !is_elision(&statement.text) {
                    self.directive(statement, &lower_case(word), operands.trim_ascii_start());
                } else {
                    self.instruction_or_junk(statement, word);
                }
            }
        }
    }

    fn label(&mut self, statement: &Statement, name: Text, is_written: bool) {
        let section = self.sections.current();
        if section.reach != Reach::Running && !is_marker(&name) {
            section.reach = if self.objects.contains(&name) { Reach::Unreached } else { Reach::Labelled };
        }
        if !is_local(&name) {
            self.described = Some(name.clone());
        }
        if self.purpose != Purpose::Expand {
            section.labels.push(self.out.labels.len());
            let line = self.expander.report.line_number(&statement.site);
            self.out.labels.push(Label { name, item: self.out.item_count, is_written, line, next: 0 });
        }
    }

    /// A log names no function. A shader's prolog and epilog are listed apart from it, but run on into each other.
    fn start_shader(&mut self, first: &Statement) {
        if self.sections.current().reach != Reach::Running {
            let name = Text::from(format!("shader{}", self.out.kernels.len() + 1));
            self.out.kernels.insert(name.clone());
            self.label(first, name, false);
        }
    }

    fn declare_gpu(&mut self, gpu: Option<Gpu>) {
        self.declared = gpu.or(self.declared);
        if let (Some(gpu), None) = (gpu, self.environment.gpu_override) {
            self.reader = Reader::new(self.environment, gpu, true);
            self.environment.define_version(gpu, self.expander.symbols_mut());
        }
    }
}

/// The labels that compilers leave for debug information.
pub fn is_marker(label: &str) -> bool {
    label.starts_with(".Ltmp") || label.starts_with(".Lfunc_")
}
