//! A function's YAML fields: those that passes need are read, and all are printed as written.

use std::borrow::Cow;

use saphyr_parser::{Event, Marker, Parser};

use super::BodyReader;
use super::indent::{Header, top_level_key};
use super::names::Names;
use crate::ir::{Diagnostic, FrameIndex, Function, Properties, Span, StackObject};
use crate::syntax::MAX_NESTING;
use crate::target::PhysReg;

/// A scalar, with the keys that lead to it and the item of the top-level list that it is in.
struct Scalar<'t> {
    /// The top-level key.
    section: &'static str,
    item: Option<u32>,
    /// The keys below the top-level one, joined by dots.
    path: Cow<'t, str>,
    value: Cow<'t, str>,
    start: Marker,
}

pub struct Fields<'t> {
    header: &'t Header<'t, 't>,
    scalars: Vec<Scalar<'t>>,
}

/// A mapping or a sequence that is being read.
enum Open<'t> {
    Mapping { key: Option<Cow<'t, str>> },
    Sequence { index: u32 },
}

pub fn read<'t>(header: &'t Header, diagnostics: &mut Vec<Diagnostic>) -> Fields<'t> {
    let mut fields = Fields { header, scalars: Vec::new() };
    if let Err((at, message)) = fields.read_all() {
        diagnostics.push(Diagnostic::error(header.span(at.line(), at.col(), 1), message));
    }
    fields
}

impl<'t> Fields<'t> {
    /// A large file is mostly its lists of registers, so one that is just as llc writes it skips the YAML parser.
    fn read_all(&mut self) -> Result<(), (Marker, String)> {
        let text = &*self.header.text;
        if let Some((above, list)) = text.split_once("\nregisters:\n")
            && self.flatten(above, 0).is_ok()
        {
            let mut cursor = ListCursor { rest: list, line: above.matches('\n').count() + 3, column: 0 };
            let mut item = 0;
            while let Some(scalars) = cursor.register(item) {
                self.scalars.extend(scalars);
                item += 1;
            }
            if cursor.column == 0 && (cursor.rest.is_empty() || top_level_key(cursor.rest).is_some()) {
                return self.flatten(cursor.rest, cursor.line - 1);
            }
        }
        self.scalars.clear();
        self.flatten(text, 0)
    }

    /// Reads the part of the header that follows its first `skipped` lines.
    fn flatten(&mut self, text: &'t str, skipped: usize) -> Result<(), (Marker, String)> {
        let place = |at: &Marker| Marker::new(0, at.line() + skipped, at.col());
        let mut open: Vec<Open<'t>> = Vec::new();
        let mut section = "";
        for event in Parser::new_from_str(text) {
            let (event, span) =
                event.map_err(|error| (place(error.marker()), format!("bad YAML: {}", error.info())))?;
            match (event, open.as_mut_slice()) {
                (Event::MappingStart(..) | Event::SequenceStart(..), open) if open.len() == MAX_NESTING => {
                    return Err((place(&span.start), format!("nested more than {MAX_NESTING} levels deep")));
                }
                (Event::MappingStart(..), _) => open.push(Open::Mapping { key: None }),
                (Event::SequenceStart(..), _) => open.push(Open::Sequence { index: 0 }),
                (Event::Scalar(text, ..), [outer @ .., Open::Mapping { key: key @ None }]) => {
                    if outer.is_empty() {
                        section = super::indent::known_key(&text).unwrap_or("");
                    }
                    *key = Some(text);
                }
                (Event::Scalar(value, ..), [_, inner @ ..]) => {
                    let item = if let Some(Open::Sequence { index }) = inner.first() { Some(*index) } else { None };
                    let keys = inner
                        .iter()
                        .filter_map(|open| if let Open::Mapping { key } = open { key.clone() } else { None });
                    let path = keys.reduce(|outer, inner| format!("{outer}.{inner}").into()).unwrap_or_default();
                    self.scalars.push(Scalar { section, item, path, value, start: place(&span.start) });
                    step(&mut open);
                }
                (Event::MappingEnd | Event::SequenceEnd, _) => {
                    open.pop();
                    step(&mut open);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn span(&self, scalar: &Scalar) -> Span {
        self.header.span(scalar.start.line(), scalar.start.col(), scalar.value.chars().count())
    }

    /// The items of a top-level list.
    fn items(&self, section: &str) -> impl Iterator<Item = Item<'_, 't>> {
        let items = self.scalars.chunk_by(|a, b| a.item == b.item && a.section == b.section);
        items.filter(move |item| item[0].section == section && item[0].item.is_some()).map(Item)
    }

    /// The nodes of `machineMetadataNodes`, which are written `!9 = distinct !{!9}`.
    pub fn metadata_nodes(&self) -> impl Iterator<Item = (u32, &str)> {
        self.items("machineMetadataNodes").filter_map(|item| {
            let (name, node) = item.0[0].value.split_once('=')?;
            Some((name.trim().strip_prefix('!')?.parse().ok()?, node))
        })
    }

    /// A function with this name and these properties, and no code yet.
    pub fn function(&self, first_line: u32, diagnostics: &mut Vec<Diagnostic>) -> Function {
        let name = self.scalars.iter().find(|scalar| scalar.section == "name");
        let mut function = match name {
            Some(name) => Function::new(&*name.value, self.span(name).line),
            None => {
                if diagnostics.last().is_none_or(|error| error.span.line < first_line) {
                    diagnostics
                        .push(Diagnostic::error(Span::line(first_line), "this function has no `name:`; add one"));
                }
                Function::new(format!("(line {first_line})"), first_line)
            }
        };
        for Scalar { section, path, value, .. } in self.scalars.iter().filter(|scalar| scalar.item.is_none()) {
            let key = if path.is_empty() { (*section).to_owned() } else { format!("{section}.{path}") };
            function.properties.set(key, &**value);
        }
        function
    }

    /// Declares the registers and stack objects, in the order in which llc numbers them.
    pub fn declare(&self, reader: &mut BodyReader) {
        for item in self.items("registers") {
            let Some(id) = item.number("id") else {
                reader.report(Diagnostic::error(self.span(&item.0[0]), "a register needs a numeric `id`"));
                continue;
            };
            let reg = reader.numbered_virt(id);
            if let Some(class) = item.get("class") {
                reader.set_class(reg, &class.value, || self.span(class));
            }
            if let Some(hint) =
                item.get("preferred-register").and_then(|hint| hint.value.strip_prefix('%')?.parse().ok())
            {
                reader.numbered_virt(hint);
            }
        }
        for item in self.items("liveins") {
            let Some(name) = item.get("reg") else { continue };
            let virt = item.get("virtual-reg").and_then(|virt| virt.value.strip_prefix('%'));
            let virt = virt.map(|name| reader.virt(name));
            match PhysReg::named(name.value.trim_start_matches(['$', '%'])) {
                Some(reg) => reader.function.live_ins.push((reg, virt)),
                None => reader.report(Diagnostic::error(self.span(name), format!("unknown register `{}`", name.value))),
            }
        }
        for (section, fixed) in [("fixedStack", true), ("stack", false)] {
            let count = self.items(section).count() as u32;
            for (place, item) in (0..).zip(self.items(section)) {
                // llc counts fixed objects from the other end.
                let index = FrameIndex { fixed, id: if fixed { count - 1 - place } else { place } };
                reader.names.stack.insert(FrameIndex { fixed, id: item.number("id").unwrap_or(place) }, index);
                let mut properties = Properties::default();
                item.0.iter().for_each(|scalar| properties.set(&*scalar.path, &*scalar.value));
                let name = properties.get("name").filter(|name| !name.is_empty()).map(Into::into);
                reader.function.stack.push(StackObject { index, name, properties });
            }
        }
    }
}

/// A place in a list of registers.
struct ListCursor<'t> {
    rest: &'t str,
    line: usize,
    column: usize,
}

impl<'t> ListCursor<'t> {
    fn skip(&mut self, text: &str) -> Option<()> {
        self.rest = self.rest.strip_prefix(text)?;
        self.column += text.len();
        Some(())
    }

    fn end_line(&mut self) -> Option<()> {
        self.skip("\n")?;
        (self.line, self.column) = (self.line + 1, 0);
        Some(())
    }

    fn scalar(&mut self, item: u32, key: &'static str, opening: &str) -> Option<Scalar<'t>> {
        self.skip(opening)?;
        let start = Marker::new(0, self.line, self.column);
        let is_plain = |byte: &u8| {
            byte.is_ascii_alphanumeric() || *byte == b'_' || opening.ends_with('\'') && b"$%".contains(byte)
        };
        let value = &self.rest[..self.rest.bytes().take_while(is_plain).count()];
        self.skip(value)?;
        Some(Scalar { section: "registers", item: Some(item), path: key.into(), value: value.into(), start })
    }

    fn register(&mut self, item: u32) -> Option<[Scalar<'t>; 3]> {
        let id = self.scalar(item, "id", "  - { id: ")?;
        let class = self.scalar(item, "class", ", class: ")?;
        let hint = self.scalar(item, "preferred-register", ", preferred-register: '")?;
        self.skip("'")?;
        if self.skip(",").is_some() {
            // llc breaks a long line here.
            _ = self.skip(" ");
            _ = self.end_line().and_then(|()| self.skip("      "));
            self.skip("flags: [  ]")?;
        }
        self.skip(" }")?;
        self.end_line().map(|()| [id, class, hint])
    }
}

/// Moves past a value that has been read whole.
fn step(open: &mut [Open]) {
    match open.last_mut() {
        Some(Open::Mapping { key }) => *key = None,
        Some(Open::Sequence { index }) => *index += 1,
        None => {}
    }
}

struct Item<'s, 't>(&'s [Scalar<'t>]);

impl<'s, 't> Item<'s, 't> {
    fn get(&self, key: &str) -> Option<&'s Scalar<'t>> {
        self.0.iter().find(|scalar| scalar.path == key)
    }

    fn number(&self, key: &str) -> Option<u32> {
        self.get(key)?.value.parse().ok()
    }
}

/// Rewrites the numbers of registers, blocks and stack objects in the fields, so that they agree with the body.
pub fn renumber(text: String, names: &Names) -> String {
    if names.keeps_numbers() {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    let mut section = "";
    for mut line in text.split_inclusive('\n') {
        section = top_level_key(line).unwrap_or(section);
        while let Some(start) = line.find(|c: char| c.is_ascii_digit()) {
            let (before, rest) = line.split_at(start);
            let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let is_id = before.trim_end().strip_suffix("id:").is_some_and(|lead| !lead.ends_with('-'));
            let stack = |fixed, id| Some(names.stack.get(&FrameIndex { fixed, id })?.id);
            let new = digits.parse().ok().and_then(|old| match section {
                "name" => None,
                _ if before.ends_with('%') || is_id && section == "registers" => Some(names.numbered.get(&old)?.0),
                _ if before.ends_with("%bb.") || before.ends_with("bb: ") => Some(names.blocks.get(&old)?.0),
                _ if before.ends_with("%stack.") || is_id && section == "stack" => stack(false, old),
                _ if before.ends_with("%fixed-stack.") || is_id && section == "fixedStack" => stack(true, old),
                _ => None,
            });
            out.push_str(before);
            out.push_str(&new.map_or(Cow::Borrowed(digits), |new| new.to_string().into()));
            line = rest;
        }
        out.push_str(line);
    }
    out
}
