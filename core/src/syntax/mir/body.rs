//! A function's body: its blocks, their lists and their bundles.

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed};
use super::names::Names;
use super::successors;
use crate::ir::{Block, BlockId, Diagnostic, Function, LiveIn, Operand, Position, Span, Successor, Text, VirtInfo};
use crate::llvm_ir::Facts;
use crate::syntax::paste::Line;
use crate::target::{LaneMask, Opcode, PhysReg};

/// More diagnostics than this for one function would only bury the first.
const MAX_DIAGNOSTICS: usize = 100;

/// `S_NOP 0`. Few are shorter, so lines that are shorter still need no room kept for them.
const SHORTEST_INSTRUCTION: usize = 7;

/// Reads a body into a function: [`new`](Self::new), [`read`](Self::read), then [`finish`](Self::finish).
pub struct BodyReader<'a> {
    pub(super) function: Function,
    pub(super) ir: &'a Facts,
    pub(super) names: Names,
    /// A function uses few of the opcodes, so this is quicker than their table.
    pub(super) opcodes: FxHashMap<&'a str, Option<Opcode>>,
    /// The line that is being read.
    pub(super) line: u32,
    /// Operands are gathered here, so that each instruction allocates once.
    pub(super) scratch: Vec<Operand>,
    lines: &'a [Line<'a>],
    diagnostics: Vec<Diagnostic>,
    block: BlockId,
    /// How many blocks have been entered.
    entered: u32,
    /// Whether the block has one, as all but the first must.
    has_label: bool,
    /// Whether each block has a `successors:` line.
    lists_successors: Vec<bool>,
    /// The `{` of the bundle that is open.
    bundle: Option<Span>,
}

fn is_comment(line: &Line) -> bool {
    line.text.is_empty() || line.code().starts_with([';', '#'])
}

impl<'a> BodyReader<'a> {
    pub fn new(mut function: Function, ir: &'a Facts, lines: &'a [Line<'a>]) -> Self {
        let line = function.line;
        function.dialect.percent_registers = has_percent_registers(lines);
        Self {
            function,
            ir,
            names: Names::default(),
            opcodes: FxHashMap::default(),
            line,
            scratch: Vec::new(),
            lines,
            diagnostics: Vec::new(),
            block: BlockId::ENTRY,
            entered: 0,
            has_label: false,
            lists_successors: Vec::new(),
            bundle: None,
        }
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        let outranks = |kept: &Diagnostic| (diagnostic.severity, diagnostic.is_gap) > (kept.severity, kept.is_gap);
        if self.diagnostics.len() < MAX_DIAGNOSTICS || self.diagnostics.iter().all(outranks) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn read(&mut self) {
        let cursors = self.lines.iter().filter(|line| !is_comment(line)).copied().map(Cursor::new);
        let (mut count, mut bytes) = (0, 0);
        // Branches go forward too, so blocks are numbered first. Code above the first label is a block of its own.
        for mut cursor in cursors.clone() {
            let line = cursor.line;
            (count, bytes) = (count + 1, bytes + line.code().len());
            if cursor.eat("bb.") {
                let block = self.function.add_block(Block { line: line.number, ..Block::default() });
                if cursor.number().is_ok_and(|number| self.names.blocks.insert(number, block).is_some()) {
                    self.report(*cursor.error(line.indent(), "there is already a block with this number"));
                }
            } else if count == 1 && cursor.peek().is_some() {
                self.function.add_block(Block { line: line.number, ..Block::default() });
                self.entered = 1;
            }
        }
        self.function.reserve(count.min(bytes / SHORTEST_INSTRUCTION));
        self.lists_successors = vec![false; self.function.block_count()];
        for mut cursor in cursors {
            let line = cursor.line;
            self.line = line.number;
            if let Err(error) = self.statements(&mut cursor) {
                self.report(*error);
                // Without this, one bad line in a bundle would be followed by an error at its `}`.
                if line.text.ends_with('{') {
                    self.bundle = Some(line.whole());
                }
            }
        }
        self.close_block();
    }

    pub fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Function {
        successors::complete(&mut self.function, &self.lists_successors);
        if let Some(gap) = successors::unlisted_target(&self.function) {
            self.report(gap);
        }
        let is_classless = |info: &VirtInfo| info.class.is_none() && info.bank.is_none() && info.ty.is_none();
        if let Some(index) = self.function.virts().iter().position(is_classless) {
            let message = "a virtual register on this line has no class, so its size is unknown; llc needs `%N:class`";
            self.report(Diagnostic::warning(Span::line(self.names.first_lines[index]), message));
        }
        diagnostics.append(&mut self.diagnostics);
        self.function
    }

    fn close_block(&mut self) {
        if let Some(brace) = self.bundle.take() {
            self.report(Diagnostic::error(brace, "this bundle is not closed; add `}` before the block ends"));
        }
    }

    fn statements(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        if cursor.eat("bb.") {
            self.close_block();
            self.block = BlockId(self.entered);
            self.entered += 1;
            self.has_label = true;
            self.label(cursor)?;
        }
        while let Some(next) = cursor.peek() {
            let start = cursor.at;
            if self.entered == 0 {
                return Err(cursor.expected("a block such as `bb.0:`"));
            } else if cursor.attached("}") {
                self.bundle.take().ok_or_else(|| cursor.error(start, "this `}` closes no bundle"))?;
            } else if next == b's' && cursor.eat_word("successors") {
                self.lists_successors[self.block.index()] = true;
                cursor.expect(":")?;
                // It would make the code after it unreachable. A dump of LLVM 6 has the list last, but never empty.
                let follows_label = self.has_label && self.function.last(self.block).is_none();
                if cursor.peek().is_none() && !follows_label {
                    return Err(cursor.error(start, "an empty `successors:` must come right after a block's label"));
                }
                self.list(cursor, Self::successor)?;
            } else if next == b'l' && cursor.eat_word("liveins") {
                self.live_ins(cursor)?;
            } else {
                let mut inst = self.inst(cursor)?;
                inst.in_bundle = self.bundle.is_some() && self.function.last(self.block).is_some();
                self.function.add_inst(Position::End(self.block), inst);
                let brace = cursor.start();
                if cursor.attached("{") && self.bundle.replace(cursor.line.span(brace..cursor.at)).is_some() {
                    return Err(cursor.error(brace, "a bundle cannot hold another bundle"));
                }
            }
        }
        Ok(())
    }

    /// `3.name (align 4):`, after `bb.`.
    fn label(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        cursor.number::<u32>()?;
        let block = &mut self.function[self.block];
        if cursor.attached(".") {
            block.name = Some(cursor.name()?.into());
        }
        if cursor.peek() == Some(b'(') {
            for attribute in cursor.bracketed(b'(', b')')?.split(',').map(str::trim) {
                match attribute.strip_prefix("%ir-block.") {
                    Some(name) if name.parse::<u32>().is_err() => block.name = Some(name.into()),
                    _ if matches!(attribute, "" | "align 1" | "call-frame-size 0") => {}
                    _ => block.attributes.push(attribute.into()),
                }
            }
            block.attributes.sort_by_key(attribute_rank);
        }
        cursor.expect(":")
    }

    fn list(&mut self, cursor: &mut Cursor<'a>, item: fn(&mut Self, &mut Cursor<'a>) -> Parsed<()>) -> Parsed<()> {
        while cursor.peek().is_some() {
            item(self, cursor)?;
            if cursor.peek().is_some() {
                cursor.expect(",")?;
            }
        }
        Ok(())
    }

    fn successor(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let block = self.block_reference(cursor)?;
        let mut weight = 0;
        if cursor.eat("(") {
            weight = cursor.number()?;
            cursor.expect(")")?;
        }
        self.function[self.block].successors.push(Successor { block, probability: Some(weight) });
        Ok(())
    }

    fn live_ins(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        cursor.expect(":")?;
        cursor.start();
        let live_ins = &mut self.function[self.block].live_ins;
        live_ins.reserve(memchr::memchr_iter(b',', cursor.bytes()).count() + 1);
        while let Some(live_in) = cursor.plain_live_in() {
            live_ins.push(live_in);
        }
        self.list(cursor, Self::live_in)
    }

    fn live_in(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let start = cursor.start();
        let reg = self.register(cursor)?.phys();
        let reg = reg.ok_or_else(|| cursor.error(start, "`liveins` lists physical registers only"))?;
        let lanes = if cursor.eat(":") { cursor.number()? } else { LaneMask::MAX };
        self.function[self.block].live_ins.push(LiveIn { reg, lanes });
        Ok(())
    }

    pub(super) fn block_reference(&mut self, cursor: &mut Cursor<'a>) -> Parsed<BlockId> {
        let start = cursor.start();
        cursor.expect("%bb.")?;
        let number: u32 = cursor.number()?;
        if cursor.attached(".") {
            cursor.name()?;
        }
        let block = self.names.blocks.get(&number).copied();
        block.ok_or_else(|| cursor.error(start, format!("there is no block `bb.{number}` in this function")))
    }
}

/// Whether physical registers are written `%vcc`. Not if any is written `$vcc`, or if such a name is given a class.
fn has_percent_registers(lines: &[Line]) -> bool {
    let mut found = false;
    for code in lines.iter().filter(|line| !is_comment(line)).filter_map(|line| line.text.split(['"', ';']).next()) {
        for (at, sigil) in code.match_indices(['$', '%']) {
            let after = &code[at + 1..];
            let (name, rest) =
                after.split_at(after.bytes().take_while(|b| b.is_ascii_alphanumeric() || *b == b'_').count());
            if name == "noreg" || PhysReg::named(name).is_some() {
                if sigil == "$" || rest.starts_with(':') && !rest.starts_with(":0x") {
                    return false;
                }
                found = true;
            }
        }
    }
    found
}

/// llc prints a block's attributes in this order.
fn attribute_rank(attribute: &Text) -> Option<usize> {
    const ORDER: [&str; 10] = [
        "%ir-block",
        "machine-block",
        "ir-block",
        "landing-pad",
        "inlineasm",
        "eh",
        "align",
        "bbsections",
        "bb_id",
        "call-frame",
    ];
    ORDER.iter().position(|start| attribute.starts_with(start))
}
