//! A function's YAML fields: those that passes need are read, and all are printed as written.

use std::borrow::Cow;
use std::ops::Range;

use super::BodyReader;
use super::indent::{Header, top_level_key};
use super::names::Names;
use super::yaml::{self, Scalar};
use crate::ir::{Diagnostic, FrameIndex, Function, Properties, Span, StackObject};
use crate::target::PhysReg;

pub struct Fields<'t> {
    header: &'t Header<'t, 't>,
    scalars: Vec<Scalar<'t>>,
    /// The scalars under each top-level key.
    sections: Vec<Range<usize>>,
}

pub fn read<'t>(header: &'t Header, diagnostics: &mut Vec<Diagnostic>) -> Fields<'t> {
    let mut flat = yaml::Flat::default();
    match yaml::flatten(&header.text, &mut flat) {
        Ok(()) => yaml::check(&mut flat, header, diagnostics),
        Err((at, message)) => diagnostics.push(Diagnostic::error(header.span(at.line, at.column, 1), message)),
    }
    let scalars = flat.scalars;
    let mut end = 0;
    let sections = scalars.chunk_by(|a, b| a.section == b.section).map(|section| {
        end += section.len();
        end - section.len()..end
    });
    Fields { header, sections: sections.collect(), scalars }
}

impl<'t> Fields<'t> {
    fn span(&self, scalar: &Scalar) -> Span {
        self.header.span(scalar.start.line, scalar.start.column, scalar.value.chars().count())
    }

    /// The items of a top-level list.
    fn items(&self, section: &str) -> impl Iterator<Item = Item<'_, 't>> {
        let lists = self.sections.iter().map(|range| &self.scalars[range.clone()]);
        let items = lists
            .filter(move |list| list[0].section == section)
            .flat_map(|list| list.chunk_by(|a, b| a.item == b.item));
        items.filter(|item| item[0].item.is_some()).map(Item)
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
                if !diagnostics.iter().any(Diagnostic::is_error) {
                    let message = "this function has no `name:`; add one";
                    diagnostics.push(Diagnostic::error(Span::line(first_line), message));
                }
                Function::new(format!("(line {first_line})"), first_line)
            }
        };
        let mut key = String::new();
        for Scalar { section, path, value, .. } in self.scalars.iter().filter(|scalar| scalar.item.is_none()) {
            key.clear();
            key.extend([*section, if path.is_empty() { "" } else { "." }, path]);
            function.properties.set(&key, value);
        }
        function
    }

    /// Declares the registers and stack objects, in the order in which llc numbers them.
    pub fn declare(&self, reader: &mut BodyReader) {
        reader.names.numbered.reserve(self.items("registers").count());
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
            let Some(name) = item.get("reg") else {
                reader.report(Diagnostic::error(self.span(&item.0[0]), "a live-in needs a `reg`"));
                continue;
            };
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
                item.0.iter().for_each(|scalar| properties.set(&scalar.path, &scalar.value));
                let name = properties.get("name").filter(|name| !name.is_empty()).map(Into::into);
                reader.function.stack.push(StackObject { index, name, properties });
            }
        }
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
    let (mut section, mut start) = ("", 0);
    let keeps_registers = names.keeps_registers();
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let mut line = &text[std::mem::replace(&mut start, end + 1)..=end];
        section = top_level_key(line).unwrap_or(section);
        // This list can be longer than the body.
        let is_kept = keeps_registers && section == "registers";
        while !is_kept && let Some(start) = line.bytes().position(|byte| byte.is_ascii_digit()) {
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
