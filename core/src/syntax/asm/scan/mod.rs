//! Goes through the expanded statements once. Each is read, known to be irrelevant, or reported.

mod directives;
mod expansion;
mod instructions;
mod sections;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::expansion::Expansion;
pub use self::instructions::is_padding;
use self::instructions::{Reader, is_elision};
use self::sections::{Reach, Sections};
use super::environment::{Environment, Missing};
use super::expand::{Construct, Expander, File, Kind, Statement, lower_case};
use super::expression::{Address, Expression, Symbols, split_name};
use super::hints::Assumption;
use super::jumps::is_local;
use super::line::spell_symbol;
use super::listing::Listing;
use super::report::Level;
use crate::ir::{Diagnostic, Inst, SourceLocation, Text};
use crate::syntax::paste::Line;
use crate::target::Gpu;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Label,
    Assignment,
    Other,
}

/// A statement, as it is needed to write it out again.
pub struct Item {
    pub role: Role,
    pub text: Text,
    pub indent: usize,
    /// A position among the lines: its own, or the outermost use of a macro or an include.
    pub line: usize,
    /// The byte of that line where it starts, if it is written there.
    pub start: Option<usize>,
    /// The lines that hold it, or that hold the use that it comes from.
    pub extent: Range<usize>,
}

pub struct Label {
    pub name: Text,
    /// Its position among the items. The name that a log's shader is given has that of the shader's first item.
    pub item: usize,
    pub is_written: bool,
    /// The position of the instruction that follows it in its section, or else the number of instructions.
    pub next: usize,
}

pub struct Code {
    pub inst: Inst,
    /// Its position among the items.
    pub item: usize,
    /// The position of the next instruction in its section.
    pub follower: Option<usize>,
    pub address: Address,
    /// The address that a listing gives.
    pub listed: Option<u64>,
    /// Where a branch leads, unless that is a plain number.
    pub target: Option<Expression>,
    /// The GPU that it was read for, and what the last directive above it named.
    pub gpu: Gpu,
    pub declared: Option<Gpu>,
}

#[derive(Default)]
pub struct Scanned {
    pub items: Vec<Item>,
    pub code: Vec<Code>,
    /// In the order of [`Label::next`].
    pub labels: Vec<Label>,
    pub constructs: Vec<Construct>,
    /// Whether the text that a use gives depends on how many uses came before it.
    pub counts_uses: bool,
    /// As they stand at the end.
    pub symbols: Symbols,
    /// The address after the last instruction, if nothing follows it in its section.
    pub end: Option<Address>,
    /// The symbols that directives declare to be functions, and to be kernels.
    pub functions: FxHashSet<Text>,
    pub kernels: FxHashSet<Text>,
    /// The kernels whose descriptors switch `MEM_ORDERED` off.
    pub unordered: FxHashSet<Text>,
    /// Whether directives, or else operands, show 64 lanes.
    pub is_wave64: bool,
    /// Whether XNACK is on, if the target directive says.
    pub xnack: Option<bool>,
    /// The positions of the items that were not understood, and of those that the assembler refuses.
    pub gaps: Vec<usize>,
    pub errors: Vec<usize>,
    /// The position of the first item that a fault in the macro language may have changed.
    pub in_doubt_from: Option<usize>,
    pub diagnostics: Vec<Diagnostic>,
    pub missing: Vec<Missing>,
    /// What `mirx expand` prints, if that was asked for.
    pub expansion: String,
}

/// What is scanned.
pub struct Input<'a> {
    pub lines: &'a [Line<'a>],
    pub listing: &'a Listing,
    pub environment: &'a Environment,
    pub prints_expansion: bool,
}

struct Scanner<'a> {
    lines: &'a [Line<'a>],
    environment: &'a Environment,
    expander: Expander<'a>,
    reader: Reader,
    sections: Sections,
    out: Scanned,
    expansion: Option<Expansion>,
    is_log: bool,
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
    let Input { lines, listing, environment, prints_expansion } = *input;
    let find_file = |name: &str| environment.include(name);
    let mut scanner = Scanner {
        lines,
        environment,
        expander: Expander::new(lines, file, environment.predefined(assumption.gpu), &find_file),
        reader: Reader::new(environment, assumption.gpu, assumption.families.is_none()),
        sections: Sections::new(),
        out: Scanned::default(),
        expansion: prints_expansion.then(|| Expansion::new(environment)),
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
            scanner.start_shader();
        }
        scanner.statement(&statement);
    }
    scanner.finish()
}

impl Scanner<'_> {
    fn next_statement(&mut self) -> Option<Statement> {
        self.expander.symbols_mut().here = Some(self.sections.current().here);
        let said = if self.out.items.is_empty() { 0 } else { self.expander.report.diagnostics.len() };
        let statement = self.expander.next_statement();
        // A list that grows is copied, and takes three times its size meanwhile.
        if let Some(count) = self.expander.forecast.take().filter(|_| statement.is_some()) {
            self.out.items.reserve(count);
            self.out.code.reserve(count);
        }
        if self.expander.report.diagnostics[said..].iter().any(|diagnostic| diagnostic.is_gap) {
            self.out.in_doubt_from.get_or_insert(self.out.items.len());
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
                && self.out.code[count - 1].item + 1 == self.out.items.len()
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
        self.out.gaps.push(self.out.items.len() - 1);
        self.say(Diagnostic::gap, statement, message);
    }

    fn record(&mut self, statement: &Statement, role: Role) {
        let Statement { text, site, extent, indent, .. } = statement;
        let item = Item {
            role,
            text: text.clone(),
            indent: *indent,
            line: site.line,
            start: site.start,
            extent: extent.clone(),
        };
        if let Some(expansion) = &mut self.expansion {
            expansion.push(statement, &item, self.expander.symbols());
        }
        self.out.items.push(item);
    }

    fn statement(&mut self, statement: &Statement) {
        match statement.kind {
            Kind::Label => {
                self.label(statement.text.clone(), true);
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

    fn label(&mut self, name: Text, is_written: bool) {
        let section = self.sections.current();
        if section.reach != Reach::Running && !is_marker(&name) {
            section.reach = if self.objects.contains(&name) { Reach::Unreached } else { Reach::Labelled };
        }
        section.labels.push(self.out.labels.len());
        if !is_local(&name) {
            self.described = Some(name.clone());
        }
        self.out.labels.push(Label { name, item: self.out.items.len(), is_written, next: 0 });
    }

    /// A log names no function. A shader's prolog and epilog are listed apart from it, but run on into each other.
    fn start_shader(&mut self) {
        if self.sections.current().reach != Reach::Running {
            let name = Text::from(format!("shader{}", self.out.kernels.len() + 1));
            self.out.kernels.insert(name.clone());
            self.label(name, false);
        }
    }

    fn declare_gpu(&mut self, gpu: Option<Gpu>) {
        self.declared = gpu.or(self.declared);
        if let Some(gpu) = gpu.filter(|_| self.environment.gpu_override.is_none()) {
            self.reader = Reader::new(self.environment, gpu, true);
            self.environment.define_version(gpu, self.expander.symbols_mut());
        }
    }
}

/// The labels that compilers leave for debug information.
pub fn is_marker(label: &str) -> bool {
    label.starts_with(".Ltmp") || label.starts_with(".Lfunc_")
}

/// A line that says the same on its own. Metadata needs its indentation.
impl std::fmt::Display for Item {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.role {
            Role::Label => write!(out, "{}:", spell_symbol(&self.text)),
            Role::Assignment | Role::Other => write!(out, "{:indent$}{}", "", self.text, indent = self.indent),
        }
    }
}
