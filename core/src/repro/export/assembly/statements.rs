//! Cuts assembly into statements, and notes what each defines. Nothing is evaluated or expanded.

use rustc_hash::FxHashSet;

use crate::syntax::paste::Line;
use crate::target::Mnemonic;

/// One line, or several that only make sense together: a macro, a kernel descriptor, a label and its data.
pub struct Statement {
    /// The input line where it starts.
    pub line: u32,
    /// As written, with its line breaks.
    pub text: String,
    /// Without comments.
    pub code: String,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Blank,
    /// Gives a symbol a value, or defines a macro.
    Definition(String),
    /// Says something of a symbol, as `.globl` does.
    Attribute(String),
    /// A kernel's descriptor, or a label with data. It belongs in its section.
    Data(String),
    /// Bears on all that follows, in ways that its text does not show.
    Setting,
    /// Names the GPU.
    Target,
    Section,
    Alignment,
    /// `.if` and `.rept` open a block, `.else` continues it, and `.endif` closes it.
    Open,
    Continue,
    Close,
    /// The use of a macro.
    Use,
    Label(String),
    Other,
}

const DATA: [&str; 12] =
    [".byte", ".short", ".long", ".int", ".quad", ".float", ".double", ".zero", ".fill", ".ascii", ".asciz", ".space"];

/// The starts of the other directives that compilers write. They define nothing that code can use.
const INERT: [&str; 9] = [".loc", ".cfi_", ".size", ".ident", ".addrsig", ".amd", ".end", ".uleb", ".sleb"];

pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_.$".contains(c)
}

fn split_word(code: &str) -> (&str, &str) {
    // In a block that is repeated, a name may have an argument in it.
    let (word, rest) = code.split_at(code.find(|c| !is_in_name(c) && c != '\\').unwrap_or(code.len()));
    (word, rest.trim_start())
}

pub fn split(lines: &[Line]) -> Vec<Statement> {
    let mut statements: Vec<Statement> = Vec::new();
    let mut classifier = Classifier::default();
    let mut in_comment = false;
    // The directives that end the blocks which the last statement has open.
    let mut ends: Vec<&str> = Vec::new();
    for line in lines {
        let continues = in_comment || !ends.is_empty();
        let code = without_comments(line.text, &mut in_comment);
        let word = split_word(&code).0;
        match statements.last_mut() {
            Some(last) if continues && (last.kind != Kind::Blank || code.is_empty()) => last.push(line, &code),
            Some(last) if continues => {
                last.kind = classifier.kind(&code);
                last.push(line, &code);
            }
            Some(last) if DATA.contains(&word) && matches!(last.kind, Kind::Label(_) | Kind::Data(_)) => {
                if let Kind::Label(name) = &last.kind {
                    last.kind = Kind::Data(name.clone());
                }
                last.push(line, &code);
            }
            _ => {
                let kind = classifier.kind(&code);
                statements.push(Statement {
                    line: line.number,
                    text: format!("{}\n", line.text),
                    code: code.clone(),
                    kind,
                });
            }
        }
        if ends.last().is_some_and(|end| word.starts_with(end)) {
            ends.pop();
        } else {
            ends.extend(end_of(word));
        }
    }
    statements
}

fn end_of(directive: &str) -> Option<&'static str> {
    match directive {
        ".macro" => Some(".endm"),
        ".amdhsa_kernel" => Some(".end_amdhsa_kernel"),
        ".amd_kernel_code_t" => Some(".end_amd_kernel_code_t"),
        ".amdgpu_metadata" => Some(".end_amdgpu_metadata"),
        ".amdgpu_pal_metadata" => Some(".end_amdgpu_pal_metadata"),
        ".amd_amdgpu_hsa_metadata" => Some(".end_amd_amdgpu_hsa_metadata"),
        _ => None,
    }
}

impl Statement {
    fn push(&mut self, line: &Line, code: &str) {
        self.text.extend([line.text, "\n"]);
        self.code.extend(["\n", code]);
    }
}

#[derive(Default)]
struct Classifier {
    macros: FxHashSet<String>,
    /// After an `.include`, any unknown word may be a macro.
    has_include: bool,
}

impl Classifier {
    fn kind(&mut self, code: &str) -> Kind {
        let (word, rest) = split_word(code);
        let operand = || split_word(rest.trim_start_matches('"')).0.to_owned();
        let definition = |name: String| if name.contains('\\') { Kind::Setting } else { Kind::Definition(name) };
        match word {
            _ if code.is_empty() => Kind::Blank,
            _ if rest == ":" => Kind::Label(word.to_owned()),
            _ if rest.starts_with(':') => Kind::Other,
            _ if rest.starts_with('=') => definition(word.to_owned()),
            _ if self.macros.contains(word) => Kind::Use,
            ".set" | ".equ" | ".equiv" | ".purgem" => definition(operand()),
            ".macro" => {
                self.macros.insert(operand());
                Kind::Definition(operand())
            }
            ".globl" | ".global" | ".weak" | ".hidden" | ".protected" | ".type" | ".amdgpu_hsa_kernel"
            | ".amdgpu_lds" => Kind::Attribute(operand()),
            ".amdhsa_kernel" => Kind::Data(operand()),
            ".include" => {
                self.has_include = true;
                Kind::Setting
            }
            ".altmacro" | ".noaltmacro" | ".amdhsa_code_object_version" => Kind::Setting,
            // `.loc` names its file by number.
            ".file" => Kind::Definition(".loc".to_owned()),
            ".amdgcn_target" | ".amd_amdgpu_isa" => Kind::Target,
            ".text" | ".data" | ".rodata" | ".bss" | ".section" => Kind::Section,
            ".p2align" | ".p2alignl" | ".align" | ".balign" => Kind::Alignment,
            ".rept" | ".rep" | ".irp" | ".irpc" => Kind::Open,
            _ if word.starts_with(".if") => Kind::Open,
            ".else" | ".elseif" => Kind::Continue,
            ".endif" | ".endr" => Kind::Close,
            _ if DATA.contains(&word) || INERT.iter().any(|start| word.starts_with(start)) => Kind::Other,
            _ if self.has_include && !word.is_empty() && !is_mnemonic(word) => Kind::Use,
            _ => Kind::Other,
        }
    }
}

fn is_mnemonic(word: &str) -> bool {
    Mnemonic::named(word.trim_end_matches("_e32").trim_end_matches("_e64")).is_some()
}

/// `in_comment` says whether a `/* */` comment is open, before the line and after it.
fn without_comments(line: &str, in_comment: &mut bool) -> String {
    let (mut code, mut rest) = (String::new(), line);
    loop {
        if *in_comment {
            let Some((_, after)) = rest.split_once("*/") else { break };
            (*in_comment, rest) = (false, after);
        }
        let (before, from) = rest.split_at(rest.find([';', '/', '"']).unwrap_or(rest.len()));
        code += before;
        if from.is_empty() || from.starts_with(';') || from.starts_with("//") {
            break;
        } else if let Some(inside) = from.strip_prefix("/*") {
            code.push(' ');
            (*in_comment, rest) = (true, inside);
        } else {
            let string_end = from.strip_prefix('"').and_then(|string| string.find('"'));
            let (token, after) = from.split_at(string_end.map_or(1, |end| end + 2));
            code += token;
            rest = after;
        }
    }
    if code.trim_start().starts_with('#') { String::new() } else { code.trim().to_owned() }
}
