//! Finds the lines that are known to be no code for the GPU: a disassembler's headers, the rest of a driver's log, and
//! the host's half of a HIP program.

use std::ops::Range;

use super::instruction::mnemonic_of;
use super::line::{hex, split_label};
use crate::ir::Diagnostic;
use crate::syntax::paste::Line;

/// How the lines start with which Mesa and AMD's drivers head the parts of a shader's log.
const LOG_HEADINGS: [&str; 9] = [
    "disasm:",
    "shader: MESA_SHADER_",
    "ACO shader stage:",
    "After RA:",
    "*** SHADER STATS ***",
    "*** SHADER CONFIG ***",
    "SHADER KEY",
    "Representation: ",
    "shader main",
];

const BUNDLE_START: &str = "__CLANG_OFFLOAD_BUNDLE____START__ ";
const BUNDLE_END: &str = "__CLANG_OFFLOAD_BUNDLE____END__ ";

pub struct Listing {
    /// For each line.
    pub is_read: Vec<bool>,
    /// In a log, the position of the first line of each disassembly.
    pub shaders: Vec<usize>,
    pub notes: Vec<Diagnostic>,
}

impl Listing {
    pub fn new(lines: &[Line]) -> Self {
        let is_read = lines.iter().map(|line| !is_objdump_header(line.code())).collect();
        let mut listing = Self { is_read, shaders: Vec::new(), notes: Vec::new() };
        if is_log(lines) {
            listing.keep_disassemblies(lines);
        }
        listing.pass_over_host_code(lines);
        listing
    }

    fn keep_disassemblies(&mut self, lines: &[Line]) {
        self.is_read.fill(false);
        let mut start = 0;
        for part in lines.chunk_by(|_, next| !is_log_heading(next.code())) {
            if let Some(code) = disassembly(part) {
                self.shaders.push(start + code.start);
                self.is_read[start + code.start..start + code.end].fill(true);
            }
            start += part.len();
        }
        let mut others =
            lines.iter().zip(&self.is_read).filter(|(line, is_read)| !**is_read && !line.code().is_empty());
        if let Some((first, _)) = others.next() {
            let count = others.count() + 1;
            let message = format!("only the disassembly in this log is read; its other {count} lines are passed over");
            self.notes.push(Diagnostic::note(first.whole(), message));
        }
    }

    fn pass_over_host_code(&mut self, lines: &[Line]) {
        let mut is_host = false;
        for (line, is_read) in lines.iter().zip(&mut self.is_read) {
            let marker = line.text.strip_prefix(['#', ';']).map_or("", str::trim_ascii_start);
            if let Some(target) = marker.strip_prefix(BUNDLE_START) {
                is_host = target.starts_with("host-");
                if is_host {
                    self.notes.push(Diagnostic::note(line.whole(), "the code for the host is passed over"));
                }
            } else if marker.starts_with(BUNDLE_END) || line.code().starts_with(".amdgcn_target") {
                is_host = false;
            }
            *is_read &= !is_host;
        }
    }
}

pub fn is_log(lines: &[Line]) -> bool {
    lines.iter().any(|line| is_log_heading(line.code())) && lines.iter().any(|line| is_encoded(line.code()))
}

fn is_objdump_header(code: &str) -> bool {
    let names_format = || code.rsplit_once("file format").is_some_and(|(file, _)| file.trim_ascii_end().ends_with(':'));
    code.starts_with("Disassembly of section ") || (code.trim_ascii_end().ends_with("elf64-amdgpu") && names_format())
}

fn is_log_heading(code: &str) -> bool {
    (code.starts_with("Shader ") && code.trim_ascii_end().ends_with("disassembly:"))
        || LOG_HEADINGS.iter().any(|heading| code.starts_with(heading))
}

/// Whether a word of machine code follows an instruction, as in `s_endpgm ; bf810000` or `s_endpgm // 0004: BF810000`.
fn is_encoded(code: &str) -> bool {
    let Some((before, comment)) = code.split_once(';').or_else(|| code.split_once("//")) else { return false };
    let is_word = |digits: &str| digits.len() == 8 && hex(digits).is_some();
    !before.is_empty() && comment.split_ascii_whitespace().take(2).any(is_word)
}

/// From the first instruction of a part with encodings, or its labels, to the last. A compiler's IR has no encodings.
fn disassembly(part: &[Line]) -> Option<Range<usize>> {
    part.iter().find(|line| is_encoded(line.code()))?;
    // An instruction that was added by hand has no encoding.
    let is_instruction = |line: &Line| is_encoded(line.code()) || mnemonic_of(line.code()).is_some();
    let is_label = |line: &&Line| {
        split_label(line.text).is_some_and(|(_, rest)| rest.trim_ascii().is_empty()) && !is_log_heading(line.code())
    };
    let (first, last) = (part.iter().position(is_instruction)?, part.iter().rposition(is_instruction)?);
    Some(first - part[..first].iter().rev().take_while(is_label).count()..last + 1)
}
