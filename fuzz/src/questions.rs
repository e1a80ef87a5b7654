//! Asks of a text all that the page and the terminal may ask.

use mirx_core::explore::{
    Change, Diagnostic, Direction, Explorer, Form, Frame, Input, KnownPass, Latencies, LlcCommand, Report, Settings,
    Sought, Uses,
};

/// `None` leaves the choice to the text.
pub const GPUS: [Option<&str>; 7] =
    [None, Some("gfx1250"), Some("gfx600"), Some("gfx942"), Some("gfx1030"), Some("gfx1100"), Some("gfx1201")];
/// The text's own passes, all of them, or those after allocation.
const PASS_CHOICES: usize = 3;
/// How many rows and steps are explained. More would only slow the search.
const EXPLAINED: usize = 8;

/// What has been run, for a view to go on from.
struct Case<'a> {
    text: &'a str,
    passes: &'a [KnownPass],
    settings: Settings,
    explorer: Explorer,
    report: &'a Report,
}

const VIEWS: [fn(Case); 8] = [in_terminal, step_wave, export, reduce, show_assembly, play, time_loops, compare];

/// The three counts have no common factor, so the remainders of a variant go through every combination.
pub const VARIANTS: usize = GPUS.len() * PASS_CHOICES * VIEWS.len();

pub fn explore(text: &str, variant: usize) -> Report {
    let mut settings = Settings::default();
    (settings.gpu, settings.late_passes) = (GPUS[variant % GPUS.len()].map(Into::into), true);
    let all = mirx_core::explore::passes();
    let after_allocation = &all[all.partition_point(|pass| pass.is_before_allocation)..];
    let passes = [&[], &all[..], after_allocation][variant % PASS_CHOICES];
    if !passes.is_empty() {
        settings.passes = Some(passes.iter().map(|pass| pass.name.into()).collect());
        (settings.preview_virtual, settings.alias_info) = (true, true);
    }
    let mut explorer = Explorer::new(Input::new(text));
    let report = explorer.run(&settings);
    point_into(text, &report.diagnostics);
    read_diff(&explorer, &report);
    for finding in explorer.audit(Frame::default()).input.iter().flat_map(|findings| &findings.listed) {
        assert!(finding.fix.as_ref().is_none_or(|fix| fix.apply(text).is_some()), "a fix lies outside the text");
    }
    VIEWS[variant % VIEWS.len()](Case { text, passes, settings, explorer, report: &report });
    report
}

/// The editor underlines each diagnostic, so it must be whole characters of the text as it was given.
pub fn point_into(text: &str, diagnostics: &[Diagnostic]) {
    for at in diagnostics.iter().filter_map(|diagnostic| diagnostic.location) {
        assert!(text.get(at.start_byte as usize..at.end_byte as usize).is_some(), "{at:?} is not in the text");
    }
}

fn read_diff(explorer: &Explorer, report: &Report) {
    let frame = Frame::default();
    explorer.rows(Frame::new(Some(report.steps / 2), Some(1)).with_uses(Uses::Folded), 0, 4);
    let rows = explorer.rows(frame, 0, 60).rows;
    let telling = rows.iter().rev().filter(|row| row.change != Change::Same || row.noted);
    for row in telling.take(EXPLAINED).chain(rows.get(rows.len() / 2)) {
        explorer.explain(frame, row.key);
        explorer.describe(row.key);
    }
    for number in (1..=report.steps).take(EXPLAINED) {
        explorer.step(number, None);
    }
}

fn in_terminal(Case { text, passes, report, .. }: Case) {
    let gpu = format!("-mcpu={}", report.gpu.as_ref().map_or("gfx900", |gpu| &gpu.name));
    let work = match (report.form, passes.first()) {
        (Form::LlvmIr, _) => "-stop-after=finalize-isel".into(),
        (_, None) => "-run-pass=none".into(),
        (_, Some(first)) if !first.is_before_allocation => "-start-before=si-memory-legalizer".into(),
        _ => format!("-run-pass={}", passes.iter().map(|pass| pass.name).collect::<Vec<_>>().join(",")),
    };
    let Ok(command) = LlcCommand::parse(&[gpu, work]) else { return };
    point_into(text, &command.run(text).diagnostics);
    point_into(text, &command.audit(text).diagnostics);
    point_into(text, &command.loops(text, Latencies::default()).diagnostics);
}

fn step_wave(Case { explorer, .. }: Case) {
    let mut script = String::new();
    for _ in 0..4 {
        let Some(wave) = explorer.wave(true, &script) else { break };
        let finish = wave.queues.into_iter().flat_map(|queue| queue.operations).find_map(|operation| operation.finish);
        script = wave.run.or(finish).or(wave.ways.into_iter().next().map(|way| way.1)).unwrap_or(script);
    }
    explorer.timelines(true, &script, Latencies::default());
}

fn export(Case { mut explorer, report, .. }: Case) {
    explorer.graph();
    explorer.check_debug(Frame::default());
    for variable in explorer.variables().iter().take(EXPLAINED) {
        explorer.follow_variable(Frame::default(), variable);
    }
    explorer.markdown(report, None, None);
    let _ = (explorer.function_only(), explorer.lit_test());
}

fn reduce(Case { mut settings, mut explorer, report, .. }: Case) {
    settings.only = report.passes.iter().rfind(|pass| pass.changed).map(|pass| pass.id.clone());
    let report = explorer.run(&settings);
    read_diff(&explorer, &report);
    let changed = explorer.step(1, None).and_then(|step| explorer.reducer(step.row.key).ok());
    if let Some(mut reducer) = changed {
        reducer.step();
        let _ = reducer.result();
    }
}

fn show_assembly(Case { mut settings, mut explorer, .. }: Case) {
    settings.assembly = true;
    let report = explorer.run(&settings);
    read_diff(&explorer, &report);
    let _ = explorer.compare_gpus("gfx90a");
}

fn play(Case { explorer, report, .. }: Case) {
    let frame = Frame::default();
    for number in (1..=report.steps).rev().take(EXPLAINED) {
        explorer.scenes(number, frame);
    }
    explorer.outline();
    explorer.seek(frame, &Sought::Text("v1".into()), explorer.first_change(), Direction::Next);
    explorer.first_change().and_then(|row| explorer.replay(false, row));
}

fn time_loops(Case { mut explorer, .. }: Case) {
    explorer.loops(Latencies::default());
    explorer.check_lines();
    assert!(explorer.verdict(true, &|| false).is_ok(), "a verdict that has all the time it needs is not reached");
}

fn compare(Case { text, settings, .. }: Case) {
    let mut input = Input::new(text);
    input.other = Some(crate::mutate(text, 0));
    let mut explorer = Explorer::new(input);
    let report = explorer.run(&settings);
    read_diff(&explorer, &report);
    explorer.comparison(Frame::default());
    explorer.audit(Frame::default());
}
