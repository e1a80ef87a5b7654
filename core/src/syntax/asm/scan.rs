//! Goes through the lines once: decodes the instructions, follows the directives that matter, and skips the rest.

use rustc_hash::FxHashSet;

use super::decode::Decoder;
use super::expression::{parse, split_name, too_deep_at};
use super::line::{Parts, Splitter, without_comments};
use super::statement::mnemonic_of;
use crate::ir::{Diagnostic, Inst, Operand, Span};
use crate::syntax::paste::Line;
use crate::syntax::too_deep;
use crate::target::{Families, Gpu, Opcode, PhysReg, Prop, Role, op};

pub struct Label<'a> {
    pub name: &'a str,
    /// A position among the lines.
    pub line: usize,
    /// The position of the instruction that follows it.
    pub next: usize,
}

pub struct Code<'a> {
    pub inst: Inst,
    pub text: &'a str,
    /// A position among the lines, and the byte where the instruction starts there.
    pub line: usize,
    pub start: usize,
    pub address: Option<u64>,
    /// What the last directive above it named.
    pub gpu: Option<Gpu>,
}

#[derive(Default)]
pub struct Scanned<'a> {
    pub code: Vec<Code<'a>>,
    pub labels: Vec<Label<'a>>,
    /// The symbols that directives declare to be functions, and to be kernels.
    pub functions: FxHashSet<&'a str>,
    pub kernels: FxHashSet<&'a str>,
    /// Whether directives, or else operands, show 64 lanes.
    pub is_wave64: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// The directives that open text that is no code, and those that close it.
const SKIPPED: [(&str, &str); 5] = [
    (".amdgpu_metadata", ".end_amdgpu_metadata"),
    (".amdgpu_pal_metadata", ".end_amdgpu_pal_metadata"),
    (".amd_amdgpu_hsa_metadata", ".end_amd_amdgpu_hsa_metadata"),
    (".amd_kernel_code_t", ".end_amd_kernel_code_t"),
    (".macro", ".endm"),
];

struct Scanner<'a> {
    out: Scanned<'a>,
    decoder: Decoder,
    gpu: Option<Gpu>,
    declared_wave64: Option<bool>,
    skipping_to: Option<&'static str>,
    macros: FxHashSet<&'a str>,
    /// Whether the last instruction runs on into this line.
    is_running: bool,
    has_high_vgprs: bool,
    /// The messages that were given, each of which is given once.
    said: FxHashSet<String>,
}

/// An error refuses the whole text.
pub fn scan<'a>(lines: &[Line<'a>]) -> Result<Scanned<'a>, Diagnostic> {
    let (mut splitter, mut filled) = (Splitter::default(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let parts = splitter.split(line.text);
        // The brackets in a string of data need not pair up.
        if let Some(at) = too_deep_at(parts.code).filter(|&at| !parts.code[..at].contains('"')) {
            return Err(too_deep(line.span(parts.start + at..parts.start + at + 1)));
        } else if !parts.code.is_empty() || !parts.labels.is_empty() {
            filled.push((index, parts));
        }
    }
    let families = filled.iter().filter_map(|(_, parts)| mnemonic_of(parts.code)).map(|mnemonic| mnemonic.families());
    let families = narrowed(families);
    let mut scanner = Scanner {
        out: Scanned::default(),
        decoder: Decoder::new(families),
        gpu: None,
        declared_wave64: None,
        skipping_to: None,
        macros: FxHashSet::default(),
        is_running: false,
        has_high_vgprs: families == Families::GFX1250,
        said: FxHashSet::default(),
    };
    for (index, parts) in filled {
        scanner.line(index, &lines[index], &parts);
    }
    Ok(Scanned { is_wave64: scanner.declared_wave64.unwrap_or(scanner.out.is_wave64), ..scanner.out })
}

/// The families that have all of these mnemonics. An older name that they still accept does not rule them out.
pub fn narrowed(mnemonics: impl Iterator<Item = Families>) -> Families {
    mnemonics.fold(Families::all(), |known, next| match known & next {
        both if !both.is_empty() => both,
        _ if next.bits() > known.bits() => next,
        _ => known,
    })
}

impl<'a> Scanner<'a> {
    fn say(&mut self, diagnostic: Diagnostic) {
        if self.said.insert(diagnostic.message.clone()) {
            self.out.diagnostics.push(diagnostic);
        }
    }

    fn line(&mut self, index: usize, line: &Line<'a>, parts: &Parts<'a>) {
        let (word, rest) = split_name(parts.code);
        if let Some(end) = self.skipping_to {
            self.skipping_to = self.skipping_to.filter(|_| !word.starts_with(end));
            if parts.labels == [".wavefront_size"] {
                self.declared_wave64 = Some(word == "64");
            }
            return;
        }
        if parts.code.starts_with("file format ") || parts.code.starts_with("Disassembly of section") {
            return;
        }
        let next = self.out.code.len();
        self.out.labels.extend(parts.labels.iter().map(|&name| Label { name, line: index, next }));
        if parts.code.is_empty() {
            return;
        }

        let span = || line.span(parts.start..parts.start + parts.code.len());
        if is_elision(parts.code) {
            if self.is_running {
                let message = "the code that is left out here is taken to wait for nothing, and to start nothing";
                self.out.diagnostics.push(Diagnostic::note(span(), message));
            }
        } else if let Some(value) = rest.trim_ascii_start().strip_prefix('=') {
            self.define(word, value);
        } else if word.starts_with('.') {
            self.directive(word, rest.trim_ascii(), span());
        } else if word.contains('_') || self.macros.contains(word) || mnemonic_of(word).is_some() {
            self.instruction(index, parts, line.number, span);
        } else if mnemonic_of(parts.code.trim_start_matches(|c: char| !c.is_ascii_alphabetic())).is_some() {
            let message = "this instruction is skipped because of the marks before it; remove them";
            self.out.diagnostics.push(Diagnostic::gap(span(), message));
        } else if self.is_running {
            self.out.diagnostics.push(Diagnostic::gap(span(), "this is no instruction, and is skipped"));
        }
    }

    fn define(&mut self, name: &str, value: &str) {
        if let Ok((value, _)) = parse(&without_comments(value), &self.decoder.symbols) {
            self.decoder.symbols.set(name, value);
        }
    }

    fn directive(&mut self, name: &str, rest: &'a str, span: Span) {
        let (symbol, after) = rest.split_once(',').unwrap_or((rest, ""));
        let symbol = symbol.trim_ascii().trim_matches('"');
        self.skipping_to = SKIPPED.iter().find(|(start, _)| *start == name).map(|(_, end)| *end);
        match name {
            ".set" | ".equ" | ".equiv" => self.define(symbol, after),
            ".macro" => _ = self.macros.insert(split_name(rest).0),
            ".type" if after.contains("function") => _ = self.out.functions.insert(symbol),
            ".amdhsa_kernel" | ".amdgpu_hsa_kernel" => _ = self.out.kernels.insert(symbol),
            ".amdhsa_wavefront_size32" => self.declared_wave64 = Some(symbol == "0"),
            ".amdgcn_target" | ".amd_amdgpu_isa" => self.gpu = super::hints::mentions(rest).next(),
            ".section" | ".size" | ".data" | ".rodata" => self.is_running = false,
            ".long" | ".int" | ".quad" | ".short" | ".byte" if self.is_running => {
                self.say(Diagnostic::gap(span, "data among the instructions is skipped, though it may be one"));
            }
            ".rept" | ".irp" | ".irpc" | ".include" | ".if" | ".ifdef" | ".ifndef" => {
                let message = format!("`{name}` is not expanded: each line is read once. Paste a disassembly instead");
                self.say(Diagnostic::gap(span, message));
            }
            _ => {}
        }
    }

    fn instruction(&mut self, line: usize, parts: &Parts<'a>, number: u32, span: impl Fn() -> Span) {
        let decoded = self.decoder.decode(&without_comments(parts.code));
        let mut inst = decoded.inst;
        if let Some(field) = decoded.unread {
            let message =
                format!("`{field}` is no register that is known, so it is not checked; a name needs its `.set`");
            self.say(Diagnostic::gap(span(), message));
        }
        if is_indexed(&inst) {
            let message = "this picks registers by an index; only those that are written out are checked";
            self.say(Diagnostic::gap(span(), message));
        }
        // Before gfx10, which added `dim`, the encoding does not hold the number of address registers.
        if parts.address.is_some() && inst.has(Prop::MIMG) && !inst.has(Prop::IMAGE_BVH) && !parts.code.contains("dim:")
        {
            let message =
                "a listing may show too few of an image instruction's address registers; only those are checked";
            self.say(Diagnostic::gap(span(), message));
        }
        let names_exec = inst.regs().any(|operand| !operand.is_implicit() && operand.reg.phys() == Some(PhysReg::EXEC));
        self.out.is_wave64 |= decoded.is_wave64 || names_exec;
        self.follow_high_bits(&inst, parts.code);
        self.is_running = !inst.has(Prop::BARRIER) && (self.is_running || !is_padding(&inst));

        inst.line = number;
        inst.rare_mut().spelling = Some(parts.code.into());
        if inst.opcode == Opcode::UNKNOWN {
            inst.rare_mut().name = Some(split_name(parts.code).0.into());
        }
        let Parts { code: text, start, address, .. } = *parts;
        self.out.code.push(Code { inst, text, line, start, address, gpu: self.gpu });
    }

    /// Compilers reset the bits before each jump, so the order of the text is enough.
    fn follow_high_bits(&mut self, inst: &Inst, code: &str) {
        let immediate = |role| inst.operand(role).and_then(Operand::imm);
        match inst.opcode {
            op::S_SET_VGPR_MSB => self.decoder.high_bits = immediate(Role::Simm16).unwrap_or(0) as u8,
            // Any such write to MODE also sets them, from bits 12 to 19 with the result's first.
            op::S_SETREG_IMM32_B32 if self.has_high_vgprs && code.contains("HW_REG_WAVE_MODE") => {
                self.decoder.high_bits = ((immediate(Role::Imm).unwrap_or(0) >> 12) as u8).rotate_right(2);
            }
            _ if inst.has(Prop::BARRIER) => self.decoder.high_bits = 0,
            _ => {}
        }
    }
}

/// `...`, `[...]`, `… 40 lines …` and the like.
fn is_elision(code: &str) -> bool {
    let code = code.trim_start_matches(['[', '(', '<', ' ']);
    code.starts_with("..") || code.starts_with(['…', '⋮']) || code.starts_with(". .")
}

pub fn is_padding(inst: &Inst) -> bool {
    matches!(inst.opcode, op::S_NOP | op::S_CODE_END)
}

/// The moves whose registers M0 shifts: of the ALU instructions of one source, only they read it.
fn is_indexed(inst: &Inst) -> bool {
    let reads_m0 = inst.opcode.implicit_uses().contains(&PhysReg::M0);
    inst.opcode == op::S_SET_GPR_IDX_ON || (reads_m0 && inst.has(Prop::VOP1 | Prop::SOP1) && !inst.has_side_effects())
}
