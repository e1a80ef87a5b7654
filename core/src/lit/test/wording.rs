//! The sentences of a test's results.

use rustc_hash::FxHashSet;

use crate::lit::Skip;
use crate::lit::filecheck::{Failure, Mistake, RegexError, Why};
use crate::records::{CheckResult, Verdict};

/// How far past the start of a failed search a similar line is looked for.
const NEARBY_LINES: usize = 200;

pub fn skip(skip: &Skip) -> String {
    match skip {
        Skip::Syntax(what) => format!("the RUN line has {what}, which mirx does not interpret"),
        Skip::Program(name) => format!("it runs `{name}`; mirx has only llc, FileCheck, not, cat and count"),
        Skip::File(path) if path.starts_with("%t") => {
            format!("it reads `{path}`, which no RUN line that ran has written")
        }
        Skip::File(path) => format!("it needs the file `{path}`; mirx reads only the test itself"),
        Skip::Llc(sentence) => sentence.clone(),
        Skip::Verifier => "it expects llc to refuse the input; mirx reads it, and has no machine verifier".into(),
        Skip::Unprinted(line) => {
            format!(
                "line {line} checks a directive or a comment; of assembly, mirx prints only labels and instructions"
            )
        }
        Skip::Pattern => r"a pattern uses `\1`, or backtracks too much, for mirx to match it".into(),
    }
}

pub fn failed_command(tool: &str, negated: bool, checks: &[CheckResult]) -> String {
    match (tool, negated, checks.iter().filter(|check| check.verdict == Verdict::Failed).count()) {
        (_, true, _) => format!("`not {tool}` expects a failure, and there was none"),
        ("llc", ..) => "llc reported an error".into(),
        ("FileCheck", _, 1) => "1 check failed".into(),
        ("FileCheck", _, count) => format!("{count} checks failed"),
        _ => format!("`{tool}` failed"),
    }
}

/// The message, and the line of the output to show with it. `source` is the CHECK line.
pub fn failure(failure: &Failure, source: &str, output: &[&str]) -> (String, Option<usize>) {
    let (mut message, shown) = match &failure.why {
        Why::Mistake(what) => (mistake(what), None),
        Why::NotFound { from, to } => {
            let message = format!("not found in lines {from} to {to} of the output");
            match most_similar(source, output, *from, *to) {
                Some(line) => (format!("{message}; line {line} comes closest"), Some(line)),
                None => (message, None),
            }
        }
        Why::NotOnLine(line) if *line > output.len() => ("the output has no next line".into(), None),
        Why::NotOnLine(line) => (format!("does not match the next line of the output, line {line}"), Some(*line)),
        Why::WrongLine { wanted, found } => {
            (format!("should match line {wanted} of the output, but first matches line {found}"), Some(*wanted))
        }
        Why::TooFew { wanted, found, from } => {
            (format!("matches {found} of {wanted} times, from line {from} of the output"), Some(*from))
        }
        Why::Forbidden { found } => (format!("must not match, but does at line {found} of the output"), Some(*found)),
        Why::Undefined(name) => (format!("the variable {name} has no value here"), None),
        Why::OutOfRange => ("a number is too large, is divided by zero, or is negative and not in %d".into(), None),
        Why::TooCostly => (skip(&Skip::Pattern), None),
    };
    for (index, (name, value)) in failure.bindings.iter().enumerate() {
        message += &format!("{} {name} = `{value}`", if index == 0 { ", with" } else { "," });
    }
    (message, shown)
}

/// The line that has most of the pattern's words, if it has at least half.
fn most_similar(source: &str, output: &[&str], from: usize, to: usize) -> Option<usize> {
    fn words(text: &str) -> FxHashSet<&str> {
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
    }
    let wanted = words(source.split_once(':')?.1);
    let weight = |words: &mut dyn Iterator<Item = &&str>| words.map(|word| word.len()).sum::<usize>();
    let nearby = (1..=to).zip(output).skip(from - 1).take(NEARBY_LINES);
    let scored = nearby.map(|(line, text)| (weight(&mut words(text).intersection(&wanted)), line));
    let (score, line) = scored.max_by_key(|&(score, line)| (score, std::cmp::Reverse(line)))?;
    (score > 0 && 2 * score >= weight(&mut wanted.iter())).then_some(line)
}

fn mistake(mistake: &Mistake) -> String {
    match mistake {
        Mistake::Option(arg) => format!("FileCheck does not take `{arg}` here"),
        Mistake::NoCheckFile => "FileCheck needs a file of checks: add `%s`".into(),
        Mistake::Prefix(prefix) => {
            format!("the prefix `{prefix}` must be given once, and be made of letters, digits, `-` and `_`")
        }
        Mistake::Define(define) => format!("`-D{define}` is not like -DNAME=text or -D#NAME=number"),
        Mistake::UnusedPrefixes(prefixes) => format!("no line has the prefix {}", prefixes.join(" or ")),
        Mistake::EmptyInput => "FileCheck was given nothing to check; did llc fail, or lack `-o -`?".into(),
        Mistake::Underscore => "the suffix must follow `-`, not `_`".into(),
        Mistake::CombinedNot => "-NOT cannot be combined with another suffix".into(),
        Mistake::Count => "-COUNT needs a number above 0, as in -COUNT-2:".into(),
        Mistake::NoPattern => "the pattern is empty; for an empty line, use -EMPTY:".into(),
        Mistake::PatternAfterEmpty => "-EMPTY: takes no pattern".into(),
        Mistake::NothingBefore => "it needs an earlier check to follow, other than -NOT or -DAG".into(),
        Mistake::VariableInLabel => "a label can neither define nor use a variable".into(),
        Mistake::Unclosed(open, close) => format!("a `{open}` has no `{close}`"),
        Mistake::Regex(RegexError::Invalid(why)) => format!("the regex is not valid: {why}"),
        Mistake::Regex(RegexError::NumberedGroup) => skip(&Skip::Pattern),
        Mistake::Numeric(why) => format!("the numeric expression is not valid: {why}"),
        Mistake::VariableName(name) => format!("`{name}` is not the name of a variable"),
        Mistake::VariableKind(name) => {
            format!("the variable {name} was first used as another kind, or in another format")
        }
    }
}
