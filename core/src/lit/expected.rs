//! CHECK lines as the code that they expect, without running anything.

use rustc_hash::FxHashMap;

use super::filecheck::{Kind, Mention};
use crate::diff::{Language, Stall};
use crate::ir::Text;
use crate::pipeline::{Basis, Options, Run, run_function};
use crate::syntax::dump::without_comment;
use crate::syntax::paste::{Line, directive_name, is_mir};
use crate::syntax::{Source, asm, mir};
use crate::target::{Mnemonic, Subtarget};

/// Words before a colon that lit reads, or that comments are known by.
const NO_PREFIXES: [&str; 11] =
    ["RUN", "COM", "DEFINE", "REDEFINE", "REQUIRES", "UNSUPPORTED", "XFAIL", "NOTE", "TODO", "FIXME", "XXX"];

/// What the scripts that update tests write for nothing, and for brackets.
const ESCAPES: [(&str, &str); 6] =
    [("{{$}}", ""), ("{{^}}", ""), ("{{  $}}", ""), ("{{ *}}", ""), (r"{{\[}}", "["), (r"{{\]}}", "]")];

/// A CHECK line of any prefix.
#[derive(Clone, Debug)]
pub struct Directive<'a> {
    pub line: u32,
    pub prefix: &'a str,
    pub kind: Kind,
    pub pattern: &'a str,
}

impl<'a> Directive<'a> {
    /// `known` are the prefixes of the RUN lines. Another word counts only with a suffix or an instruction after it.
    pub fn of(line: &Line<'a>, known: &dyn Fn(&str) -> bool) -> Option<Self> {
        let name = directive_name(line.text)?;
        let suffixes = ["-NEXT", "-SAME", "-EMPTY", "-LABEL", "-NOT", "-DAG"];
        let stem = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix));
        let prefix = stem.or_else(|| Some(name.split_once("-COUNT-")?.0)).unwrap_or(name);
        let mention = Mention::find(line.text, &[prefix], &[])?;
        let directive = Self { line: line.number, prefix, kind: mention.kind.ok()?, pattern: mention.pattern.trim() };
        let is_capitals = prefix.bytes().filter(u8::is_ascii_lowercase).count() <= 1;
        let is_likely = || {
            let is_code = language_of(directive.pattern).is_some() || directive.starts_function();
            is_capitals && !NO_PREFIXES.contains(&prefix) && (prefix != name || is_code)
        };
        (known(prefix) || is_likely()).then_some(directive)
    }

    /// Whether it is the first line that llc prints of a function's code.
    pub fn starts_function(&self) -> bool {
        ["bb.0", "liveins:", "; %bb.0"].iter().any(|start| self.pattern.starts_with(start))
    }

    /// The pattern without its comment and its escapes. A memory operand with a regex in it is left out.
    pub fn code(&self) -> String {
        let plain = ESCAPES.iter().fold(self.pattern.to_owned(), |text, (escape, plain)| text.replace(escape, plain));
        match without_comment(&plain) {
            code if let Some((head, memory)) = code.split_once(" :: ")
                && !is_literal(memory) =>
            {
                head.to_owned()
            }
            code => code.trim().to_owned(),
        }
    }

    /// The function that a `-LABEL` names.
    pub fn label(&self) -> Option<String> {
        let code = (self.kind == Kind::Label && !self.pattern.contains("bb.")).then(|| self.code())?;
        let name = code.rsplit([' ', '\t', '@']).next().unwrap_or_default();
        Some(name.split('(').next().unwrap_or_default().trim_end_matches(':').to_owned())
    }
}

/// Whether it has no regex and no variable.
pub fn is_literal(code: &str) -> bool {
    !code.contains("{{") && !code.contains("[[")
}

fn first_word(code: &str) -> &str {
    code.split([' ', '\t', '{']).next().unwrap_or_default()
}

/// `None` for what is no instruction.
pub fn language_of(code: &str) -> Option<Language> {
    let word = first_word(code);
    if is_mir(code) || code.starts_with("[[") && code.contains(" = ") && !code.contains(".*]] = ") {
        return Some(Language::Mir);
    }
    (word.contains('_') && Mnemonic::named(word).is_some()).then_some(Language::Assembly)
}

/// Whether it is a wait or a nop, in MIR or in assembly.
pub fn is_stall(code: &str) -> bool {
    let word = first_word(code).to_ascii_lowercase();
    word.starts_with("s_wait") || word == "s_nop"
}

/// Reads lines of code as one function, which keeps their numbers. `is_called` is `None` for a fragment.
pub fn read(code: &[Line], language: Language, is_called: Option<bool>, options: &Options) -> Source {
    let number = code.first().map_or(0, |line| line.number);
    let added = |text| Line { text, number, shift: 0 };
    if language == Language::Assembly {
        let label = is_called.map(|_| added("function:"));
        return asm::read(
            &label.into_iter().chain(code.iter().copied()).collect::<Vec<_>>(),
            "",
            &options.environment(),
        );
    }
    let kind = if is_called == Some(true) { "  isEntryFunction: false" } else { "  isEntryFunction: true" };
    let mut lines = ["---", "name: function", "machineFunctionInfo:", kind, "body: |"].map(added).to_vec();
    if code.first().is_none_or(|line| !line.text.starts_with("bb.")) {
        lines.push(added("bb.0:"));
    }
    lines.extend(code);
    mir::read(&lines, mir::Numbering::AsLlc)
}

/// Decodes waits and nops for one target.
pub struct Decoder {
    options: Options,
    /// That of the first line that was read. Where nothing names a GPU, assembly gives a guess.
    pub subtarget: Option<Subtarget>,
    known: FxHashMap<Text, Option<Stall>>,
}

impl Decoder {
    pub fn new(options: &Options) -> Self {
        let options = Options { passes: Some(Vec::new()), ..options.clone() };
        Self { options, subtarget: None, known: FxHashMap::default() }
    }

    /// `None` for a pattern, for what cannot be read, and for an immediate of MIR whose GPU is not known.
    pub fn stall(&mut self, code: &str) -> Option<Stall> {
        if let Some(&stall) = self.known.get(code) {
            return stall;
        }
        let stall = self.run(code).and_then(|run| {
            let inst = &run.input[run.input.all_insts().next()?];
            let is_known =
                run.target.basis != Basis::Default || run.input.assembly.is_some() || code.starts_with("S_NOP");
            let stall = if is_known { Stall::of(inst, &run.target.subtarget)? } else { return None };
            self.subtarget.get_or_insert(run.target.subtarget);
            Some(stall)
        });
        self.known.insert(code.into(), stall);
        stall
    }

    fn run(&self, code: &str) -> Option<Run> {
        let language = if is_literal(code) { language_of(code)? } else { return None };
        let source = read(&[Line { text: code, number: 1, shift: 0 }], language, None, &self.options);
        run_function(&source, source.functions.first()?, &self.options).ok()
    }
}
