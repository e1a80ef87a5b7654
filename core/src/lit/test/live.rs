//! What an editor shows at each CHECK line: whether it applies, what its wait means, and the output that it met.

use rustc_hash::FxHashMap;

use super::Test;
use crate::lit::expected::{Decoder, Directive, is_stall};
use crate::lit::filecheck::Verdict;
use crate::lit::prefixes::{Prefixes, attributes};
use crate::pipeline::Options;
use crate::records::CheckLine;
use crate::syntax::paste::Line;

/// A line of llc's output, as a row of the result.
pub struct OutputRow {
    pub function: String,
    /// How many rows of the function come before it, of its labels and instructions.
    pub index: usize,
    /// Empty for a line above the first block, which stands for that.
    pub text: String,
}

impl Test {
    /// Each CHECK line, for the RUN line with this index. With none, all lines apply.
    #[doc(hidden)]
    pub fn check_lines(&self, run: Option<usize>) -> Vec<CheckLine> {
        let lines: Vec<_> = self.text.lines().zip(1..).map(|(text, number)| Line { text, number, shift: 0 }).collect();
        let no_choice = &Options::default();
        describe(&lines, &self.text, Prefixes::of_script(&self.script, no_choice), run, no_choice)
    }

    /// The output that the CHECK line at `line` matched, or else the output that shows best why it failed.
    pub(crate) fn output_row(&self, run: usize, line: u32) -> Option<OutputRow> {
        let text = self.text.lines().nth(line.checked_sub(1)? as usize)?;
        Directive::of(&Line { text, number: line, shift: 0 }, &|_| true)?;
        self.interpret_one(run)?.checked.iter().find_map(|checked| {
            let output: Vec<_> = checked.input.lines().collect();
            let check = checked.checks.iter().find(|check| check.line == Some(line as usize))?;
            let at = match &check.verdict {
                Verdict::Found(at) => *at,
                Verdict::Failed(failure) => {
                    super::wording::failure(failure, text, &output).1.or(failure.why.start())?
                }
                Verdict::Absent | Verdict::NotReached => return None,
            };
            row_at(output.get(..at)?)
        })
    }
}

/// `runs` are the test's own. With no `chosen` RUN line, all lines apply.
pub fn describe(
    lines: &[Line],
    test: &str,
    runs: Vec<Prefixes>,
    chosen: Option<usize>,
    user: &Options,
) -> Vec<CheckLine> {
    let ir = attributes(test);
    // A prefix that several RUN lines share is read for the chosen one, or else for the first.
    let mut owners: FxHashMap<String, Prefixes> = FxHashMap::default();
    for prefixes in runs.iter().filter(|prefixes| prefixes.run == chosen).chain(&runs) {
        for name in &prefixes.names {
            owners.entry(name.clone()).or_insert_with(|| prefixes.clone());
        }
    }
    let directives: Vec<_> =
        lines.iter().filter_map(|line| Directive::of(line, &|name| owners.contains_key(name))).collect();
    let (mut decoders, mut function) = (FxHashMap::default(), None);
    let each = |directive: &Directive| {
        function = directive.label().or(function.take());
        let owner =
            owners.entry(directive.prefix.to_owned()).or_insert_with(|| Prefixes::by_name(directive.prefix, user));
        let decode = |code: String| {
            let options = owner.options_for(&ir, function.as_deref());
            let key = (directive.prefix.to_owned(), options.gpu_override.map(|gpu| gpu.name()));
            let decoder = decoders.entry(key).or_insert_with(|| Decoder::new(&options));
            let stall = decoder.stall(&code).filter(|stall| stall.wait_states == 0)?;
            Some(stall.spelling(decoder.subtarget.as_ref()?))
                .filter(|words| !words.split(' ').all(|word| code.contains(word)))
        };
        let wait = is_stall(directive.pattern).then(|| directive.code()).and_then(decode);
        CheckLine { line: directive.line, applies: chosen.is_none() || owner.run == chosen, wait }
    };
    directives.iter().map(each).collect()
}

/// Of the last of these lines of MIR.
fn row_at(output: &[&str]) -> Option<OutputRow> {
    let start = output.iter().rposition(|line| line.starts_with("name:"))?;
    let function = output[start]["name:".len()..].trim().trim_matches(['\'', '"']).to_owned();
    let body = output[start..].iter().skip_while(|line| !line.starts_with("body:")).skip(1);
    let is_detail = |line: &str| line.starts_with("successors:") || line.starts_with("liveins:");
    let rows = body.map(|line| line.trim()).filter(|line| !matches!(*line, "" | "}" | "...") && !is_detail(line));
    Some(OutputRow {
        function,
        index: rows.clone().count().saturating_sub(1),
        text: rows.last().unwrap_or_default().to_owned(),
    })
}
