//! FileCheck: the verdict of LLVM 22's, and also one for each directive.

mod directive;
mod format;
mod haystack;
mod matcher;
mod numeric;
mod options;
mod pattern;
mod regex;
mod search;
#[cfg(test)]
mod tests;
mod variables;

pub use directive::{Kind, Mention};
pub use options::Options;
pub use regex::RegexError;

use directive::Directive;
use matcher::Matcher;
use numeric::Substitution;
use pattern::Pattern;
use variables::{Declarations, Value, Values};

/// A fault in the test itself, which keeps FileCheck from matching anything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mistake {
    Option(String),
    NoCheckFile,
    Prefix(String),
    Define(String),
    UnusedPrefixes(Vec<String>),
    EmptyInput,
    Underscore,
    CombinedNot,
    Count,
    NoPattern,
    PatternAfterEmpty,
    NothingBefore,
    VariableInLabel,
    Unclosed(&'static str, &'static str),
    Regex(RegexError),
    Numeric(&'static str),
    VariableName(String),
    VariableKind(String),
}

/// Why a directive failed. Lines are those of the checked text, from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Why {
    Mistake(Mistake),
    NotFound { from: usize, to: usize },
    NotOnLine(usize),
    WrongLine { wanted: usize, found: usize },
    TooFew { wanted: u32, found: u32, from: usize },
    Forbidden { found: usize },
    Undefined(String),
    OutOfRange,
    TooCostly,
}

impl Why {
    /// Where a search that found nothing began.
    pub fn start(&self) -> Option<usize> {
        if let Self::NotFound { from, .. } = self { Some(*from) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub why: Why,
    /// The variables that the pattern uses, with their values.
    pub bindings: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// At this line of the checked text.
    Found(usize),
    /// A `-NOT` that holds.
    Absent,
    Failed(Failure),
    NotReached,
}

impl From<Mistake> for Verdict {
    fn from(mistake: Mistake) -> Self {
        Self::Failed(Failure { why: Why::Mistake(mistake), bindings: Vec::new() })
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    /// In the check file, from 1. `None` for what the command line asks.
    pub line: Option<usize>,
    /// Such as `GCN-NEXT`.
    pub name: String,
    pub verdict: Verdict,
}

impl Check {
    pub fn failure(&self) -> Option<&Failure> {
        if let Verdict::Failed(failure) = &self.verdict { Some(failure) } else { None }
    }

    pub fn of_command(mistake: Mistake) -> Self {
        Self { line: None, name: "FileCheck".into(), verdict: mistake.into() }
    }
}

/// Checks `input` against the directives in `check_file`. It passes if no check has a failure.
pub fn check(check_file: &str, input: &str, options: &Options) -> Vec<Check> {
    let mut declared = Declarations::default();
    let (values, implicit_nots) = match read_command_line(options, &mut declared) {
        Ok(read) => read,
        Err(mistake) => return vec![Check::of_command(mistake)],
    };
    let (mut checks, directives) = read_directives(&normalize(check_file, options), options, &mut declared);
    if input.is_empty() && !options.allow_empty {
        checks.push(Check::of_command(Mistake::EmptyInput));
    }
    if checks.iter().any(|check| check.failure().is_some()) {
        return checks;
    }

    let mut input = normalize(input, options);
    if options.ignore_case {
        input.make_ascii_lowercase();
    }
    checks.extend(options.implicit_nots.iter().map(|pattern| Check {
        line: None,
        name: format!("--implicit-check-not={pattern}"),
        verdict: Verdict::NotReached,
    }));
    for (check, verdict) in checks.iter_mut().zip(Matcher::run(&input, &directives, &implicit_nots, options, values)) {
        check.verdict = verdict;
    }
    checks
}

/// Makes each run of blanks one space, and each line break `\n`.
fn normalize(text: &str, options: &Options) -> String {
    let mut normal = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if options.strict_whitespace || !matches!(c, ' ' | '\t') {
            normal.push(c);
        } else if !normal.ends_with(' ') {
            normal.push(' ');
        }
    }
    normal
}

fn read_command_line(options: &Options, declared: &mut Declarations) -> Result<(Values, Vec<Pattern>), Mistake> {
    let mut values = Values::default();
    for define in &options.defines {
        let bad = || Mistake::Define(define.clone());
        let (name, value) = define.split_once('=').ok_or_else(bad)?;
        if let Some(head) = name.strip_prefix('#') {
            let number = Substitution::parse(&format!("{head}:{value}"), None, declared)?;
            let (name, value) = number.defines.zip(number.value).ok_or_else(bad)?;
            values.set(&name, Value::Number(value.evaluate(&values).map_err(|_| bad())?));
        } else {
            declared.define_text(name)?;
            values.set(name, Value::Text(value.into()));
        }
    }
    let implicit_nots = options.implicit_nots.iter().map(|source| match source.trim_end_matches([' ', '\t']) {
        "" => Err(Mistake::NoPattern),
        source => Pattern::parse(source, None, false, options, declared),
    });
    Ok((values, implicit_nots.collect::<Result<_, _>>()?))
}

/// A check for each directive or mistake, and the directives that are sound.
fn read_directives(text: &str, options: &Options, declared: &mut Declarations) -> (Vec<Check>, Vec<Directive>) {
    let (prefixes, comment_prefixes) = (options.prefixes(), options.comment_prefixes());
    let mut unused = prefixes.clone();
    let (mut checks, mut directives) = (Vec::new(), Vec::new());
    let mut has_anchor = false;
    for (line, source) in (1..).zip(text.split('\n')) {
        let Some(mention) = Mention::find(source, &prefixes, &comment_prefixes) else { continue };
        unused.retain(|prefix| *prefix != mention.prefix);
        let verdict = match mention.parse(line, options, declared) {
            Ok(Directive { kind: Kind::Next | Kind::Same | Kind::Empty, .. }) if !has_anchor => {
                Mistake::NothingBefore.into()
            }
            Ok(directive) => {
                directives.push(directive);
                Verdict::NotReached
            }
            Err(mistake) => mistake.into(),
        };
        has_anchor |= !matches!(mention.kind, Ok(Kind::Not | Kind::Dag));
        checks.push(Check { line: Some(line), name: mention.name.into(), verdict });
    }
    let tolerated = if options.allow_unused_prefixes { prefixes.len() - 1 } else { 0 };
    if unused.len() > tolerated && options.needs_directives() {
        checks.push(Check::of_command(Mistake::UnusedPrefixes(unused.into_iter().map(String::from).collect())));
    }
    (checks, directives)
}
