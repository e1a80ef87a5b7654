//! LLVM IR as text: the reader of the subset that mirx compiles, and the printer.
//!
//! A first walk notes what may be named before it is defined: types, functions and metadata nodes. A second reads the
//! functions. Whatever no stage looks into, such as attributes, is kept as written.

mod body;
mod instruction;
mod numbering;
mod print;
mod tokens;
mod types;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use numbering::{Numbering, Slots};
pub use print::{Printer, print_module};

use super::paste::{self, Line};
use super::{Form, Source, Unread};
use crate::ir::Diagnostic;
use crate::llvm_ir::{Attributes, Cast, Facts, Item, Module};
use tokens::{Read, Tokens, bare, opens_function};

/// Whether this is a module on its own, rather than one inside MIR.
pub fn detect(lines: &[Line]) -> bool {
    let is_mir = |code: &str| code.starts_with("---") || code.strip_prefix("body:").is_some_and(|it| it.trim() == "|");
    !lines.iter().any(|line| is_mir(line.code())) && lines.iter().any(|line| starts_function(line.code()))
}

pub fn starts_function(code: &str) -> bool {
    code.starts_with('d') && code.split_once([' ', '\t']).is_some_and(|(word, _)| opens_function(word))
}

pub fn read(lines: &[Line]) -> Source {
    const STARTS: [&str; 9] =
        [";", "target ", "target\t", "source_filename", "attributes ", "attributes\t", "@", "%", "!"];
    let mut source = Source { form: Form::LlvmIr, ..Source::default() };
    let starts_code = |code: &str| starts_function(code) || STARTS.iter().any(|it| code.starts_with(it));
    let tokens = match Tokens::new(paste::skip_title(lines, starts_code, &mut source)) {
        Ok(tokens) => tokens,
        Err(error) => return Source::refused(Form::LlvmIr, error),
    };
    let mut reader = Reader {
        tokens,
        module: Module::default(),
        types: FxHashMap::default(),
        callees: FxHashMap::default(),
        merged: FxHashMap::default(),
        diagnostics: Vec::new(),
    };
    let starts = reader.survey();
    for (&start, end) in starts.iter().zip(starts.iter().skip(1).copied().chain([reader.tokens.at])) {
        reader.tokens.at = start;
        let line = reader.tokens.line();
        if let Err(error) = reader.item() {
            reader.diagnostics.push(error);
            if reader.tokens.get(start) == "define" {
                let name = (start..end).map(|at| reader.tokens.get(at)).find(|it| it.starts_with('@'));
                source.unread.push(Unread { name: bare(name.unwrap_or("")).to_owned(), line, assembly: None });
            }
        }
    }
    // The attributes that choose a GPU are read off the text, as for MIR.
    let text = reader.module.items.iter().filter_map(|item| match item {
        Item::Text(text) | Item::Function(_, text) => Some(format!("{text}\n")),
        Item::NamedMetadata(_) => None,
    });
    source.ir = Facts::new(text.collect());
    source.diagnostics.append(&mut reader.diagnostics);
    source.code = Some(reader.module);
    source
}

/// What a call needs to know of a function.
#[derive(Default)]
struct Callee {
    is_local: bool,
    extensions: Rc<[Option<Cast>]>,
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    module: Module,
    types: FxHashMap<&'a str, types::Named>,
    callees: FxHashMap<&'a str, Callee>,
    /// For each node that is equal to an earlier one, the first.
    merged: FxHashMap<u32, u32>,
    diagnostics: Vec<Diagnostic>,
}

/// Whether a token cannot be an attribute.
fn starts_value(word: &str) -> bool {
    ["true", "false", "null", "undef", "poison", "zeroinitializer", "inttoptr", "getelementptr"].contains(&word)
        || word.starts_with(|c: char| !c.is_ascii_alphabetic() && c != '"')
}

fn extension(word: &str) -> Option<Cast> {
    match word {
        "zeroext" => Some(Cast::ZExt),
        "signext" => Some(Cast::SExt),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    /// Notes the names of the module, and returns where each of its items starts.
    fn survey(&mut self) -> Vec<usize> {
        let mut starts = Vec::new();
        while !self.tokens.peek().is_empty() {
            let (start, first) = (self.tokens.at, self.tokens.peek());
            if opens_function(first) {
                self.survey_function();
            } else {
                self.tokens.skip_statement();
            }
            if first.starts_with('%') && self.tokens.get(start + 2) == "type" {
                self.types.insert(bare(first), types::Named { start: start + 3, layout: None });
            }
            if let Some(number) = numbering::node_number(first)
                && self.tokens.get(start + 1) == "="
            {
                let text = self.tokens.since(start + 2);
                let first = self.module.nodes.insert(number, text.clone());
                self.merged.extend((first != number && !text.starts_with("distinct")).then_some((number, first)));
            }
            starts.push(start);
        }
        starts
    }

    fn survey_function(&mut self) {
        let has_body = self.tokens.take() == "define";
        let mut callee = Callee::default();
        while !self.tokens.peek().starts_with('@') && !self.tokens.starts_line() {
            let word = self.tokens.take();
            callee.is_local |= matches!(word, "internal" | "private" | "hidden" | "protected" | "dso_local");
        }
        if self.tokens.starts_line() {
            return;
        }
        let (at, name) = (self.tokens.at, bare(self.tokens.take()));
        let open = self.tokens.at;
        self.tokens.skip();
        let parameters: Vec<_> = (open..self.tokens.at).map(|at| self.tokens.get(at)).collect();
        let parameters = parameters.split(|&word| word == ",");
        callee.extensions = parameters.map(|words| words.iter().find_map(|word| extension(word))).collect();
        if self.callees.insert(name, callee).is_some() {
            self.diagnostics.push(self.tokens.error(at, format!("there is already a function `@{name}`; rename one")));
        }
        while !self.tokens.starts_line() || has_body && self.tokens.peek() == "{" {
            let is_body = self.tokens.peek() == "{";
            self.tokens.skip();
            if is_body {
                break;
            }
        }
    }

    fn item(&mut self) -> Read<()> {
        let (start, first) = (self.tokens.at, self.tokens.peek());
        let item = match first {
            "define" => return self.function(),
            "declare" | "target" | "source_filename" | "attributes" => Item::Text,
            _ if first.starts_with('$') || first.starts_with('%') && self.types.contains_key(bare(first)) => Item::Text,
            _ if first.starts_with('!') => Item::NamedMetadata,
            _ if first.starts_with('@') => {
                return Err(self.tokens.unsupported(start, &format!("the global `{first}`")));
            }
            "module" => return Err(self.tokens.unsupported(start, "`module asm`")),
            _ => return Err(self.tokens.expected("a function, attributes or metadata")),
        };
        self.tokens.skip_statement();
        self.check_nodes(start + 1)?;
        if numbering::node_number(first).is_none() {
            self.module.items.push(item(self.tokens.since(start)));
        }
        Ok(())
    }

    /// Checks that the nodes named from `start` to here exist.
    fn check_nodes(&self, start: usize) -> Read<()> {
        let is_missing = |number| self.module.nodes.get(number).is_none();
        match (start..self.tokens.at).find(|&at| numbering::node_number(self.tokens.get(at)).is_some_and(is_missing)) {
            Some(at) => Err(self.tokens.error(at, format!("the metadata `{}` is not defined", self.tokens.get(at)))),
            None => Ok(()),
        }
    }

    /// The node of an attachment: `!3`, or one written in place.
    fn node(&mut self) -> Read<u32> {
        let start = self.tokens.at;
        let word = self.tokens.read("metadata", |word| word.starts_with('!').then_some(word))?;
        let named = numbering::node_number(word);
        if named.is_none() {
            self.tokens.skip();
        }
        self.check_nodes(start)?;
        if let Some(number) = named {
            return Ok(self.merged.get(&number).copied().unwrap_or(number));
        }
        Ok(self.module.nodes.intern(&self.tokens.since(start)))
    }

    /// Reads attributes, and whatever else stands before the token that `ends` accepts.
    fn attributes(&mut self, ends: impl Fn(&str) -> bool) -> Read<Attributes> {
        const OTHER_PASSING: [&str; 8] = ["inreg", "byval", "byref", "sret", "inalloca", "nest", "musttail", "cc"];
        let (start, mut found) = (self.tokens.at, None);
        while !ends(self.tokens.peek()) {
            let word = self.tokens.peek();
            let is_convention = ["amdgpu_", "spir_", "ptx_"].iter().any(|prefix| word.starts_with(prefix))
                || word.ends_with("cc") && !matches!(word, "ccc" | "fastcc");
            if is_convention || OTHER_PASSING.contains(&word) {
                let kind = if is_convention { "the calling convention " } else { "" };
                return Err(self.tokens.unsupported(self.tokens.at, &format!("{kind}`{word}`")));
            } else if self.tokens.ends_item() || starts_value(word) {
                return Err(self.tokens.expected("an attribute or a type"));
            }
            found = found.or(extension(self.tokens.take()));
            if self.tokens.peek() == "(" || word == "align" || self.tokens.eat("=") {
                self.tokens.skip();
            }
        }
        Ok(Attributes { text: self.tokens.since(start), extension: found })
    }
}
