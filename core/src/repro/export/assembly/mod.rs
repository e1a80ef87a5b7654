//! Cuts code out of a file of assembly, with the symbols, macros and directives that it needs.
//!
//! This goes by the text alone. A name that kept text mentions keeps each statement that defines it, and a kept
//! statement keeps the `.if` and `.rept` lines round it. All stays in its order, so the assembler finds the values
//! that it found before.

mod statements;

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::ir::{Function, InstId, Operand};
use crate::syntax::paste::Plain;
use crate::syntax::{Source, asm};
use crate::target::{Prop, Subtarget};
use statements::{Kind, Statement, is_in_name};

pub struct AssemblyFile {
    statements: Vec<Statement>,
    /// For each statement, its innermost block, and the directive that names its section.
    places: Vec<Place>,
    blocks: Vec<Block>,
    /// The statements that define each name.
    definitions: BTreeMap<String, Vec<usize>>,
    /// Those that any code after them may need.
    settings: Vec<usize>,
    /// The lines where functions start.
    starts: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Place {
    block: Option<usize>,
    section: Option<usize>,
}

/// A conditional or a repetition.
struct Block {
    outer: Option<usize>,
    /// The statement that opens the outermost block round it.
    start: usize,
    directives: Vec<usize>,
}

impl AssemblyFile {
    /// `source` is what was read from `text`. Without `keeps_target`, the directives that name a GPU are left out.
    pub fn new(text: &str, source: &Source, keeps_target: bool) -> Self {
        let mut statements = statements::split(&Plain::new(text).repair().lines);
        statements.retain(|statement| keeps_target || statement.kind != Kind::Target);
        let starts: Vec<u32> = source.functions.iter().map(|function| function.line).collect();
        let code = source.functions.iter().flat_map(|function| function.all_insts().map(|id| function[id].line));
        let code: FxHashSet<u32> = code.chain(starts.iter().copied()).collect();

        let (mut places, mut blocks, mut settings) = (Vec::new(), Vec::<Block>::new(), Vec::new());
        let mut definitions = BTreeMap::<String, Vec<usize>>::new();
        let mut place = Place { block: None, section: None };
        for (index, statement) in statements.iter().enumerate() {
            match &statement.kind {
                Kind::Definition(name) | Kind::Attribute(name) | Kind::Data(name) => {
                    definitions.entry(name.clone()).or_default().push(index);
                }
                // A macro that gives no instruction is there for the symbols that it sets.
                Kind::Use if !code.contains(&statement.line) => settings.push(index),
                Kind::Setting | Kind::Target => settings.push(index),
                Kind::Section => place.section = Some(index),
                Kind::Open => {
                    let start = place.block.map_or(index, |outer| blocks[outer].start);
                    blocks.push(Block { outer: place.block, start, directives: Vec::new() });
                    place.block = Some(blocks.len() - 1);
                }
                _ => {}
            }
            places.push(place);
            if let (Some(block), Kind::Open | Kind::Continue | Kind::Close) = (place.block, &statement.kind) {
                blocks[block].directives.push(index);
                if statement.kind == Kind::Close {
                    place.block = blocks[block].outer;
                }
            }
        }
        Self { statements, places, blocks, definitions, settings, starts }
    }

    /// The function as it is written.
    pub fn function_only(&self, function: &Function) -> String {
        let own = self.extent(function);
        let mut needs = Needs::new(self, own.end, true);
        needs.pending.extend(self.places.get(own.start).and_then(|place| place.section));
        // The assembler wants each frame closed, and compilers close it after the kernel's descriptor.
        let has = |index: usize, directive: &str| self.statements[index].code.starts_with(directive);
        if own.clone().any(|index| has(index, ".cfi_startproc"))
            && let Some(end) = (own.start..self.statements.len()).find(|&index| has(index, ".cfi_endproc"))
        {
            needs.pending.extend(self.places[end].section.into_iter().chain([end]));
        }
        needs.pending.extend(own);
        needs.close().into_iter().map(|index| self.statements[index].text.as_str()).collect()
    }

    /// `function`, which is a part of one in this file, with a line for each instruction.
    pub fn reduced(&self, function: &Function, subtarget: &Subtarget) -> String {
        let spelled = |id: InstId| asm::spell(&function[id], subtarget);
        let mut needs = Needs::new(self, self.after(last_line(function)), false);
        function.all_insts().for_each(|id| needs.mention(&spelled(id)));
        let mut needed = needs.close().into_iter().peekable();
        // A symbol may be set again between two instructions. A block is not cut in two.
        let mut write_up_to = |line: u32, text: &mut String| {
            let start = |index: usize| self.places[index].block.map_or(index, |block| self.blocks[block].start);
            while let Some(index) = needed.next_if(|&index| self.statements[start(index)].line <= line) {
                text.push_str(&self.statements[index].text);
            }
        };

        let mut text = String::new();
        write_up_to(function.line, &mut text);
        text.extend([if function.name.chars().all(is_in_name) { &function.name } else { "reduced" }, ":\n"]);
        let target = |id: InstId| function[id].operands.iter().find_map(Operand::block);
        let targets: FxHashSet<_> = function.all_insts().filter_map(target).collect();
        for block in function.blocks() {
            if targets.contains(&block) {
                text += &format!(".LBB0_{}:\n", block.0);
            }
            for id in function.insts(block) {
                write_up_to(function[id].line, &mut text);
                let spelled = spelled(id);
                text += &match target(id) {
                    Some(to) if function[id].has(Prop::BRANCH) => {
                        format!("  {} .LBB0_{}\n", spelled.split_whitespace().next().unwrap_or_default(), to.0)
                    }
                    _ => format!("  {}\n", if spelled == "s_endpgm 0" { "s_endpgm" } else { spelled.trim() }),
                };
            }
        }
        write_up_to(u32::MAX, &mut text);
        text
    }

    /// The first statement after this line.
    fn after(&self, line: u32) -> usize {
        self.statements.partition_point(|statement| statement.line <= line)
    }

    /// From the directives that lead up to the function's label, to the labels and padding after its last instruction.
    fn extent(&self, function: &Function) -> Range<usize> {
        let label = self.after(function.line).saturating_sub(1);
        let leads = |statement: &&Statement| match &statement.kind {
            Kind::Attribute(name) => *name == function.name,
            kind => *kind == Kind::Alignment,
        };
        let end = self.after(last_line(function));
        let next = self.starts.iter().copied().find(|&start| start > last_line(function)).unwrap_or(u32::MAX);
        let trails = |statement: &&Statement| match statement.kind {
            Kind::Label(_) | Kind::Close => statement.line < next,
            _ => statement.kind == Kind::Blank,
        };
        let before = self.statements[..label].iter().rev().take_while(leads).count();
        label - before..end + self.statements[end..].iter().take_while(trails).count()
    }
}

fn last_line(function: &Function) -> u32 {
    function.all_insts().map(|id| function[id].line).fold(function.line, u32::max)
}

/// The search for the statements that some code needs.
struct Needs<'a> {
    file: &'a AssemblyFile,
    /// The first statement after the code.
    end: usize,
    /// Whether data and the attributes of symbols are wanted, besides values and macros.
    wants_data: bool,
    names: FxHashSet<&'a str>,
    pending: Vec<usize>,
}

impl<'a> Needs<'a> {
    fn new(file: &'a AssemblyFile, end: usize, wants_data: bool) -> Self {
        let pending = file.settings.iter().copied().filter(|&index| index < end).collect();
        Self { file, end, wants_data, names: FxHashSet::default(), pending }
    }

    fn mention(&mut self, code: &str) {
        let file = self.file;
        for piece in code.split_inclusive(|c| !is_in_name(c)) {
            let word = piece.trim_end_matches(|c| !is_in_name(c));
            // A macro builds names such as `tile_\row`, so any with that start may be meant.
            let is_start = piece.ends_with('\\') && !word.is_empty();
            let from_word =
                file.definitions.range::<str, _>((std::ops::Bound::Included(word), std::ops::Bound::Unbounded));
            for (name, all) in from_word.take_while(|(name, _)| *name == word || is_start && name.starts_with(word)) {
                if self.names.insert(name) {
                    self.define(all);
                }
            }
        }
    }

    fn define(&mut self, all: &[usize]) {
        let is_value = |index: usize| matches!(self.file.statements[index].kind, Kind::Definition(_));
        // A value that is set after the code counts only if the code looks ahead to it.
        let is_set_before = all.iter().any(|&index| is_value(index) && index < self.end);
        let is_needed =
            |&index: &usize| if is_value(index) { index < self.end || !is_set_before } else { self.wants_data };
        let needed: Vec<usize> = all.iter().copied().filter(is_needed).collect();
        self.pending.extend(needed);
    }

    /// The statements, in order.
    fn close(mut self) -> Vec<usize> {
        let file = self.file;
        let (mut kept, mut kept_blocks) = (vec![false; file.statements.len()], FxHashSet::default());
        while let Some(index) = self.pending.pop() {
            if std::mem::replace(&mut kept[index], true) {
                continue;
            }
            let (statement, place) = (&file.statements[index], file.places[index]);
            self.mention(&statement.code);
            if let Kind::Data(_) = statement.kind {
                self.pending.extend(place.section);
                self.pending.extend(index.checked_sub(1).filter(|&at| file.statements[at].kind == Kind::Alignment));
            }
            let blocks = std::iter::successors(place.block, |&block| file.blocks[block].outer);
            for block in blocks.take_while(|&block| kept_blocks.insert(block)) {
                self.pending.extend(&file.blocks[block].directives);
            }
        }
        (0..kept.len()).filter(|&index| kept[index]).collect()
    }
}
