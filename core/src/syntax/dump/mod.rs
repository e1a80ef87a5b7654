//! What llc prints for `-print-before`, `-print-after`, `-print-after-all` and `-print-changed`.
//!
//! The log is only indexed. The last dump of each function is then respelled as MIR and read as that; a timeline
//! works from the text of the others.

mod cuts;
mod document;
mod history;
mod line;
mod log;
mod respell;

use rustc_hash::FxHashMap;

use self::document::Document;
pub use self::history::{Banner, Body, Dump, History};
pub use self::line::{LineKind, Statement, without_comment};
pub use self::log::Log;
use super::paste::Line;
use super::{Form, Piece, Source, locations};
use crate::ir::{Diagnostic, Function, Operand, Span};
use crate::target::op;

pub fn detect(lines: &[Line]) -> bool {
    let mut banners = 0;
    for line in lines {
        let code = line.code().trim_start_matches(['+', '-']);
        // A test in MIR can quote a dump in its comments, but only a line of MIR starts like this.
        if code.starts_with("body:") || code.starts_with("name:") || line.text == "--- |" {
            return false;
        }
        // One dump of LLVM IR is just LLVM IR.
        banners += u32::from(code.trim_start_matches(['#', ';', ' ']).starts_with("*** IR Dump "));
        if banners > 1 || code.starts_with(history::HEADER) || line::without_slot_index(code).len() < code.len() {
            return !lines.iter().any(|line| line.text.starts_with("body:"));
        }
    }
    false
}

pub fn read(lines: &[Line]) -> Source {
    let log = Log::index(lines);
    let last = |history| Some((history, History::bodies(history).rfind(|body| body.is_machine_code)?));
    let dumps: Vec<_> = log.functions.iter().filter_map(last).collect();
    let mut source = if dumps.is_empty() { without_machine_code() } else { log.read(&dumps) };
    source.diagnostics.extend_from_slice(&log.gaps);
    Source { form: Form::Dump, log: Some(log), ..source }
}

impl Log {
    /// Reads some of the dumps, each as a function.
    pub fn read(&self, dumps: &[(&History, &Body)]) -> Source {
        let mut document = Document::default();
        let mut attributes = ", and to have no attributes, which a dump does not show";
        if !self.outline.is_empty() {
            document.add_module(&self.outline);
            attributes = "";
        }
        let (mut notes, mut places) = (Vec::new(), FxHashMap::default());
        for &(history, body) in dumps {
            let (is_entry, evidence) = infer_entry(history, body);
            let kind = if is_entry { "a kernel or shader" } else { "a function that is called" };
            notes.push(Diagnostic::note(
                Span::line(body.line()),
                format!("taken to be {kind}, since {evidence}{attributes}"),
            ));
            notes.extend(body.missing_code());
            places.extend(body.raw_lines().filter_map(|line| Some((line.number, locations::in_dump(line.text)?))));
            let is_excerpt = !body.text.trim_start().starts_with(history::HEADER);
            document.add_function(if is_excerpt { "excerpt" } else { &history.name }, is_entry, body);
        }
        let mut source = document.read();
        source.pieces.retain(|piece| !matches!(piece, Piece::Module));
        for function in &mut source.functions {
            function.dialect.named_asm_flags = false;
            notes.extend(unknown_scope(function));
            for id in function.ids() {
                if let Some(place) = places.remove(&function[id].line) {
                    function[id].written.get_or_insert_default().location = Some(place);
                }
            }
        }
        source.diagnostics.append(&mut notes);
        source
    }
}

impl Body {
    /// The error for a dump that ends before its first block.
    pub fn missing_code(&self) -> Option<Diagnostic> {
        let is_empty = self.statements().all(|statement| statement.kind == LineKind::Preamble);
        is_empty.then(|| Diagnostic::error(Span::line(self.line()), "this dump has no code; is the log cut off?"))
    }
}

fn without_machine_code() -> Source {
    let message = "this log has only dumps of LLVM IR, so it has no machine code to run passes on";
    Source::refused(Form::Dump, Diagnostic::error(Span::default(), message))
}

/// Whether nothing calls the function, which a dump does not say, and the evidence.
fn infer_entry(history: &History, body: &Body) -> (bool, &'static str) {
    const ENTRY_CONVENTIONS: [&str; 9] = [
        "amdgpu_kernel",
        "spir_kernel",
        "amdgpu_vs",
        "amdgpu_gs",
        "amdgpu_ps",
        "amdgpu_cs",
        "amdgpu_hs",
        "amdgpu_ls",
        "amdgpu_es",
    ];
    const RETURNS: [&str; 4] = ["S_SETPC_B64_return", "SI_TCRETURN", "SI_WHOLE_WAVE_FUNC_RETURN", "SI_CS_CHAIN_TC"];
    if let Some(ir) = history.bodies().find(|body| !body.is_machine_code) {
        let mut words = ir.text.split('@').next().unwrap_or_default().split_whitespace();
        return (words.any(|word| ENTRY_CONVENTIONS.contains(&word)), "that is its calling convention in the IR");
    }
    let returns = body.text.match_indices("SI_RETURN").any(|(at, name)| !body.text[at + name.len()..].starts_with('_'));
    if returns || RETURNS.iter().any(|name| body.text.contains(name)) {
        (false, "it returns to a caller")
    } else if body.text.contains("S_ENDPGM") || body.text.contains("SI_RETURN_TO_EPILOG") {
        (true, "it ends the program and never returns")
    } else if body.text.contains("frame-setup") {
        (false, "it sets up a stack frame")
    } else {
        (true, "nothing in it returns to a caller")
    }
}

/// Past `singlethread` and the system, scopes are numbered by first mention in the IR, which a dump lacks.
fn unknown_scope(function: &Function) -> Option<Diagnostic> {
    let mut fences = function.all_insts().map(|id| &function[id]).filter(|inst| inst.opcode == op::ATOMIC_FENCE);
    let fence = fences.find(|fence| matches!(fence.operands.get(1), Some(Operand::Imm(2..))))?;
    let message = "a dump does not say which scope a fence's number stands for, so si-memory-legalizer may take \
                   another than llc did; paste the output of `-stop-before=si-memory-legalizer` to be sure";
    Some(Diagnostic::warning(Span::line(fence.line), message))
}
