//! Random programs in the assembler's macro language, which llvm-mc accepts.
//!
//! What a program expands to shows in its instructions, its labels, the values that it gives to `.quad`, and the text
//! that it gives to `.ascii`. All its names end with its number, so that many programs can be assembled as one file.

use std::fmt::Write;

use fastrand::Rng;

/// A text, and the files that it includes.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub text: String,
    /// Each with its name.
    pub files: Vec<(String, String)>,
}

impl Program {
    /// The same number always gives the same program.
    pub fn random(number: u64) -> Self {
        let mut writer = Writer { rng: Rng::with_seed(number), number, macros: Vec::new(), files: Vec::new() };
        let mut text: String = (0..SYMBOLS).map(|index| format!(".set x{index}_{number}, {index}\n")).collect();
        text += &writer.show_macro();
        for _ in 0..writer.rng.usize(1..5) {
            text += &writer.definition();
        }
        text += &writer.block(&Scope::default(), 3);
        for used in writer.macros.clone() {
            text += &writer.call(&used, &Scope::default());
        }
        Self { text, files: writer.files }
    }
}

const SYMBOLS: usize = 4;

const BINARY: [&str; 18] =
    ["+", "-", "*", "|", "&", "^", "!", "<<", ">>", "==", "!=", "<>", "<", "<=", ">", ">=", "&&", "||"];
const LITERALS: [&str; 16] = [
    "0",
    "1",
    "2",
    "3",
    "7",
    "64",
    "0x1F",
    "0Xffffffff",
    "0b101",
    "017",
    "5U",
    "6ull",
    "'a'",
    "'\\n'",
    "0x8000000000000001",
    ".amdgcn.gfx_generation_number",
];
const WORDS: [&str; 16] = [
    "a", "v1", "s[0:1]", "1", "-2", "+", "*", ".", "<<", "%", "(a, b)", "( c  d )", "\"e f\"", "\"g,h\"", "\"\"", "i:j",
];

#[derive(Clone)]
struct Macro {
    name: String,
    /// Each stands for an expression. The first `required` have no default.
    parameters: Vec<String>,
    required: usize,
    is_alternate: bool,
}

/// What may be written at some place.
#[derive(Clone, Default)]
struct Scope {
    /// Ways to name a parameter that stands for an expression.
    parameters: Vec<String>,
    in_macro: bool,
    /// Whether a line may be gone through twice with the same `\@`.
    is_repeated: bool,
    is_alternate: bool,
}

struct Writer {
    rng: Rng,
    number: u64,
    macros: Vec<Macro>,
    files: Vec<(String, String)>,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    fn symbol(&mut self) -> String {
        format!("x{}_{}", self.rng.usize(..SYMBOLS), self.number)
    }

    fn fresh(&mut self, stem: &str) -> String {
        format!("{stem}{}_{}", self.rng.u32(..), self.number)
    }

    /// Spaces stand only beside the operators that hold an argument together.
    fn expression(&mut self, scope: &Scope, depth: usize) -> String {
        let space = self.pick(&["", " "]);
        match self.rng.usize(..if depth == 0 { 3 } else { 10 }) {
            0 if !scope.parameters.is_empty() => scope.parameters[self.rng.usize(..scope.parameters.len())].clone(),
            0 | 1 => self.symbol(),
            2 => self.pick(&LITERALS).to_owned(),
            3 => format!("({}{})", self.pick(&["-", "~", "!", "+", ""]), self.expression(scope, depth - 1)),
            4 => format!("({} {} {})", self.expression(scope, depth - 1), self.pick(&["/", "%"]), self.rng.u8(1..9)),
            5 => {
                let (first, second) = (self.expression(scope, depth - 1), self.expression(scope, depth - 1));
                format!("({}({first}, {second}))", self.pick(&["max", "or"]))
            }
            _ => {
                let (left, right) = (self.expression(scope, depth - 1), self.expression(scope, depth - 1));
                format!("{left}{space}{}{space}{right}", self.pick(&BINARY))
            }
        }
    }

    /// Shows how a line is cut into arguments.
    fn show_macro(&mut self) -> String {
        let number = self.number;
        format!(
            ".macro show_{number} p, q=dq, r s=\"d s\" t u v w\n.ascii \"\\p|\\q|\\r\\()|\\s|\\t|\\u|\\v|\\w|\\@|\\+\"\n.endm\n\
             .macro pass_{number} first, rest:vararg\n.ifnb \\rest\nshow_{number} \\rest\n.endif\n\
             .ascii \"\\first\"\n.endm\n"
        )
    }

    fn words(&mut self) -> String {
        let mut words = String::new();
        for index in 0..self.rng.usize(..5) {
            words += if index == 0 { "" } else { self.pick(&[" ", "  ", ",", ", ", " , ", ",,", "\t"]) };
            words += self.pick(&WORDS);
        }
        words
    }

    fn definition(&mut self) -> String {
        let parameters: Vec<String> = (0..self.rng.usize(..4)).map(|index| format!("p{index}")).collect();
        let defined = Macro {
            name: format!("{}{}_{}", self.pick(&["m", ".m", "M"]), self.macros.len(), self.number),
            required: self.rng.usize(..=parameters.len()),
            is_alternate: self.rng.u8(..5) == 0,
            parameters,
        };
        let mut text = format!(".macro {}", defined.name);
        let mut scope = Scope { in_macro: true, is_alternate: defined.is_alternate, ..Scope::default() };
        for (index, name) in defined.parameters.iter().enumerate() {
            let mark = match index < defined.required {
                true => self.pick(&["", ":req"]).to_owned(),
                false => format!("={}", self.rng.u8(..9)),
            };
            _ = write!(text, "{}{name}{mark}", self.pick(&[" ", ", "]));
            scope.parameters.extend([format!("(\\{name})"), format!("(\\{name}\\())")]);
            scope.parameters.extend(defined.is_alternate.then(|| format!("({name})")));
        }
        // The mode would change how the uses in the body are read, which are written for the plain one.
        text += if defined.is_alternate { "\n.noaltmacro" } else { "" };
        _ = write!(text, "\n{}{}\n", self.block(&scope, 2), self.pick(&[".endm", ".endmacro"]));
        self.macros.push(defined);
        text
    }

    fn call(&mut self, used: &Macro, scope: &Scope) -> String {
        let count = self.rng.usize(used.required..=used.parameters.len());
        let first_keyword = self.rng.usize(..=count + 1);
        let mut line = used.name.clone();
        for (index, name) in used.parameters[..count].iter().enumerate() {
            let separator = if index == 0 { " " } else { self.pick(&[" ", ",", ", "]) };
            let keyword =
                if index >= first_keyword { format!("{name}{}", self.pick(&["=", " = "])) } else { String::new() };
            let value = self.expression(scope, 2);
            let value = match self.rng.u8(..4) {
                0 if used.is_alternate && separator != " " => format!("%({value}),"),
                1 => format!("\"{value}\""),
                _ => value,
            };
            // In the body of an alternate macro, a bare keyword would be replaced by its own argument.
            let keyword = if scope.is_alternate { "" } else { &keyword };
            _ = write!(line, "{}{keyword}{value}", if line.ends_with(',') { " " } else { separator });
        }
        let line = line.trim_end_matches(',');
        if used.is_alternate { format!(".altmacro\n{line}\n.noaltmacro\n") } else { format!("{line}\n") }
    }

    fn block(&mut self, scope: &Scope, depth: usize) -> String {
        (0..self.rng.usize(1..4)).map(|_| self.statement(scope, depth)).collect()
    }

    fn statement(&mut self, scope: &Scope, depth: usize) -> String {
        let (number, symbol, value) = (self.number, self.symbol(), self.expression(scope, 3));
        let comment = self.pick(&["", "", " ; .endm", " // it's \"odd", " /* .endif */", " /* a\n.endr */"]);
        match self.rng.usize(..if depth == 0 { 9 } else { 17 }) {
            0 => format!("{} {symbol}, {value}{comment}\n.quad {symbol}\n", self.pick(&[".set", ".equ", ".SET"])),
            1 => format!("{symbol} = {value}{comment}\n.quad {symbol}\n"),
            2 => format!("v_mov_b32 v[({value}) & 63], ({symbol}) & 255{comment}\n"),
            3 if !scope.is_alternate => format!("{}_{number} {}\n", self.pick(&["show", "pass"]), self.words()),
            4 if scope.in_macro && !scope.is_repeated => format!("{0}_\\@: s_branch {0}_\\@\n", self.fresh("l")),
            5 => "1: s_cbranch_scc0 1f\ns_branch 1b\n1:\n".to_owned(),
            6 | 7 if !self.macros.is_empty() => {
                let used = self.macros[self.rng.usize(..self.macros.len())].clone();
                self.call(&used, scope)
            }
            8 if scope.in_macro || scope.is_repeated => format!(".if ({value}) & 1\n.exitm\n.endif\n"),
            9..=11 => self.conditional(scope, depth - 1),
            12..=14 => self.repetition(scope, depth - 1),
            15 => self.local_macro(scope, depth - 1),
            16 => {
                let (name, text) = (self.fresh("file") + ".inc", self.block(&Scope::default(), depth - 1));
                self.files.push((name.clone(), text));
                format!(".include \"{name}\"\n")
            }
            _ => format!("s_nop {}{comment}\n", self.rng.u8(..8)),
        }
    }

    fn conditional(&mut self, scope: &Scope, depth: usize) -> String {
        let [first, second] = [(); 2].map(|()| self.pick(&["a", "b", "a b", ""]));
        let test = match self.rng.u8(..7) {
            0 => format!("{} {first}", self.pick(&[".ifb", ".ifnb"])),
            1 => format!("{} {first} ,{second}", self.pick(&[".ifc", ".ifnc"])),
            2 => format!("{} \"{first}\", \"{second}\"", self.pick(&[".ifeqs", ".ifnes"])),
            3 => format!(
                "{} x{}_{}",
                self.pick(&[".ifdef", ".ifndef", ".ifnotdef"]),
                self.rng.usize(..2 * SYMBOLS),
                self.number
            ),
            _ => {
                let directive = self.pick(&[".if", ".IF", ".ifne", ".ifeq", ".ifgt", ".ifge", ".iflt", ".ifle"]);
                format!("{directive} {}", self.expression(scope, 2))
            }
        };
        let mut text = format!("{test}\n{}", self.block(scope, depth));
        if self.rng.bool() {
            _ = write!(text, ".elseif {}\n{}", self.expression(scope, 2), self.block(scope, depth));
        }
        if self.rng.bool() {
            _ = write!(text, ".else\n{}", self.block(scope, depth));
        }
        text + ".endif\n"
    }

    fn repetition(&mut self, scope: &Scope, depth: usize) -> String {
        let mut inner = Scope { is_repeated: true, ..scope.clone() };
        let name = format!("i{depth}");
        let opening = match self.rng.u8(..3) {
            0 => format!("{} ({}) & 3", self.pick(&[".rept", ".rep"]), self.expression(scope, 1)),
            1 => format!(".irpc {name}, {}", self.rng.u16(1..999)),
            _ => format!(".irp {name}, {}{}{}", self.expression(scope, 1), self.pick(&[" ", ", "]), self.rng.u8(..)),
        };
        inner.parameters.push(if opening.starts_with(".irp") { format!("(\\{name})") } else { "(\\+)".to_owned() });
        format!("{opening}\n{}.endr\n", self.block(&inner, depth))
    }

    /// One that calls itself, and is forgotten afterwards.
    fn local_macro(&mut self, scope: &Scope, depth: usize) -> String {
        let (name, count) = (self.fresh("down"), format!("n{depth}"));
        let mut inner = Scope { in_macro: true, is_repeated: true, ..scope.clone() };
        inner.parameters.push(format!("(\\{count})"));
        let body = self.block(&inner, depth);
        format!(
            ".macro {name} {count}\n{body}.if \\{count} > 0\n{name} \\{count}-1\n.endif\n.endm\n{name} {}\n.purgem {name}\n",
            self.rng.u8(..3)
        )
    }
}
