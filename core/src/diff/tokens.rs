//! Cuts a row's text into classified pieces. It goes by spelling alone, so any pass of any LLVM can be shown.

use crate::records::{Aside, Token, TokenKind};

/// Far more than a real instruction has. A token takes far more memory than its text.
const MAX_PIECES: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Mir,
    Assembly,
    LlvmIr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub kind: TokenKind,
    pub aside: Option<Aside>,
}

impl Piece<'_> {
    pub fn is_liveness_flag(&self) -> bool {
        self.kind == TokenKind::Keyword && matches!(self.text, "killed" | "dead" | "undef" | "renamable" | "internal")
    }
}

/// The pieces of one line. Joined, they are the line.
pub fn pieces(line: &str, language: Language) -> impl Iterator<Item = Piece<'_>> {
    Lexer::new(line, language)
}

pub fn opcode(line: &str, language: Language) -> Option<&str> {
    pieces(line, language).find(|piece| piece.kind == TokenKind::Opcode).map(|piece| piece.text)
}

/// The pieces of a line that is to be drawn. What follows the first [`MAX_PIECES`] is one plain piece.
fn drawn_pieces(line: &str, language: Language) -> Vec<Piece<'_>> {
    let mut lexer = Lexer::new(line, language);
    let mut pieces: Vec<_> = lexer.by_ref().take(MAX_PIECES).collect();
    if !lexer.rest.is_empty() {
        pieces.push(Piece { text: lexer.rest, kind: TokenKind::Plain, aside: None });
    }
    pieces
}

pub fn tokens(line: &str, language: Language) -> Vec<Token> {
    joined(&drawn_pieces(line, language), &[])
}

/// The tokens of two versions of a line, with those marked that the other lacks.
pub fn compared_tokens(lines: [&str; 2], language: Language) -> [Vec<Token>; 2] {
    let pieces = lines.map(|line| drawn_pieces(line, language));
    let texts = pieces.each_ref().map(|pieces| pieces.iter().map(|piece| piece.text).collect::<Vec<_>>());
    let mut changed = pieces.each_ref().map(|pieces| vec![true; pieces.len()]);
    for (first, second) in super::common_subsequence(&texts[0], &texts[1]) {
        (changed[0][first], changed[1][second]) = (false, false);
    }
    [0, 1].map(|side| joined(&pieces[side], &changed[side]))
}

/// Makes one token of neighbours that look alike. `changed` is by piece, and may be empty.
fn joined(pieces: &[Piece], changed: &[bool]) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(pieces.len());
    for (at, &Piece { text, kind, aside }) in pieces.iter().enumerate() {
        let changed = changed.get(at) == Some(&true) && !text.trim_matches([' ', ',']).is_empty();
        match tokens.last_mut() {
            Some(last) if (last.kind, last.aside, last.changed) == (kind, aside, changed) => last.text += text,
            _ => tokens.push(Token { text: text.to_owned(), kind, aside, changed }),
        }
    }
    tokens
}

/// The tokens of `line`, without its asides.
pub fn essential_tokens(line: &str, language: Language) -> Vec<Token> {
    let mut tokens = tokens(line, language);
    tokens.retain(|token| token.aside.is_none());
    tokens
}

struct Lexer<'a> {
    rest: &'a str,
    language: Language,
    /// How many parentheses are open.
    depth: u32,
    seen_opcode: bool,
    aside: Option<Aside>,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let first = self.rest.chars().next()?;
        if self.depth == 0 && self.seen_opcode && self.language == Language::Mir {
            self.update_aside(first);
        }
        let (length, kind) = self.measure(first);
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.seen_opcode |= kind == TokenKind::Opcode;
        Some(Piece { text, kind, aside: self.aside })
    }
}

impl<'a> Lexer<'a> {
    fn new(line: &'a str, language: Language) -> Self {
        Self { rest: line, language, depth: 0, seen_opcode: false, aside: None }
    }

    /// An aside starts at the separator before it, so that hiding it leaves no stray comma.
    fn update_aside(&mut self, first: char) {
        if !matches!(first, ',' | ' ' | ';') {
            return;
        }
        let next = self.rest[1..].trim_start();
        if first == ';' || next.starts_with("debug-location") || next.starts_with("debug-instr-number") {
            self.aside = Some(Aside::DebugLocation);
        } else if next.starts_with("::") {
            self.aside = Some(Aside::Memory);
        } else if ["implicit", "<regmask", "CustomRegMask"].iter().any(|word| next.starts_with(word)) {
            self.aside = Some(Aside::Implicit);
        } else if next == "{" || (first == ',' && self.aside != Some(Aside::Memory)) {
            self.aside = None;
        }
    }

    fn measure(&mut self, first: char) -> (usize, TokenKind) {
        let rest = self.rest;
        let assembly = self.language == Language::Assembly;
        let through = |end: &str| rest[1..].find(end).map_or(rest.len(), |at| 1 + at + end.len());
        let second_is = |test: fn(&u8) -> bool| rest.as_bytes().get(1).is_some_and(test);
        match first {
            first if first.is_whitespace() => (rest.len() - rest.trim_start().len(), TokenKind::Plain),
            ';' => (rest.len(), TokenKind::Comment),
            '/' if rest.starts_with("//") => (rest.len(), TokenKind::Comment),
            '/' if rest.starts_with("/*") => (through("*/"), TokenKind::Comment),
            '"' => (through("\""), TokenKind::Symbol),
            '`' => (through("`"), TokenKind::Symbol),
            '<' if rest.starts_with("<regmask") => (through(">"), TokenKind::Plain),
            '@' | '!' | '&' => (self.word_end(1), TokenKind::Symbol),
            '$' | '%' => {
                let end = self.word_end(1);
                (end, sigil_kind(&rest[..end]))
            }
            // A register class, or an offset's `offset:`, is told from a label's colon by what follows.
            ':' if !assembly && second_is(u8::is_ascii_alphabetic) => (self.word_end(1), TokenKind::Keyword),
            '-' if second_is(u8::is_ascii_digit) => (self.word_end(1), TokenKind::Number),
            '0'..='9' => (self.word_end(1), TokenKind::Number),
            'a'..='z' | 'A'..='Z' | '_' | '.' | '#' => self.word(),
            _ => {
                match first {
                    '(' => self.depth += 1,
                    ')' => self.depth = self.depth.saturating_sub(1),
                    _ => {}
                }
                (first.len_utf8(), TokenKind::Plain)
            }
        }
    }

    fn word_end(&self, from: usize) -> usize {
        let hyphens = self.language != Language::Assembly;
        let inside =
            |&b: &u8| b.is_ascii_alphanumeric() || b >= 0x80 || b == b'_' || b == b'.' || (hyphens && b == b'-');
        from + self.rest.as_bytes()[from..].iter().take_while(|b| inside(b)).count()
    }

    fn word(&self) -> (usize, TokenKind) {
        let end = self.word_end(1);
        let (word, after) = self.rest.split_at(end);
        let may_be_opcode = !self.seen_opcode && self.depth == 0;
        let kind = match self.language {
            Language::Mir if word.starts_with("bb.") => TokenKind::Block,
            Language::Mir if word == "_" => TokenKind::Register,
            Language::Mir if may_be_opcode && word.starts_with(|c: char| c.is_ascii_uppercase()) => TokenKind::Opcode,
            Language::Mir if self.depth > 0 || word.starts_with(|c: char| !c.is_ascii_lowercase()) => TokenKind::Plain,
            Language::Mir => TokenKind::Keyword,
            _ if may_be_opcode && after.starts_with(':') => TokenKind::Block,
            Language::LlvmIr if may_be_opcode && !word.ends_with("tail") => TokenKind::Opcode,
            Language::LlvmIr => TokenKind::Keyword,
            Language::Assembly if may_be_opcode => TokenKind::Opcode,
            Language::Assembly if word.starts_with(".L") => TokenKind::Block,
            Language::Assembly => match assembly_register(word, after) {
                Some(range) => return (end + range, TokenKind::Register),
                None => TokenKind::Keyword,
            },
        };
        (end, kind)
    }
}

fn sigil_kind(word: &str) -> TokenKind {
    const NOT_REGISTERS: [&str; 7] = ["%ir.", "%ir-block", "%stack.", "%fixed-stack.", "%const.", "%subreg.", "%jump-"];
    if word.starts_with("%bb.") {
        TokenKind::Block
    } else if NOT_REGISTERS.iter().any(|prefix| word.starts_with(prefix)) {
        TokenKind::Symbol
    } else {
        TokenKind::Register
    }
}

/// If `word` names a register, how much of `after` belongs to it, as `[0:3]` does to `s`.
fn assembly_register(word: &str, after: &str) -> Option<usize> {
    let word = word.trim_end_matches(".l").trim_end_matches(".h");
    match word.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "v" | "s" | "a" | "ttmp" if after.starts_with('[') => Some(after.find(']').map_or(after.len(), |at| at + 1)),
        "v" | "s" | "a" | "ttmp" | "m" | "vcc" | "vcc_lo" | "vcc_hi" | "exec" | "exec_lo" | "exec_hi" => Some(0),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_kind(line: &str, language: Language, kind: TokenKind) -> Vec<&str> {
        pieces(line, language).filter(|piece| piece.kind == kind).map(|piece| piece.text).collect()
    }

    fn without_asides(line: &str) -> String {
        pieces(line, Language::Mir).filter(|piece| piece.aside.is_none()).map(|piece| piece.text).collect()
    }

    #[test]
    fn hiding_asides_leaves_no_stray_comma() {
        let load =
            "%1:vgpr_32 = FLAT_LOAD_DWORD %0, 0, implicit $exec, debug-location !7 :: (load (s32), align 8); a.c:2";
        assert_eq!(without_asides(load), "%1:vgpr_32 = FLAT_LOAD_DWORD %0, 0");
        assert_eq!(without_asides("BUNDLE implicit-def $vgpr0, implicit killed $exec {"), "BUNDLE {");
        assert_eq!(without_asides("ATOMIC_FENCE 5, 2, implicit $exec, mmra !0"), "ATOMIC_FENCE 5, 2, mmra !0");
        assert_eq!(without_asides("INLINEASM &\"a, implicit ; b\", 1"), "INLINEASM &\"a, implicit ; b\", 1");
    }

    #[test]
    fn an_endless_line_keeps_its_text_in_few_tokens() {
        let line = format!("KILL 0{}", ", 0".repeat(MAX_PIECES));
        let tokens = tokens(&line, Language::Mir);
        assert!(tokens.len() <= MAX_PIECES + 1);
        assert_eq!(tokens.iter().map(|token| token.text.as_str()).collect::<String>(), line);
    }

    #[test]
    fn each_language_has_its_registers_and_opcode() {
        let mir = "dead $sgpr0 = nsw S_ADD_I32 killed %3.sub0, -4, %bb.2";
        assert_eq!(of_kind(mir, Language::Mir, TokenKind::Register), ["$sgpr0", "%3.sub0"]);
        assert_eq!(opcode(mir, Language::Mir), Some("S_ADD_I32"));
        let assembly = "global_load_b64 v[2:3], v0, s[4:5] offset:16 sc0 // v9";
        assert_eq!(of_kind(assembly, Language::Assembly, TokenKind::Register), ["v[2:3]", "v0", "s[4:5]"]);
        assert_eq!(opcode("%y = tail call float @f(float %x)", Language::LlvmIr), Some("call"));
    }

    #[test]
    fn only_what_differs_is_marked() {
        let [tokens, _] =
            compared_tokens(["S_WAITCNT 112, implicit $exec", "S_WAITCNT 0, implicit $exec"], Language::Mir);
        assert_eq!(tokens.iter().filter(|t| t.changed).map(|t| t.text.as_str()).collect::<Vec<_>>(), ["112"]);
    }

    proptest::proptest! {
        #[test]
        fn pieces_join_to_the_line(line in "[ -~é✓]{0,40}") {
            for language in [Language::Mir, Language::Assembly, Language::LlvmIr] {
                assert_eq!(pieces(&line, language).map(|piece| piece.text).collect::<String>(), line);
            }
        }
    }
}
