//! POSIX extended regular expressions, over bytes, as FileCheck reads them.
//!
//! Unlike Perl's, they have no `\d` or lazy repeats, a backslash inside brackets is itself, and neither `.` nor
//! `[^x]` matches a line break. A regex is not run as an automaton: [`Regex::ends`] maps a set of start
//! positions to all the positions where a match can end, and `search` chooses among those as POSIX does.

use rustc_hash::FxHashSet;

use crate::syntax::MAX_NESTING;

const MAX_REPEAT: u32 = 255;

/// A set of bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Class([u64; 4]);

impl Class {
    const ALL_BUT_LINE_BREAK: Self = Self([!(1 << b'\n'), !0, !0, !0]);

    pub fn of(test: impl Fn(u8) -> bool) -> Self {
        let mut class = Self::default();
        for byte in (0..=u8::MAX).filter(|&byte| test(byte)) {
            class.0[usize::from(byte / 64)] |= 1 << (byte % 64);
        }
        class
    }

    fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte / 64)] >> (byte % 64) & 1 == 1
    }
}

#[derive(Clone, Debug)]
pub enum Regex {
    Byte(u8),
    Class(Class),
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
    Sequence(Vec<Regex>),
    Either(Vec<Regex>),
    Repeat { body: Box<Regex>, min: u32, max: Option<u32> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegexError {
    Invalid(&'static str),
    /// `\1`: valid, but it counts the groups that FileCheck itself adds to the line.
    NumberedGroup,
}

/// The steps that the searches of one FileCheck may still take. It keeps pathological patterns from hanging the engine.
pub struct Fuel(usize);

impl Fuel {
    pub fn for_text(text: &[u8]) -> Self {
        Self(text.len().saturating_mul(64).saturating_add(30_000_000))
    }

    /// Pays for comparing or scanning plain text, of which a step covers many bytes.
    pub fn scan(&mut self, bytes: usize) -> Option<()> {
        self.burn(1 + bytes / 128)
    }

    pub fn burn(&mut self, steps: usize) -> Option<()> {
        self.0 = self.0.checked_sub(steps)?;
        Some(())
    }
}

impl Regex {
    /// With `fold_case`, the regex is for a text that has been lowered.
    pub fn parse(source: &str, fold_case: bool) -> Result<Self, RegexError> {
        let mut parser = Parser { rest: source.as_bytes(), fold_case };
        let regex = parser.alternatives(0)?;
        if parser.rest.is_empty() { Ok(regex) } else { Err(RegexError::Invalid("a `)` has no `(`")) }
    }

    pub fn repeat(self, min: u32, max: Option<u32>) -> Self {
        Self::Repeat { body: Box::new(self), min, max }
    }

    /// Appends the parts of a concatenation, looking through parentheses.
    pub fn flatten_into(self, parts: &mut Vec<Regex>) {
        match self {
            Self::Sequence(inner) => inner.into_iter().for_each(|part| part.flatten_into(parts)),
            other => parts.push(other),
        }
    }

    pub fn crosses_lines(&self) -> bool {
        match self {
            Self::Byte(byte) => *byte == b'\n',
            Self::Class(class) => class.has(b'\n'),
            Self::LineStart | Self::LineEnd | Self::WordStart | Self::WordEnd => false,
            Self::Sequence(parts) | Self::Either(parts) => parts.iter().any(Self::crosses_lines),
            Self::Repeat { body, .. } => body.crosses_lines(),
        }
    }

    /// Where a match that begins at one of `starts` can end, in ascending order. `None` if the fuel runs out.
    pub fn ends(&self, text: &[u8], mut starts: Vec<usize>, fuel: &mut Fuel) -> Option<Vec<usize>> {
        fuel.burn(starts.len() + 1)?;
        if starts.is_empty() {
            return Some(starts);
        }
        let before = |at: usize| at.checked_sub(1).map(|at| text[at]);
        let in_word = |byte: Option<u8>| byte.is_some_and(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let consume = |at: &mut usize, test: &dyn Fn(u8) -> bool| {
            *at += 1;
            text.get(*at - 1).is_some_and(|&byte| test(byte))
        };
        match self {
            Self::Byte(wanted) => starts.retain_mut(|at| consume(at, &|byte| byte == *wanted)),
            Self::Class(class) => starts.retain_mut(|at| consume(at, &|byte| class.has(byte))),
            Self::LineStart => starts.retain(|&at| before(at).is_none_or(|byte| byte == b'\n')),
            Self::LineEnd => starts.retain(|&at| text.get(at).is_none_or(|&byte| byte == b'\n')),
            Self::WordStart => starts.retain(|&at| !in_word(before(at)) && in_word(text.get(at).copied())),
            Self::WordEnd => starts.retain(|&at| in_word(before(at)) && !in_word(text.get(at).copied())),
            Self::Sequence(parts) => {
                return parts.iter().try_fold(starts, |starts, part| part.ends(text, starts, fuel));
            }
            Self::Either(choices) => {
                let mut all = Vec::new();
                for choice in choices {
                    all.extend(choice.ends(text, starts.clone(), fuel)?);
                }
                all.sort_unstable();
                all.dedup();
                return Some(all);
            }
            Self::Repeat { body, min, max } => return body.repeated_ends(text, starts, *min, *max, fuel),
        }
        Some(starts)
    }

    fn repeated_ends(
        &self,
        text: &[u8],
        starts: Vec<usize>,
        min: u32,
        max: Option<u32>,
        fuel: &mut Fuel,
    ) -> Option<Vec<usize>> {
        if let (Self::Class(class), &[start]) = (self, &starts[..]) {
            let most = max.map_or(usize::MAX, |max| max as usize);
            let run = text[start..].iter().take(most).take_while(|&&byte| class.has(byte)).count();
            fuel.burn(run)?;
            return Some((start + min as usize..=start + run).collect());
        }
        let mut frontier = (0..min).try_fold(starts, |starts, _| self.ends(text, starts, fuel))?;
        let mut reached: FxHashSet<usize> = frontier.iter().copied().collect();
        let mut rounds = min;
        while !frontier.is_empty() && max.is_none_or(|max| rounds < max) {
            frontier = self.ends(text, frontier, fuel)?;
            frontier.retain(|&end| reached.insert(end));
            rounds = rounds.saturating_add(1);
        }
        let mut all: Vec<usize> = reached.into_iter().collect();
        all.sort_unstable();
        Some(all)
    }
}

struct Parser<'a> {
    rest: &'a [u8],
    fold_case: bool,
}

type Parsed<T> = Result<T, RegexError>;

const NOTHING_TO_REPEAT: RegexError = RegexError::Invalid("a repeat has nothing to repeat");
const OPEN_BRACKET: RegexError = RegexError::Invalid("a `[` has no `]`");
const BAD_RANGE: RegexError = RegexError::Invalid("a range of characters is not valid");
const BAD_COUNT: RegexError = RegexError::Invalid("a count of repeats must be from 0 to 255, the smaller first");

impl Parser<'_> {
    fn eat(&mut self, word: &str) -> bool {
        self.rest.strip_prefix(word.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn alternatives(&mut self, depth: usize) -> Parsed<Regex> {
        if depth > MAX_NESTING {
            return Err(RegexError::Invalid("parentheses are nested more than 256 deep"));
        }
        let mut choices = Vec::new();
        loop {
            let mut parts = Vec::new();
            while !matches!(self.rest, [] | [b'|' | b')', ..]) {
                parts.push(self.repeated(depth)?);
            }
            if parts.is_empty() {
                return Err(RegexError::Invalid("it, or one of its alternatives, is empty"));
            }
            choices.push(Regex::Sequence(parts));
            if !self.eat("|") {
                return Ok(if choices.len() == 1 { choices.remove(0) } else { Regex::Either(choices) });
            }
        }
    }

    fn at_repeat(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn repeated(&mut self, depth: usize) -> Parsed<Regex> {
        if self.at_repeat() {
            return Err(NOTHING_TO_REPEAT);
        }
        let atom = self.atom(depth)?;
        if !self.at_repeat() {
            return Ok(atom);
        }
        if matches!(atom, Regex::LineStart) {
            return Err(NOTHING_TO_REPEAT);
        }
        let (min, max) = match self.next() {
            Some(b'*') => (0, None),
            Some(b'+') => (1, None),
            Some(b'?') => (0, Some(1)),
            _ => self.bounds()?,
        };
        Ok(atom.repeat(min, max))
    }

    fn bounds(&mut self) -> Parsed<(u32, Option<u32>)> {
        let min = self.count().unwrap_or_default();
        let max = if self.eat(",") { self.count() } else { Some(min) };
        if !self.eat("}") {
            return Err(RegexError::Invalid("a `{` has no `}`; in `{{...}}`, put a final repeat in parentheses"));
        }
        if (min..=MAX_REPEAT).contains(&max.unwrap_or(min)) { Ok((min, max)) } else { Err(BAD_COUNT) }
    }

    fn count(&mut self) -> Option<u32> {
        let mut count = None;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest {
            count = Some(count.unwrap_or(0u32).saturating_mul(10).saturating_add(u32::from(digit - b'0')));
            self.rest = rest;
        }
        count
    }

    fn atom(&mut self, depth: usize) -> Parsed<Regex> {
        let byte = match self.next() {
            Some(b'(') if self.eat(")") => return Ok(Regex::Sequence(Vec::new())),
            Some(b'(') => {
                let group = self.alternatives(depth + 1)?;
                return if self.eat(")") { Ok(group) } else { Err(RegexError::Invalid("a `(` has no `)`")) };
            }
            Some(b'^') => return Ok(Regex::LineStart),
            Some(b'$') => return Ok(Regex::LineEnd),
            Some(b'.') => return Ok(Regex::Class(Class::ALL_BUT_LINE_BREAK)),
            Some(b'[') if self.eat("[:<:]]") => return Ok(Regex::WordStart),
            Some(b'[') if self.eat("[:>:]]") => return Ok(Regex::WordEnd),
            Some(b'[') => return self.bracket().map(Regex::Class),
            Some(b'\\') if matches!(self.rest, [b'1'..=b'9', ..] | [b'g', b'{', ..]) => {
                return Err(RegexError::NumberedGroup);
            }
            Some(b'\\') => self.next(),
            other => other,
        };
        let byte = byte.ok_or(RegexError::Invalid("it ends in a backslash"))?;
        Ok(Regex::Byte(if self.fold_case { byte.to_ascii_lowercase() } else { byte }))
    }

    fn bracket(&mut self) -> Parsed<Class> {
        let negated = self.eat("^");
        let mut members = [false; 256];
        if let [first @ (b']' | b'-'), rest @ ..] = self.rest {
            members[usize::from(*first)] = true;
            self.rest = rest;
        }
        while !self.eat("]") {
            if self.eat("[:") {
                let test = self.named_class()?;
                (0..=u8::MAX).for_each(|byte| members[usize::from(byte)] |= test(&byte));
                continue;
            }
            if matches!(self.rest, [b'-', next, ..] if *next != b']') {
                return Err(BAD_RANGE);
            }
            let low = self.member()?;
            let is_range = !self.rest.starts_with(b"-]") && self.eat("-");
            let high = if is_range { self.member()? } else { low };
            if low > high {
                return Err(BAD_RANGE);
            }
            members[usize::from(low)..=usize::from(high)].fill(true);
        }
        let listed =
            |byte: u8| members[usize::from(byte)] || self.fold_case && members[usize::from(byte.to_ascii_uppercase())];
        Ok(Class::of(|byte| if negated { !listed(byte) && byte != b'\n' } else { listed(byte) }))
    }

    fn member(&mut self) -> Parsed<u8> {
        match self.rest {
            [b'[', open @ (b'.' | b'='), byte, close, b']', rest @ ..] if open == close => {
                self.rest = rest;
                Ok(*byte)
            }
            [b'[', b'.' | b'=', ..] => Err(RegexError::Invalid("a collating element must be one character")),
            _ => self.next().ok_or(OPEN_BRACKET),
        }
    }

    fn named_class(&mut self) -> Parsed<ByteTest> {
        let classes: [(&str, ByteTest); 12] = [
            ("alnum:]", u8::is_ascii_alphanumeric),
            ("alpha:]", u8::is_ascii_alphabetic),
            ("blank:]", |byte| b" \t".contains(byte)),
            ("cntrl:]", u8::is_ascii_control),
            ("digit:]", u8::is_ascii_digit),
            ("graph:]", u8::is_ascii_graphic),
            ("lower:]", u8::is_ascii_lowercase),
            ("print:]", |byte| (b' '..=b'~').contains(byte)),
            ("punct:]", u8::is_ascii_punctuation),
            ("space:]", |byte| b" \t\n\x0b\x0c\r".contains(byte)),
            ("upper:]", u8::is_ascii_uppercase),
            ("xdigit:]", u8::is_ascii_hexdigit),
        ];
        let found = classes.into_iter().find(|(name, _)| self.eat(name));
        found.map(|(_, test)| test).ok_or(RegexError::Invalid("it names an unknown class of characters"))
    }
}

type ByteTest = fn(&u8) -> bool;
