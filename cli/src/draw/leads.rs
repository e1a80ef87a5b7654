//! What stands above a diff, or in its place: the waits that two texts differ in, and the way of a variable.

use std::io::{self, Write};

use anstyle::Style;
use mirx_core::explore::{ComparedPass, Presence, Severity, Strictness, VariableTrail, WaitChange};

use super::{BLUE, BOLD, DIM, GREEN, MAGENTA, PLAIN, Painted, RED, YELLOW, section, severity};

/// One line for each pass.
pub fn compared_passes(out: &mut dyn Write, passes: &[ComparedPass]) -> io::Result<()> {
    let rows: Vec<_> =
        passes.iter().map(|pass| (pass.id.as_str(), Painted(PLAIN, &pass.outcome).to_string())).collect();
    by_pass(out, &rows)
}

/// `stricter  vmcnt(1) → vmcnt(0)  before s_barrier (lines 20 and 19)`.
pub fn wait_change(change: &WaitChange, names: [&str; 2]) -> String {
    let style = if change.strictness == Strictness::Stricter { YELLOW } else { BLUE };
    let counts = Painted(MAGENTA.bold(), change.counts.join(" → "));
    let lines = change.lines.iter().zip(names).filter_map(|(line, name)| Some(format!("line {} of {name}", (*line)?)));
    let next = change.next.as_ref().map(|next| format!("before {next}"));
    let place = Painted(DIM, next.into_iter().chain(lines).collect::<Vec<_>>().join(", "));
    let fault = |(fault, name): (&Option<Severity>, &str)| {
        Some(format!("  {} in {}", severity((*fault)?), Painted(PLAIN, name)))
    };
    let faults: String = change.faults.iter().zip(names).filter_map(fault).collect();
    format!("{}  {counts}  {place}{faults}", Painted(style.bold(), change.strictness.to_string()))
}

pub fn variable(out: &mut dyn Write, name: &str, trail: &VariableTrail) -> io::Result<()> {
    writeln!(out, "\n{}\n{}", Painted(BOLD.underline(), name), section(&trail.summary, None).join("\n"))?;
    let mut rows = Vec::new();
    for stretch in &trail.stretches {
        let style: Style = match stretch.presence {
            Presence::Located => GREEN,
            Presence::Partly => YELLOW,
            Presence::Lost => RED,
            _ => DIM,
        };
        let line = stretch.line.map(|line| format!("line {line}"));
        let later = match stretch.later_passes {
            0 => None,
            1 => Some("also after the next pass".to_owned()),
            count => Some(format!("also after the next {count} passes")),
        };
        let remarks = Painted(DIM, line.into_iter().chain(later).collect::<Vec<_>>().join("; "));
        let words = format!("{}  {remarks}", Painted(style, &stretch.locations));
        rows.push((stretch.pass.as_deref().unwrap_or("at first"), words));
    }
    by_pass(out, &rows)
}

fn by_pass(out: &mut dyn Write, rows: &[(&str, String)]) -> io::Result<()> {
    let width = rows.iter().map(|(pass, _)| pass.chars().count()).max().unwrap_or(0);
    let row = |(pass, words): &(&str, String)| {
        writeln!(out, "  {}  {}", Painted(BLUE, format!("{pass:width$}")), words.trim_end())
    };
    rows.iter().try_for_each(row)
}
