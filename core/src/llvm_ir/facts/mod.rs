//! What passes need to know of the IR module that is embedded in MIR.
//!
//! The module may be of any LLVM release and is never rewritten, so it is not parsed whole. One scan finds where
//! each function, global, attribute group and metadata node is, and the rest is read on demand.

mod metadata;
pub mod scan;
mod values;

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem;
use rustc_hash::FxHashMap;

use crate::ir::Text;
use scan::{after_word, list_items, name_at, parenthesized, quoted_after};

#[derive(Debug, Default)]
pub struct Facts {
    /// The module, then any nodes defined outside it.
    text: String,
    module_length: usize,
    triple: Option<String>,
    functions: FxHashMap<String, Definition>,
    /// The text after `=` of each global variable, named type, attribute group and numbered metadata node.
    globals: FxHashMap<String, Range<usize>>,
    types: FxHashMap<String, Range<usize>>,
    attribute_groups: FxHashMap<u32, Range<usize>>,
    nodes: FxHashMap<u32, Range<usize>>,
    scopes: OnceLock<Vec<String>>,
    machine_scopes: Vec<Text>,
}

#[derive(Debug, Default)]
struct Definition {
    /// Between `define` or `declare` and the name.
    prefix: Range<usize>,
    parameters: Range<usize>,
    /// Between the parameters and the body.
    suffix: Range<usize>,
    body: Range<usize>,
    values: OnceLock<FxHashMap<String, values::Value>>,
}

/// A function that the module defines or declares.
#[derive(Clone, Copy)]
pub struct IrFunction<'a> {
    facts: &'a Facts,
    definition: &'a Definition,
}

impl Facts {
    pub fn new(text: String) -> Self {
        let mut facts = Self::default();
        let mut start = 0;
        while start < text.len() {
            let end = line_end(&text, start);
            start = facts.index(&text, end - text[start..end].trim_start().len()..end) + 1;
        }
        Self { module_length: text.len(), text, ..facts }
    }

    /// Indexes what starts on this line, and returns where it ends.
    fn index(&mut self, text: &str, Range { start, end }: Range<usize>) -> usize {
        let line = &text[start..end];
        let value = || line.find('=').map(|equals| start + equals + 1..end);
        let number = |rest: &str| rest.split([' ', '\t', '=']).next().and_then(|digits| digits.parse::<u32>().ok());
        if let Some(rest) = line.strip_prefix('!') {
            self.nodes.extend(number(rest).zip(value()));
        } else if let Some(rest) = after_word(line, "attributes").and_then(|rest| rest.strip_prefix('#')) {
            self.attribute_groups.extend(number(rest).zip(value()));
        } else if let Some(rest) = line.strip_prefix('@') {
            self.globals.extend(value().map(|value| (name_at(rest).0.to_owned(), value)));
        } else if let Some(rest) = line.strip_prefix('%') {
            self.types.extend(value().map(|value| (name_at(rest).0.to_owned(), value)));
        } else if after_word(line, "target").is_some_and(|rest| rest.starts_with("triple")) {
            self.triple = quoted_after(line, "").map(str::to_owned);
        } else if after_word(line, "define").or(after_word(line, "declare")).is_some() {
            return self.index_function(text, start..end).unwrap_or(end);
        }
        end
    }

    fn index_function(&mut self, text: &str, line: Range<usize>) -> Option<usize> {
        let at = line.start + text[line.clone()].find('@')?;
        let (name, length) = name_at(&text[at + 1..line.end]);
        let open = at + 1 + length + text[at + 1 + length..line.end].find('(')?;
        // A list that is never closed must not be searched for again by each later function.
        let Some(parameters) = parenthesized(&text[open..]) else { return Some(text.len()) };
        let close = open + 1 + parameters.len();
        let mut end = line_end(text, close);
        let suffix = close + 1..text[close..end].find('{').map_or(end, |brace| close + brace);
        if text[line.start..].starts_with("define") {
            let closes = |end: usize| {
                let line = text[..end].rsplit('\n').next().unwrap_or("").trim();
                line.starts_with('}') || line.ends_with('}') && line.starts_with("define") || line == "ret void }"
            };
            let mut braces = memchr::memchr_iter(b'}', &text.as_bytes()[close..]).map(|brace| close + brace + 1);
            let last_on_line = |&end: &usize| text[end..].trim_start_matches([' ', '\t']).starts_with(['\n', ';']);
            end = braces.find(|end| last_on_line(end) && closes(*end)).map_or(text.len(), |end| line_end(text, end));
        }
        let (prefix, body) = (line.start..at, suffix.end..end);
        let definition = Definition { prefix, parameters: open + 1..close, suffix, body, values: OnceLock::new() };
        self.functions.insert(name.to_owned(), definition);
        Some(end)
    }

    /// The text that this was made from.
    pub fn module(&self) -> &str {
        &self.text[..self.module_length]
    }

    pub fn triple(&self) -> Option<&str> {
        self.triple.as_deref()
    }

    pub fn function(&self, name: &str) -> Option<IrFunction<'_>> {
        self.functions.get(name).map(|definition| IrFunction { facts: self, definition })
    }

    /// A global variable's definition, after its `=`.
    pub fn global(&self, name: &str) -> Option<&str> {
        self.globals.get(name.trim_matches('"')).map(|range| self.text[range.clone()].trim())
    }

    /// Whether a global variable or a function has private linkage.
    pub fn is_private(&self, name: &str) -> bool {
        let function = || after_word(&self.text[self.functions.get(name)?.prefix.clone()], "define");
        self.global(name).or_else(function).is_some_and(|text| text.starts_with("private "))
    }

    /// What `%name = type ...` stands for.
    pub fn named_type(&self, name: &str) -> Option<&str> {
        self.text[self.types.get(name)?.clone()].trim().strip_prefix("type ")
    }

    /// Records the scopes that memory operands name, in order. Call it before [`Facts::sync_scopes`].
    pub fn mention_scopes(&mut self, scopes: impl Iterator<Item = Text>) {
        self.machine_scopes.extend(scopes);
    }

    /// The synchronisation scopes that the module and then the memory operands name, in order of first mention.
    /// LLVM numbers them from 2, after `singlethread` and the system scope.
    pub fn sync_scopes(&self) -> &[String] {
        self.scopes.get_or_init(|| {
            let mut seen = rustc_hash::FxHashSet::from_iter(["", "singlethread"]);
            let mut done = 0;
            let lines = memmem::find_iter(self.text.as_bytes(), "syncscope(").filter_map(|at| {
                let start = done + self.text.get(done..at)?.rfind('\n').map_or(0, |newline| newline + 1);
                done = line_end(&self.text, at);
                Some(&self.text[start..done])
            });
            let code = lines.filter_map(|line| line.split(';').next());
            let names = code.filter_map(|line| quoted_after(line, "syncscope("));
            let names = names.chain(self.machine_scopes.iter().map(|name| &**name));
            names.filter(|name| seen.insert(name)).map(str::to_owned).collect()
        })
    }
}

fn line_end(text: &str, from: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[from..]).map_or(text.len(), |newline| from + newline)
}

impl<'a> IrFunction<'a> {
    fn text(self, range: &Range<usize>) -> &'a str {
        &self.facts.text[range.clone()]
    }

    /// `amdgpu_kernel`, `amdgpu_ps`, `fastcc` and so on; `None` for the C convention.
    pub fn calling_convention(self) -> Option<&'a str> {
        let is_convention =
            |word: &&str| word.starts_with("amdgpu_") || word.starts_with("spir_") || word.ends_with("cc");
        self.text(&self.definition.prefix).split_whitespace().find(is_convention).filter(|&word| word != "ccc")
    }

    /// Each parameter as written: its type, attributes and name.
    pub fn parameters(self) -> impl Iterator<Item = &'a str> {
        list_items(self.text(&self.definition.parameters))
    }

    /// The lines between its braces.
    pub fn body(self) -> &'a str {
        self.text(&self.definition.body)
    }

    /// The attributes after the parameters, and the groups that they name.
    fn attribute_lists(self) -> impl Iterator<Item = &'a str> {
        let suffix = self.text(&self.definition.suffix);
        let group = move |word: &str| self.facts.attribute_groups.get(&word.strip_prefix('#')?.parse().ok()?);
        std::iter::once(suffix).chain(suffix.split_whitespace().filter_map(group).map(move |range| self.text(range)))
    }

    fn lists_with(self, word: &str) -> impl Iterator<Item = &'a str> {
        self.attribute_lists().filter(move |list| memmem::find(list.as_bytes(), word.as_bytes()).is_some())
    }

    /// The value of `"key"="value"`; an empty one for a bare `"key"`.
    pub fn attribute(self, key: &str) -> Option<&'a str> {
        self.lists_with(key).find_map(|list| {
            // Cut at quotes, the list alternates between what is outside them and what is inside.
            let mut pieces = list.split('"').skip(1);
            while let Some(name) = pieces.next() {
                let has_value = pieces.next().is_some_and(|between| between.trim() == "=");
                let value = if has_value { pieces.next()? } else { "" };
                if name == key {
                    return Some(value);
                }
                if has_value {
                    pieces.next();
                }
            }
            None
        })
    }

    /// Whether it has an attribute that is a plain word, such as `optnone`.
    pub fn has_keyword(self, keyword: &str) -> bool {
        self.lists_with(keyword).any(|list| list.split([' ', '\t', '{', '}', '=', '(']).any(|word| word == keyword))
    }
}
