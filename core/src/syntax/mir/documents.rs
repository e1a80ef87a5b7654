//! Cuts a file into its documents, and each function into its fields and its body.
//!
//! This goes by markers and known keys, not by indentation, which pasted text has often lost.

use super::indent::{key_of, top_level_key};
use crate::ir::Diagnostic;
use crate::syntax::Source;
use crate::syntax::paste::{Line, Repair, is_mir, skip_title};

#[derive(Default)]
pub struct Documents<'s, 'a> {
    pub module: Option<&'s [Line<'a>]>,
    pub functions: Vec<FunctionText<'s, 'a>>,
}

pub struct FunctionText<'s, 'a> {
    pub line: u32,
    /// Without comments and empty lines.
    pub fields: Vec<Line<'a>>,
    pub body: &'s [Line<'a>],
    /// About lines that are neither.
    pub diagnostics: Vec<Diagnostic>,
}

impl FunctionText<'_, '_> {
    /// In lines.
    pub fn size(&self) -> usize {
        self.fields.len() + self.body.len()
    }
}

fn is_start(code: &str) -> bool {
    code.strip_prefix("---").is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '|']))
}

fn is_marker(code: &str) -> bool {
    code.starts_with(['-', '.']) && (is_start(code) || code.bytes().take_while(|&byte| byte == b'.').count() >= 3)
}

/// Whether a line can be part of a function's body and of no title: a label, a block's list, or an instruction.
fn is_body(code: &str) -> bool {
    let is_opcode = |word: &str| crate::target::Opcode::named(word).is_some();
    code.starts_with("bb.")
        || matches!(key_of(code), Some("liveins" | "successors"))
        || code.contains(['$', '%']) && code.contains(" = ")
        || code.split([' ', '\t']).find(|word| !word.starts_with(char::is_lowercase)).is_some_and(is_opcode)
}

pub fn split<'s, 'a>(lines: &'s [Line<'a>], source: &mut Source) -> Documents<'s, 'a> {
    let is_yaml = |code: &str| is_start(code) || top_level_key(code).is_some_and(|key| key != "liveins");
    let is_code = |code: &str| is_yaml(code) || is_body(code) && !is_marker(code);
    let Some(first) = lines.iter().position(|line| !is_blank(line) && is_code(line.code())) else {
        if let Some(line) = lines.iter().find(|line| !is_blank(line)) {
            let message = "this is not MIR: expected `---`, `name:`, a block such as `bb.0:`, or an instruction";
            source.diagnostics.push(Diagnostic::error(line.whole(), message));
        }
        return Documents::default();
    };
    let title: Vec<Line> =
        lines[..=first].iter().filter(|line| !is_blank(line) && !line.code().starts_with("...")).copied().collect();
    skip_title(&title, is_code, source);

    let mut rest = &lines[first..];
    let mut documents = Documents::default();
    if !is_yaml(rest[0].code()) {
        let (body, after) = until(rest, is_marker);
        source.repairs.push(Repair::Envelope);
        let fields = vec![Line { text: "name: pasted", ..body[0] }];
        documents.functions.push(FunctionText { line: body[0].number, fields, body, diagnostics: Vec::new() });
        rest = after;
    }
    while let Some((line, after)) = rest.split_first() {
        let code = line.code();
        source.diagnostics.extend(after_marker(line));
        rest = if is_start(code) && code[3..].trim_ascii_start().starts_with('|') {
            let (module, after) = until(after, is_marker);
            if let Some(body) =
                module.iter().find(|line| line.text.ends_with('|') && key_of(line.code()) == Some("body"))
            {
                let message =
                    "this function is inside the IR module; end the module with `...`, and start it with `---`";
                source.diagnostics.push(Diagnostic::error(body.whole(), message));
            } else if documents.module.is_none() && documents.functions.is_empty() {
                documents.module = Some(module);
            } else {
                let message = "the IR module must be the first document; keep one file's text only";
                source.diagnostics.push(Diagnostic::error(line.whole(), message));
            }
            after
        } else if is_marker(code) || is_blank(line) {
            after
        } else if key_of(code).is_some() && !is_body(code) || top_level_key(code).is_some() {
            let (function, after) = function(rest);
            documents.functions.push(function);
            after
        } else {
            let message = "this is outside any function; `...` ends one, and `---` and `name:` start the next";
            source.diagnostics.push(Diagnostic::error(line.whole(), message));
            until(after, is_marker).1
        };
    }
    documents
}

/// The gap for words that follow `---` or `...` on their line.
fn after_marker(line: &Line) -> Option<Diagnostic> {
    let code = without_comment(line.code());
    let has_words = is_marker(code) && code.contains(char::is_alphabetic);
    has_words.then(|| Diagnostic::gap(line.whole(), "the text after this marker is skipped; give it a line of its own"))
}

/// Whether nothing but the sign of a block of text follows `body:`, such as `|` or `|-`.
fn opens_block(line: &Line) -> bool {
    let value = without_comment(line.code()).split_once(':').map_or("", |(_, value)| value.trim_ascii());
    matches!(value, "''" | "\"\"") || value.bytes().all(|byte| b"|+-".contains(&byte) || byte.is_ascii_digit())
}

/// Empty, or a comment of YAML or of a body.
fn is_blank(line: &Line) -> bool {
    line.text.is_empty() || line.code().starts_with(['#', ';'])
}

fn without_comment(text: &str) -> &str {
    let is_comment =
        |&at: &usize| text[..at].ends_with([' ', '\t']) && text[..at].matches(['\'', '"']).count().is_multiple_of(2);
    memchr::memchr(b'#', text.as_bytes()).filter(is_comment).map_or(text, |at| text[..at].trim_ascii_end())
}

fn until<'s, 'a>(lines: &'s [Line<'a>], stop: impl Fn(&str) -> bool) -> (&'s [Line<'a>], &'s [Line<'a>]) {
    lines.split_at(lines.iter().position(|line| stop(line.code())).unwrap_or(lines.len()))
}

/// `liveins` is a key of a function, and also a list of a block.
fn ends_body(code: &str) -> bool {
    is_marker(code) || top_level_key(code).is_some_and(|key| key != "liveins")
}

/// The function that starts at the first line, and the lines after it.
fn function<'s, 'a>(lines: &'s [Line<'a>]) -> (FunctionText<'s, 'a>, &'s [Line<'a>]) {
    let mut fields: Vec<Line> = Vec::new();
    let (mut body, mut diagnostics) = (None, Vec::new());
    let mut rest = lines;
    while let Some((line, after)) = rest.split_first() {
        let key = top_level_key(line.code());
        let is_next_name = || body.is_some() && fields.iter().any(|field| key_of(field.code()) == Some("name"));
        if is_marker(line.code()) || key == Some("name") && is_next_name() || key == Some("body") && body.is_some() {
            break;
        }
        rest = after;
        if key == Some("body") {
            let (code, after) = until(after, ends_body);
            let is_cut_off = line.code().ends_with(':') && code.iter().all(is_blank);
            if !opens_block(line) || is_cut_off {
                diagnostics
                    .push(Diagnostic::error(line.whole(), "write `body: |`, and the code on the lines below it"));
            }
            (body, rest) = (Some(code), after);
        } else if key.is_none() && is_stray_code(line) {
            let message = "this code is outside the function's body; put it under `body: |`";
            diagnostics.push(Diagnostic::error(line.whole(), message));
            rest = until(after, ends_body).1;
        } else if !is_blank(line) {
            fields.push(Line { text: without_comment(line.text), ..*line });
        }
    }
    if body.is_none() && diagnostics.is_empty() {
        let message = "this function has no `body:`, so there is no code to check; is the text cut off?";
        diagnostics.push(Diagnostic::gap(lines[0].whole(), message));
    }
    (FunctionText { line: lines[0].number, fields, body: body.unwrap_or_default(), diagnostics }, rest)
}

/// Whether a line among the fields is a label or an instruction, which YAML would take as part of some value.
fn is_stray_code(line: &Line) -> bool {
    let code = line.code();
    !code.starts_with('-') && key_of(code).is_none() && is_mir(code)
}
