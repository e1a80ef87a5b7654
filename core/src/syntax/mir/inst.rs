//! Reads one instruction: `defs = flags OPCODE operands, attachments :: memory`.

use super::cursor::{Cursor, Parsed};
use super::{BodyReader, roles};
use crate::ir::{Diagnostic, Inst, InstFlags, Operand, RegFlags};
use crate::target::{Opcode, op};

/// In the order in which llc prints them.
pub const FLAGS: [(&str, InstFlags); 22] = [
    ("frame-setup", InstFlags::FRAME_SETUP),
    ("frame-destroy", InstFlags::FRAME_DESTROY),
    ("nnan", InstFlags::NNAN),
    ("ninf", InstFlags::NINF),
    ("nsz", InstFlags::NSZ),
    ("arcp", InstFlags::ARCP),
    ("contract", InstFlags::CONTRACT),
    ("afn", InstFlags::AFN),
    ("reassoc", InstFlags::REASSOC),
    ("nuw", InstFlags::NUW),
    ("nsw", InstFlags::NSW),
    ("exact", InstFlags::EXACT),
    ("nofpexcept", InstFlags::NO_FP_EXCEPT),
    ("nomerge", InstFlags::NO_MERGE),
    ("unpredictable", InstFlags::UNPREDICTABLE),
    ("noconvergent", InstFlags::NO_CONVERGENT),
    ("nneg", InstFlags::NNEG),
    ("disjoint", InstFlags::DISJOINT),
    ("nusw", InstFlags::NUSW),
    ("samesign", InstFlags::SAME_SIGN),
    ("inbounds", InstFlags::IN_BOUNDS),
    ("lr-split", InstFlags::LR_SPLIT),
];

fn is_attachment(word: &str) -> bool {
    matches!(
        word,
        "debug-location"
            | "mmra"
            | "pre-instr-symbol"
            | "post-instr-symbol"
            | "heap-alloc-marker"
            | "pcsections"
            | "cfi-type"
            | "deactivation-symbol"
            | "debug-instr-number"
    )
}

fn unknown_opcode(name: &str) -> String {
    match name {
        "ASYNCMARK" | "WAIT_ASYNCMARK" => format!(
            "`{name}` came after LLVM 22, and mirx does not follow which asynchronous loads a mark stands for; \
             passes treat it as a barrier, so waits here differ from llc's"
        ),
        _ => format!("LLVM 22 has no opcode `{name}`; passes treat it as a barrier"),
    }
}

fn ends_operands(cursor: &mut Cursor) -> bool {
    matches!(cursor.peek(), None | Some(b':' | b'{' | b'}'))
}

impl<'a> BodyReader<'a> {
    pub(super) fn inst(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Inst> {
        self.scratch.clear();
        let mut inst = Inst::bare(Opcode::UNKNOWN, Vec::new());
        inst.line = self.line;
        // Where registers are written `%vcc`, `$vcc` is a symbol.
        let takes_shortcuts = !self.function.dialect.percent_registers;
        if cursor.starts_register() {
            loop {
                cursor.start();
                let def = match takes_shortcuts.then(|| cursor.plain_def()).flatten() {
                    Some(def) => def,
                    None => self.register_operand(cursor, RegFlags::DEF)?,
                };
                self.scratch.push(Operand::Reg(def));
                if !cursor.eat(",") {
                    break;
                }
            }
            cursor.expect("=")?;
        }
        while cursor.peek().is_some_and(|next| next.is_ascii_lowercase()) {
            let word = cursor.peek_word();
            let Some((_, flag)) = FLAGS.iter().find(|(name, _)| *name == word) else { break };
            cursor.at += word.len();
            inst.flags |= *flag;
        }
        let start = cursor.start();
        self.opcode(cursor, &mut inst)?;
        let name = start..cursor.at;

        let takes_shortcuts = takes_shortcuts && inst.opcode != op::CFI_INSTRUCTION && !inst.is_inline_asm();
        while !ends_operands(cursor) {
            if takes_shortcuts {
                cursor.plain_operands(&mut self.scratch);
                if ends_operands(cursor) {
                    break;
                }
            }
            if matches!(cursor.peek(), Some(b'c' | b'd' | b'h' | b'm' | b'p')) && is_attachment(cursor.peek_word()) {
                self.attachment(cursor, &mut inst)?;
            } else {
                let operand = match inst.opcode {
                    op::CFI_INSTRUCTION if self.scratch.is_empty() => self.frame_directive(cursor),
                    op::INLINEASM | op::INLINEASM_BR => self.asm_operand(cursor)?,
                    _ => self.operand(cursor)?,
                };
                self.scratch.push(operand);
            }
            if !cursor.eat(",") && !ends_operands(cursor) {
                return Err(cursor.expected("`,` before the next operand"));
            }
        }
        if cursor.peek() == Some(b':') {
            cursor.expect("::")?;
            inst.memory.reserve_exact(1);
            while inst.memory.is_empty() || cursor.eat(",") {
                inst.memory.push(self.memory_operand(cursor)?);
            }
            if !matches!(cursor.peek(), None | Some(b'{' | b'}')) {
                return Err(cursor.expected("`,` before the next memory operand"));
            }
        }

        if !inst.is_inline_asm() && !self.scratch.is_sorted_by_key(Operand::is_implicit) {
            let implicit: Vec<_> = self.scratch.extract_if(.., |operand| operand.is_implicit()).collect();
            self.scratch.extend(implicit);
        }
        inst.operands.reserve_exact(self.scratch.len());
        inst.operands.append(&mut self.scratch);
        if let Err(message) = roles::assign(&mut inst, &self.function) {
            self.report(Diagnostic::gap(cursor.line.span(name), message));
        }
        Ok(inst)
    }

    fn opcode(&mut self, cursor: &mut Cursor<'a>, inst: &mut Inst) -> Parsed<()> {
        if !cursor.peek().is_some_and(|next| next.is_ascii_uppercase()) {
            return Err(cursor.expected("an opcode, such as `S_NOP`"));
        }
        let start = cursor.at;
        let name = cursor.word();
        if let Some(opcode) = *self.opcodes.entry(name).or_insert_with(|| Opcode::named(name)) {
            inst.opcode = opcode;
            return Ok(());
        }
        inst.rare_mut().name = Some(self.names.intern(name));
        match roles::renamed(name) {
            Some(opcode) => inst.opcode = opcode,
            None => self.report(Diagnostic::gap(cursor.line.span(start..cursor.at), unknown_opcode(name))),
        }
        Ok(())
    }

    fn attachment(&mut self, cursor: &mut Cursor<'a>, inst: &mut Inst) -> Parsed<()> {
        let start = cursor.at;
        match cursor.word() {
            "debug-location" => inst.debug_location = Some(self.metadata(cursor)?),
            "mmra" => inst.rare_mut().mmra = Some(self.metadata(cursor)?),
            _ => {
                self.operand(cursor)?;
                inst.rare_mut().attachments.push(cursor.since(start).trim_end().into());
            }
        }
        Ok(())
    }

    /// The directive of a `CFI_INSTRUCTION`, which has commas of its own: `offset $vgpr0, 16`.
    fn frame_directive(&mut self, cursor: &mut Cursor<'a>) -> Operand {
        let start = cursor.start();
        let rest = cursor.line.text[start..].split(';').next().unwrap_or("");
        let is_part = |part: &&str| {
            let word = part.split_whitespace().next().unwrap_or("");
            !is_attachment(word) && !word.starts_with("implicit")
        };
        cursor.at += rest.split(',').take_while(is_part).map(|part| part.len() + 1).sum::<usize>().saturating_sub(1);
        Operand::Other(cursor.since(start).trim_end().into())
    }
}
