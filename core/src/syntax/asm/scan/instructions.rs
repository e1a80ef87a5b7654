//! Reads the statements that are no directives: instructions, and what only looks like one.

use std::sync::Arc;

use super::sections::Reach;
use super::{Code, Scanner};
use crate::ir::{Diagnostic, Inst, Operand, Text, Written};
use crate::syntax::asm::environment::{Environment, Missing, NEXT_FREE_SGPR, NEXT_FREE_VGPR};
use crate::syntax::asm::expand::Statement;
use crate::syntax::asm::expression::{self, Expression};
use crate::syntax::asm::instruction::{ErrorKind, ParseError, Parsed, Parser, Tolerance, mnemonic_of, print_inst};
use crate::syntax::asm::line::Splitter;
use crate::syntax::asm::{print, waits};
use crate::syntax::paste::is_elision;
use crate::target::{Bank, Gpu, PhysReg, Prop, Role, Subtarget, op};

/// Reads and prints instructions for one GPU.
pub struct Reader {
    pub subtarget: Subtarget,
    wave64: Subtarget,
    /// Whether a directive or a flag names the GPU.
    is_named: bool,
    for_source: Parser,
    for_listing: Parser,
}

impl Reader {
    pub fn new(environment: &Environment, gpu: Gpu, is_named: bool) -> Self {
        let subtarget = environment.subtarget(gpu, "");
        let [for_source, for_listing] =
            [Tolerance::Names, Tolerance::Listing].map(|tolerance| Parser::new(&subtarget, tolerance));
        Self { subtarget, wave64: environment.subtarget(gpu, "+wavefrontsize64"), is_named, for_source, for_listing }
    }
}

impl Scanner<'_> {
    /// `word` is what the statement starts with.
    pub(super) fn instruction_or_junk(&mut self, statement: &Statement, word: &str) {
        if word.starts_with("R_AMDGPU_") && statement.address.is_some() {
            self.relocate(statement.text[word.len()..].trim_ascii());
        } else if word.contains('_') || mnemonic_of(word).is_some() {
            self.instruction(statement);
        } else {
            self.junk(statement, word);
        }
    }

    fn junk(&mut self, statement: &Statement, word: &str) {
        let text = &*statement.text;
        let is_reached = matches!(self.sections.current().reach, Reach::Labelled | Reach::Running);
        let is_listed = self.follows_listed || self.is_log;
        let has_mnemonic = || text.split(|c| !expression::is_name_char(c)).any(|word| mnemonic_of(word).is_some());
        self.sections.advance(None);
        if statement.extent.len() > 1 && statement.site.origin.is_none() {
            let last = self.lines[statement.extent.end - 1].number;
            self.gap(statement, format!("this is no instruction, and its `/* */` comment goes on to line {last}"));
        } else if is_listed && !is_reached && (text.starts_with("...") || text.starts_with("(then repeated")) {
            // A disassembler leaves out the padding between functions.
        } else if is_elision(text) {
            self.gap(statement, "the code that is left out here is taken to wait for nothing, and to start nothing");
        } else if mnemonic_of(text.trim_start_matches(|c: char| !c.is_ascii_alphabetic())).is_some() {
            self.gap(statement, "this instruction is skipped because of the marks before it; remove them");
        } else if is_reached
            || may_be_code(word, &text[word.len()..])
            || statement.site.origin.is_some()
            || has_mnemonic()
        {
            self.gap(statement, "this is no instruction and no macro that is known, and is skipped");
        } else {
            self.say(Diagnostic::note, statement, "this is no assembly, and is passed over: no code runs into it");
        }
    }

    /// objdump lists a relocation under its instruction. The number that it shows for such a branch means nothing.
    fn relocate(&mut self, symbol: &str) {
        if let Some(code) = self.out.code.last_mut().filter(|code| code.inst.has(Prop::BRANCH))
            && let Some(index) = code.inst.position(Role::Simm16)
        {
            Arc::make_mut(&mut code.inst).operands[index] = Operand::Other(symbol.into());
        }
    }

    /// The instruction and its size. What cannot be read is reported, and becomes an unknown instruction.
    fn parse(&mut self, statement: &Statement) -> (Inst, Option<i64>) {
        let is_listed = statement.address.is_some() || self.is_log;
        // Later releases of LLVM, as in Triton, pair instructions that llvm-mc 22 refuses to.
        let is_dual = statement.text.starts_with("v_dual_");
        let parser = if is_listed || is_dual || !self.reader.is_named {
            &self.reader.for_listing
        } else {
            &self.reader.for_source
        };
        match parser.parse(&statement.text, self.expander.symbols()) {
            Ok(parsed) => {
                self.accept(statement, &parsed);
                (parsed.inst, Some(parsed.size.into()))
            }
            Err(error) => {
                let unknown = parser.unknown(&statement.text, self.expander.symbols());
                self.refuse(statement, error, is_listed);
                (unknown, None)
            }
        }
    }

    fn accept(&mut self, statement: &Statement, parsed: &Parsed) {
        self.out.is_wave64 |= parsed.is_wave64;
        let Some(expansion) = &mut self.expansion else {
            // What was read as for another GPU has one cause, wherever it stands.
            if let Some(warning) = parsed.warning.as_ref().filter(|&warning| self.warnings.insert(warning.clone())) {
                self.say(Diagnostic::warning, statement, warning);
            }
            return;
        };
        let subtarget = if parsed.is_wave64 { &self.reader.wave64 } else { &self.reader.subtarget };
        if let Some(printed) = print_inst(&parsed.inst, subtarget, &|_| String::new()) {
            expansion.replace_last(&printed);
            // `v_nop_e64` is printed as `v_nop`, which is read back as the short encoding.
            let loses_suffix = statement.text.contains("_e64") && !printed.contains("_e64");
            let read_back = loses_suffix.then(|| self.reader.for_source.parse(&printed, self.expander.symbols()).ok());
            if read_back.flatten().is_some_and(|again| again.size != parsed.size) {
                let message = format!(
                    "llvm-mc prints this as `{printed}`, which is shorter; a branch that counts words across it will miss"
                );
                self.say(Diagnostic::warning, statement, message);
            }
        }
        if let Some(warning) = &parsed.warning {
            self.gap(statement, warning);
        }
    }

    /// A driver's disassembler has a syntax of its own, and a fragment may lack a `.set` or a macro. Those are gaps, so
    /// that the rest is still checked. A wait that is not understood would make all else wrong.
    fn refuse(&mut self, statement: &Statement, error: ParseError, is_listed: bool) {
        let ParseError { kind, bytes, mut message } = error;
        let is_wait = mnemonic_of(&statement.text).is_some_and(|mnemonic| waits::is_wait(mnemonic.opcode()));
        let is_error = is_wait || (kind == ErrorKind::Invalid && !is_listed);
        match kind {
            ErrorKind::UndefinedSymbol(name) => self.expander.report.miss(Missing::Symbol(name)),
            ErrorKind::UnknownMnemonic => message += ", and no macro",
            ErrorKind::Invalid => {}
        }
        let item = self.out.item_count - 1;
        if is_error {
            self.out.errors.push(item);
            self.expander.report.say_at(Diagnostic::error, &statement.site, bytes, message);
        } else {
            self.out.gaps.push(item);
            self.expander.report.say_at(Diagnostic::gap, &statement.site, bytes, message);
        }
    }

    fn instruction(&mut self, statement: &Statement) {
        let (inst, size) = self.parse(statement);
        self.count_registers(&inst);
        self.follows_listed = statement.address.is_some();
        if inst.has(Prop::BARRIER) {
            self.sections.current().reach = Reach::Unreached;
        } else if !is_padding(&inst) {
            self.sections.current().reach = Reach::Running;
        }
        if self.expansion.is_none() {
            self.report_hidden_registers(statement, &inst);
            self.keep(statement, inst);
        }
        self.sections.advance(size);
    }

    fn keep(&mut self, statement: &Statement, mut inst: Inst) {
        inst.line = self.expander.report.line_number(&statement.site);
        inst.spelling = Some(self.spelling(statement));
        let written = Written {
            spelled_count: print::count_of(&inst),
            expansion: statement.site.origin.clone(),
            location: self.location.clone(),
        };
        inst.written = (written != Written::default()).then(|| Box::new(written));
        let target = match inst.operand(Role::Simm16) {
            Some(Operand::Other(text)) if inst.has(Prop::BRANCH) => {
                expression::parse(text, self.expander.symbols()).ok().map(|(target, _)| target)
            }
            _ => None,
        };

        let (position, item) = (self.out.code.len(), self.out.item_count - 1);
        let section = self.sections.current();
        for label in section.labels.drain(..) {
            self.out.labels[label].next = position;
        }
        if let Some(last) = section.last.replace(position) {
            self.out.code[last].follower = Some(position);
        }
        let (address, listed) = (section.here, statement.address);
        let (gpu, declared) = (self.reader.subtarget.gpu(), self.declared);
        let inst = self.shared(inst);
        self.out.code.push(Code { inst, item, follower: None, address, listed, target, gpu, declared });
    }

    /// Most instructions are the same on each GPU, so a second reading takes those of the first.
    fn shared(&mut self, inst: Inst) -> Arc<Inst> {
        while self.earlier.next_if(|earlier| earlier.line < inst.line).is_some() {}
        match self.earlier.next_if(|earlier| earlier.line == inst.line) {
            Some(earlier) if **earlier == inst => Arc::clone(earlier),
            _ => Arc::new(inst),
        }
    }

    /// As it is written, with any comments between its operands.
    fn spelling(&self, statement: &Statement) -> Text {
        let written = statement.site.start.map(|start| &self.lines[statement.site.line].text[start..]);
        match written {
            Some(written) if !written.starts_with(&*statement.text) => Splitter::default().split(written).code.into(),
            _ => statement.text.clone(),
        }
    }

    fn report_hidden_registers(&mut self, statement: &Statement, inst: &Inst) {
        if is_indexed(inst) {
            self.gap(statement, "this picks registers by an index; only those that are written out are checked");
        }
        // Before gfx10, which added `dim`, the encoding does not hold the number of address registers.
        let is_image = inst.has(Prop::MIMG) && !inst.has(Prop::IMAGE_BVH);
        if is_image && (statement.address.is_some() || self.is_log) && !statement.text.contains("dim:") {
            let message =
                "a listing may show too few of an image instruction's address registers; only those are checked";
            self.gap(statement, message);
        }
    }

    /// Raises the symbols by which a kernel's descriptor, or a macro, may ask how many registers are in use.
    fn count_registers(&mut self, inst: &Inst) {
        let (mut vgprs, mut sgprs) = (0, 0);
        for reg in inst.regs().filter(|operand| !operand.is_implicit()).filter_map(|operand| operand.reg.phys()) {
            let end = i64::from(reg.index()) + i64::from(reg.bits().div_ceil(32));
            match reg.bank() {
                Bank::Vgpr => vgprs = vgprs.max(end),
                Bank::Sgpr => sgprs = sgprs.max(end),
                _ => {}
            }
        }
        // Code for 32 lanes reads all of `exec` too, for a 64-bit ballot.
        self.out.is_wave64 |= inst.defs().any(|def| !def.is_implicit() && def.reg == PhysReg::EXEC.into());
        let symbols = self.expander.symbols_mut();
        for (name, used) in [(NEXT_FREE_VGPR, vgprs), (NEXT_FREE_SGPR, sgprs)] {
            if used > 0 && symbols.value(name).and_then(Expression::constant).is_some_and(|count| count < used) {
                symbols.set(name, Expression::Constant(used));
            }
        }
    }
}

pub fn is_padding(inst: &Inst) -> bool {
    matches!(inst.opcode, op::S_NOP | op::S_CODE_END)
}

/// The moves whose registers M0 shifts: of the ALU instructions of one source, only they read it.
fn is_indexed(inst: &Inst) -> bool {
    let reads_m0 = inst.opcode.implicit_uses().contains(&PhysReg::M0);
    inst.opcode == op::S_SET_GPR_IDX_ON || (reads_m0 && inst.has(Prop::VOP1 | Prop::SOP1) && !inst.has_side_effects())
}

/// Whether a line reads as the use of a macro, or as a label that is cut off, rather than as prose or a title.
fn may_be_code(word: &str, rest: &str) -> bool {
    let is_capitals = word.len() > 1 && !word.bytes().any(|byte| byte.is_ascii_lowercase());
    let is_name = word.starts_with(|c: char| c.is_ascii_lowercase()) && !word.contains('.');
    let first_argument = rest.split_ascii_whitespace().next();
    let is_operand = |argument: &str| argument.contains(|c: char| c.is_ascii_digit() || "[(=,".contains(c));
    is_capitals || (is_name && first_argument.is_none_or(is_operand))
}
