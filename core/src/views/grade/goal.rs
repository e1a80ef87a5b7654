//! Reads a lesson's goals.

use super::lanes;
use super::pattern::Pattern;

pub struct Goal {
    /// Counted from 1.
    pub line: u32,
    pub test: Test,
    /// What the student is told is asked.
    pub words: String,
}

pub enum Test {
    Safe,
    Weakest,
    SameCode { but: Vec<Pattern> },
    SameDataflow { but: Vec<Pattern> },
    Cycles(u64),
    Lanes(u64, Pattern),
    NoWarning,
    Shows(Vec<Pattern>),
    Lacks(Vec<Pattern>),
    Keeps(Vec<Pattern>),
    AtMost(u64, Pattern),
}

const NAMES: &str = "`safe`, `weakest`, `same-code`, `same-dataflow`, `cycles`, `lanes`, `no-warning`, `shows`, \
                     `lacks`, `keeps` and `at-most`";

impl Goal {
    /// The error has the line, if one is at fault.
    pub fn parse_all(text: &str) -> Result<Vec<Self>, (Option<u32>, String)> {
        let lines = text.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty());
        let goals = lines.map(|(text, line)| Self::parse(text, line).map_err(|why| (Some(line), why)));
        let goals: Vec<_> = goals.collect::<Result<_, _>>()?;
        if goals.is_empty() { Err((None, "there is no goal".to_owned())) } else { Ok(goals) }
    }

    fn parse(text: &str, line: u32) -> Result<Self, String> {
        let (goal, own_words) = text.split_once("=>").unwrap_or((text, ""));
        let goal = goal.split_whitespace().collect::<Vec<_>>().join(" ");
        let (name, argument) = goal.split_once(' ').unwrap_or((&goal, ""));
        let (first, rest) = argument.split_once(' ').unwrap_or_default();
        let needs = |what: &str| format!("`{name}` needs {what}");
        let patterns = |text: &str, separator| {
            let patterns = text.split(separator).map(Pattern::new).collect::<Option<Vec<_>>>();
            patterns.ok_or_else(|| needs("an instruction after it"))
        };
        let sequence = || patterns(argument, " then ");
        let but = || match argument.strip_prefix("but ") {
            Some(listed) => patterns(listed, " and "),
            None if argument.is_empty() => Ok(Vec::new()),
            None => Err(needs("nothing after it, or `but` and an instruction")),
        };
        let bare = |test| if argument.is_empty() { Ok(test) } else { Err(needs("nothing after it")) };
        let quoted = format!("`{}`", argument.replace(" then ", "`, then `"));
        let (test, words) = match name {
            "safe" => (bare(Test::Safe)?, "Nothing is touched while it may be in flight".to_owned()),
            "weakest" => (bare(Test::Weakest)?, "No wait is stricter than it needs to be".to_owned()),
            "same-code" => (Test::SameCode { but: but()? }, "The other instructions are unchanged".to_owned()),
            "same-dataflow" => (Test::SameDataflow { but: but()? }, "The code still computes the same".to_owned()),
            "cycles" => {
                let limit = argument.parse().map_err(|_| needs("a number, as in `cycles 500`"))?;
                (Test::Cycles(limit), format!("It takes at most {limit} cycles in the model"))
            }
            "lanes" => {
                let both = lanes::parse(first).zip(Pattern::new(rest));
                let (mask, pattern) =
                    both.ok_or_else(|| needs("lanes and an instruction, as in `lanes 0-15 v_mov`"))?;
                (Test::Lanes(mask, pattern), format!("`{rest}` runs in lanes {first}"))
            }
            "no-warning" => (bare(Test::NoWarning)?, "There is no warning".to_owned()),
            "shows" => (Test::Shows(sequence()?), format!("The result has {quoted}")),
            "lacks" => (Test::Lacks(sequence()?), format!("The result has no {quoted}")),
            "keeps" => (Test::Keeps(sequence()?), format!("The text still has {quoted}")),
            "at-most" => {
                let both = first.parse().ok().zip(Pattern::new(rest));
                let (limit, pattern) =
                    both.ok_or_else(|| needs("a number and an instruction, as in `at-most 2 s_barrier`"))?;
                (Test::AtMost(limit, pattern), format!("The text has at most {limit} of `{rest}`"))
            }
            _ => return Err(format!("`{name}` is an unknown goal; the goals are {NAMES}")),
        };
        let own_words = own_words.trim();
        Ok(Self { line, test, words: if own_words.is_empty() { words } else { own_words.to_owned() } })
    }
}
