//! Finds a test's RUN lines, as lit does.

use super::Skip;
use super::command::{self, Command, Pipeline};
use super::filecheck::Options;
use crate::pipeline::Options as Flags;

/// Bounds the bytes that a test's `DEFINE:` lines add and search, since each can double a RUN line.
const MAX_EXPANSION: usize = 1 << 22;

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub runs: Vec<Run>,
    /// The test says `XFAIL: *`.
    pub expects_failure: bool,
}

#[derive(Clone, Debug)]
pub struct Run {
    /// Where it starts, from 1.
    pub line: usize,
    /// With its continuations joined. `%s` and `%t` stay, as the names of files in memory.
    pub text: String,
    pub(super) pipelines: Result<Vec<Pipeline>, Skip>,
}

#[derive(Clone, Copy, PartialEq)]
enum Keyword {
    Run,
    Define,
    ExpectFailure,
    End,
}

impl Script {
    pub fn parse(text: &str) -> Self {
        let mut script = Self::default();
        let mut defines = Defines::default();
        let mut unfinished: Option<(usize, String)> = None;
        for (line, keyword, value) in keyword_lines(text) {
            let (line, mut value) = match unfinished.take() {
                Some((first, start)) => (first, start + " " + value),
                None => (line, value.to_owned()),
            };
            if let Some(start) = value.strip_suffix('\\') {
                value.truncate(start.trim_end().len());
                unfinished = Some((line, value));
                continue;
            }
            match keyword {
                Keyword::Run => {
                    // Word processors turn the hyphens of flags into dashes.
                    let expanded = defines.expand(&value.replace(" –", " -").replace(" —", " --"));
                    let pipelines = expanded.clone().and_then(|text| command::parse(&text));
                    script.runs.push(Run { line, text: expanded.unwrap_or(value), pipelines });
                }
                Keyword::Define => defines.add(&value),
                Keyword::ExpectFailure => script.expects_failure |= value.split(',').any(|when| when.trim() == "*"),
                Keyword::End if value.is_empty() => break,
                Keyword::End => {}
            }
        }
        if let Some((line, text)) = unfinished {
            script.runs.push(Run { line, text, pipelines: Err(Skip::Syntax("a `\\` with no RUN line after it")) });
        }
        script
    }
}

/// Each line that has a keyword, with what follows it.
fn keyword_lines(text: &str) -> impl Iterator<Item = (usize, Keyword, &str)> {
    let keywords = [
        ("RUN:", Keyword::Run),
        ("DEFINE:", Keyword::Define),
        ("XFAIL:", Keyword::ExpectFailure),
        ("END.", Keyword::End),
    ];
    let mut searches = keywords.map(|(word, keyword)| {
        memchr::memmem::find_iter(text.as_bytes(), word).map(move |at| (at, at + word.len(), keyword)).peekable()
    });
    let found = std::iter::from_fn(move || {
        let ahead = searches.iter_mut().filter_map(|search| Some((search.peek()?.0, search)));
        ahead.min_by_key(|&(at, _)| at)?.1.next()
    });
    let (mut line, mut read) = (1, 0);
    found.filter_map(move |(at, after, keyword)| {
        line += memchr::memchr_iter(b'\n', text.as_bytes().get(read..at)?).count();
        read = text[after..].find('\n').map_or(text.len(), |length| after + length);
        Some((line, keyword, text[after..read].trim()))
    })
}

#[derive(Default)]
struct Defines {
    values: Vec<(String, String)>,
    spent: usize,
}

impl Defines {
    fn spend(&mut self, bytes: usize) -> bool {
        self.spent = self.spent.saturating_add(bytes);
        self.spent <= MAX_EXPANSION
    }

    /// Takes `%{name} = value`, for a new name or a known one.
    fn add(&mut self, definition: &str) {
        let Some((name, value)) = definition.split_once('=') else { return };
        if !self.spend(self.values.len()) {
            return;
        }
        match self.values.iter_mut().find(|(known, _)| known == name.trim()) {
            Some((_, old)) => *old = value.trim().into(),
            None if name.starts_with("%{") => self.values.push((name.trim().into(), value.trim().into())),
            None => {}
        }
    }

    /// Later definitions go first, so that they can use earlier ones.
    fn expand(&mut self, text: &str) -> Result<String, Skip> {
        let mut text = text.to_owned();
        for index in (0..self.values.len()).rev() {
            let (name, value) = &self.values[index];
            if !self.spend(text.matches(name).count().saturating_mul(value.len()).saturating_add(text.len() + 1)) {
                return Err(Skip::Syntax("DEFINEs that make it too long"));
            }
            text = text.replace(&self.values[index].0, &self.values[index].1);
        }
        Ok(text.replace("%%", "%"))
    }
}

impl Run {
    pub(super) fn commands(&self) -> impl Iterator<Item = &Command> {
        self.pipelines.iter().flatten().flat_map(|pipeline| &pipeline.commands)
    }

    /// The flags of its first llc, without the files. For llvm-mc, those that name the target, as llc spells them.
    pub fn llc_flags(&self) -> Option<Vec<String>> {
        self.commands().find_map(|command| match command.tool() {
            "llc" => Some(LlcCall::of(command).flags),
            "llvm-mc" | "llvm-objdump" => {
                let target =
                    command.args.iter().filter_map(|arg| match arg.trim_start_matches('-').split_once('=')? {
                        ("triple", triple) => Some(format!("-mtriple={triple}")),
                        ("mcpu" | "mattr", _) => Some(arg.clone()),
                        _ => None,
                    });
                Some(target.collect())
            }
            _ => None,
        })
    }

    /// The options of each of its FileChecks that has sound ones.
    pub fn file_checks(&self) -> impl Iterator<Item = Options> {
        let commands = self.commands().filter(|command| command.tool() == "FileCheck");
        commands.filter_map(|command| Options::parse(&command.args).ok())
    }

    /// Whether it checks only llc's output, and expects success. Only then can its CHECK lines be generated.
    pub fn checks_output(&self) -> bool {
        self.file_checks().count() == 1
            && self.commands().all(|command| command.negations == 0 && command.stderr != Some(command.stdout.clone()))
    }

    /// Whether a later RUN line may depend on it.
    pub fn touches_temporaries(&self) -> bool {
        self.text.contains("%t")
    }
}

/// llc's arguments, with the files set apart.
pub(super) struct LlcCall {
    pub flags: Vec<String>,
    /// `None` is standard input.
    pub input: Option<String>,
    /// `None` is standard output.
    pub output: Option<String>,
}

impl LlcCall {
    pub fn of(command: &Command) -> Self {
        let (mut flags, mut input, mut output) = (Vec::new(), None, None);
        let mut args = command.args.iter();
        while let Some(arg) = args.next() {
            match arg.split_once('=').unwrap_or((arg, "")) {
                ("-o" | "--o", "") => output = args.next().cloned(),
                ("-o" | "--o", path) => output = Some(path.into()),
                ("-", "") => {}
                _ if Flags::takes_value(arg) => flags.extend([arg].into_iter().chain(args.next()).cloned()),
                _ if !arg.starts_with('-') => input = Some(arg.clone()),
                _ => flags.push(arg.clone()),
            }
        }
        // Without `-o`, llc writes beside the file that it reads.
        let output = output.or(input.as_ref().map(|input| format!("{input}.s"))).filter(|path| path != "-");
        Self { flags, input, output }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn continuations_and_definitions_make_one_command() {
        let script = Script::parse(
            "# DEFINE: %{gpu} = gfx900\n# DEFINE: %{llc} = llc -mcpu=%{gpu}\n\
             # RUN: %{llc} \\\r\n# RUN:   -run-pass none %s -o - | FileCheck %s\n\
             # REDEFINE: %{gpu} = gfx942\n# RUN: %{llc} < %s\n# END.\n# RUN: llc",
        );
        let runs: Vec<_> = script.runs.iter().map(|run| (run.line, run.llc_flags().unwrap().join(" "))).collect();
        assert_eq!(runs, [(3, "-mcpu=gfx900 -run-pass none".into()), (6, "-mcpu=gfx942".into())]);
    }

    #[test]
    fn the_assembler_presets_the_target() {
        let script = Script::parse("; RUN: llvm-mc-22 -triple=amdgcn -mcpu=gfx950 -show-encoding %s");
        assert_eq!(script.runs[0].llc_flags().unwrap(), ["-mtriple=amdgcn", "-mcpu=gfx950"]);
    }
}
