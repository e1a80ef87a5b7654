//! The part of the shell's language that RUN lines use: quotes, pipes, redirections, `&&` and `;`.

use std::iter::Peekable;
use std::str::Chars;

use super::Skip;

/// Commands joined by `|`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pipeline {
    pub commands: Vec<Command>,
    /// It follows `;`, so it runs even if the one before it failed.
    pub unconditional: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// How many `not`s stand before the program.
    pub negations: usize,
    pub program: String,
    pub args: Vec<String>,
    pub stdin: Option<String>,
    pub stdout: Sink,
    /// `None` leaves it on the terminal.
    pub stderr: Option<Sink>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Sink {
    #[default]
    Pipe,
    File(String),
    Append(String),
}

impl Command {
    /// The program's name without its folder or release: `llc` for `/usr/bin/llc-22`.
    pub fn tool(&self) -> &str {
        let name = self.program.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('-').filter(|(_, release)| release.parse::<u32>().is_ok()).map_or(name, |(name, _)| name)
    }

    fn push_word(&mut self, word: String) {
        if !self.program.is_empty() {
            self.args.push(word);
        } else if word == "not" {
            self.negations += 1;
        } else {
            self.program = word;
        }
    }
}

pub fn parse(line: &str) -> Result<Vec<Pipeline>, Skip> {
    let mut pipelines = Vec::new();
    let (mut pipeline, mut command) = (Pipeline::default(), Command::default());
    let mut rest = line.trim().trim_end_matches(';');
    loop {
        rest = rest.trim_start();
        let operators = ["2>&1", "2>>", "2>", "&>", ">>", ">&", ">", "<<", "<", "||", "|", "&&", "&", ";"];
        let operator = operators.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or_default();
        rest = &rest[operator.len()..];
        match operator {
            "" if !rest.is_empty() => command.push_word(word(&mut rest)?),
            "<" => command.stdin = Some(word(&mut rest)?),
            ">" => command.stdout = Sink::File(word(&mut rest)?),
            ">>" => command.stdout = Sink::Append(word(&mut rest)?),
            "2>" => command.stderr = Some(Sink::File(word(&mut rest)?)),
            "2>>" => command.stderr = Some(Sink::Append(word(&mut rest)?)),
            "2>&1" => command.stderr = Some(command.stdout.clone()),
            "&>" => {
                command.stdout = Sink::File(word(&mut rest)?);
                command.stderr = Some(command.stdout.clone());
            }
            "" | "|" | "&&" | ";" => {
                if command.program.is_empty() {
                    return Err(Skip::Syntax("an empty command"));
                }
                pipeline.commands.push(std::mem::take(&mut command));
                if operator != "|" {
                    let next = Pipeline { commands: Vec::new(), unconditional: operator == ";" };
                    pipelines.push(std::mem::replace(&mut pipeline, next));
                }
                if operator.is_empty() {
                    return Ok(pipelines);
                }
            }
            _ => return Err(Skip::Syntax("`||`, `&`, `>&` or `<<`")),
        }
    }
}

/// Takes one word off the front, without its quotes.
fn word(rest: &mut &str) -> Result<String, Skip> {
    let text = rest.trim_start();
    let mut word = String::new();
    let mut chars = text.chars().peekable();
    let mut length = 0;
    let mut take = |chars: &mut Peekable<Chars<'_>>, wanted: &dyn Fn(char) -> bool| {
        chars.next_if(|&c| wanted(c)).inspect(|c| length += c.len_utf8())
    };
    while let Some(c) = take(&mut chars, &|c| !c.is_whitespace() && !"|&;<>".contains(c)) {
        match c {
            '\\' => word.extend(take(&mut chars, &|_| true)),
            '\'' | '"' => loop {
                match take(&mut chars, &|_| true).ok_or(Skip::Syntax("a quote that is not closed"))? {
                    close if close == c => break,
                    '\\' if c == '"' => word.push(take(&mut chars, &|c| c == '"' || c == '\\').unwrap_or('\\')),
                    other => word.push(other),
                }
            },
            _ => word.push(c),
        }
    }
    *rest = &text[length..];
    if length == 0 { Err(Skip::Syntax("a redirection without a file")) } else { Ok(word) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_keep_operators_as_text() {
        let pipelines = parse(r#"FileCheck -implicit-check-not='a|b' "-DX=\"; \d" c\ d|not not count 0"#).unwrap();
        let [check, count] = &pipelines[0].commands[..] else { panic!("{pipelines:?}") };
        assert_eq!(check.args, ["-implicit-check-not=a|b", r#"-DX="; \d"#, "c d"]);
        assert_eq!((count.negations, count.tool()), (2, "count"));
    }

    #[test]
    fn redirections_apply_from_left_to_right() {
        let sinks = |line| parse(line).map(|mut all| all.remove(0).commands.remove(0)).map(|c| (c.stdout, c.stderr));
        let file = || Sink::File("%t".into());
        assert_eq!(sinks("llc 2>&1 >%t"), Ok((file(), Some(Sink::Pipe))));
        assert_eq!(sinks("llc >%t 2>&1"), Ok((file(), Some(file()))));
    }

    #[test]
    fn what_is_not_understood_is_refused() {
        for line in ["llc || true", "llc &", "llc 'a", "llc >", "| llc", ""] {
            assert!(matches!(parse(line), Err(Skip::Syntax(_))), "{line}");
        }
    }
}
