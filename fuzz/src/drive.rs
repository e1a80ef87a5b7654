//! Asks of a text all that the page and the terminal may ask. A wrong answer is a panic, as a crash is.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use mirx_core::explore::{
    Change, Diagnostic, Explorer, Form, Frame, Include, Input, KnownPass, Latencies, LlcCommand, Permalink, Report,
    Settings, Test, harness,
};

use crate::Reader;

/// `None` leaves the choice to the text.
const GPUS: [Option<&str>; 7] =
    [None, Some("gfx1250"), Some("gfx600"), Some("gfx942"), Some("gfx1030"), Some("gfx1100"), Some("gfx1201")];
/// How many rows and steps are explained. More would only slow the search.
const EXPLAINED: usize = 8;

impl Reader {
    /// [`drive`](Self::drive) chooses the GPU, the passes and the view by its variant, and has this many choices.
    pub const VARIANTS: usize = GPUS.len() * 3 * 4;

    /// Returns whether it was this reader that read the text.
    pub fn drive(self, text: &str, variant: usize) -> bool {
        match self {
            Self::Mir => explore(text, variant) == Form::Mir,
            Self::Dump => matches!(explore(text, variant), Form::Dump | Form::Timeline),
            Self::Asm => explore(text, variant) == Form::Assembly,
            Self::Macros => expand(text, variant),
            Self::Ir => explore(text, variant) == Form::LlvmIr,
            Self::Check => test(text),
            Self::Permalink => open(text),
        }
    }
}

/// What a text expands to has no macro language left, so expanding it again changes no instruction.
fn expand(text: &str, variant: usize) -> bool {
    let gpu = format!("-mcpu={}", GPUS[variant % GPUS.len()].unwrap_or("gfx900"));
    let command =
        LlcCommand::parse(&[&gpu, "--defsym=N=2", "-run-pass=si-insert-waitcnts"]).expect("the flags are known");
    // Whatever the text includes is the text itself, or its second half.
    let included = &text[text.floor_char_boundary(variant % 2 * text.len() / 2)..];
    let includes: Vec<Include> = command.find_includes(text, |_| Some(included.to_owned()));
    let command = command.with_includes(&includes);
    let once = command.expand(text);
    point_into(text, &once.diagnostics);
    point_into(text, &command.run(text).diagnostics);
    let twice = command.expand(&once.text);
    if once.diagnostics.is_empty() && twice.diagnostics.is_empty() {
        let instructions = |text: &str| text.lines().filter(|line| line.starts_with("\tv_")).count();
        assert_eq!(instructions(&once.text), instructions(&twice.text), "a second expansion differs");
    }
    text.contains(".macro") || text.contains(".rep") || text.contains(".irp") || text.contains(".if")
}

fn explore(text: &str, variant: usize) -> Form {
    let mut settings = Settings::default();
    settings.gpu = GPUS[variant % GPUS.len()].map(Into::into);
    let all = mirx_core::explore::passes();
    let passes = [&[], &all[..], &all[all.partition_point(|pass| pass.is_before_allocation)..]][variant % 3];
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
    match variant % 4 {
        0 => in_terminal(text, &report, passes),
        1 => step_wave(&explorer),
        2 => {
            explorer.graph();
            explorer.check_debug(Frame::default());
            explorer.markdown(&report, None, None);
            let _ = (explorer.function_only(), explorer.lit_test());
        }
        _ => {
            settings.only = report.passes.last().map(|pass| pass.id.clone());
            let report = explorer.run(&settings);
            read_diff(&explorer, &report);
            let _ = explorer.compare_gpus("gfx90a");
            let changed = explorer.step(1, None).and_then(|step| explorer.reducer(step.row.key).ok());
            if let Some(mut reducer) = changed {
                reducer.step();
                let _ = reducer.result();
            }
        }
    }
    report.form
}

/// The editor underlines each diagnostic, so it must be whole characters of the text as it was given.
fn point_into(text: &str, diagnostics: &[Diagnostic]) {
    for at in diagnostics.iter().filter_map(|diagnostic| diagnostic.location) {
        assert!(text.get(at.start_byte as usize..at.end_byte as usize).is_some(), "{at:?} is not in the text");
    }
}

fn read_diff(explorer: &Explorer, report: &Report) {
    let frame = Frame::default();
    explorer.rows(Frame::new(Some(report.steps / 2), Some(1)), 0, 4);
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

fn in_terminal(text: &str, report: &Report, passes: &[KnownPass]) {
    let gpu = format!("-mcpu={}", report.gpu.as_ref().map_or("gfx900", |gpu| &gpu.name));
    let work = match report.form {
        Form::LlvmIr => "-stop-after=finalize-isel".into(),
        _ if passes.is_empty() => "-run-pass=none".into(),
        _ => format!("-run-pass={}", passes.iter().map(|pass| pass.name).collect::<Vec<_>>().join(",")),
    };
    let Ok(command) = LlcCommand::parse(&[gpu, work]) else { return };
    point_into(text, &command.run(text).diagnostics);
    point_into(text, &command.audit(text).diagnostics);
}

fn step_wave(explorer: &Explorer) {
    let mut script = String::new();
    for _ in 0..4 {
        let Some(wave) = explorer.wave(true, &script) else { break };
        let finish = wave.queues.into_iter().flat_map(|queue| queue.operations).find_map(|operation| operation.finish);
        script = wave.run.or(finish).or(wave.ways.into_iter().next().map(|way| way.1)).unwrap_or(script);
    }
    explorer.timelines(true, &script, Latencies::default());
}

fn test(text: &str) -> bool {
    let test = Test::new(text);
    let (lines, results) = (test.run_lines(), test.run_all());
    assert_eq!(lines.len(), results.len());
    // With no llc in the way, patterns also meet text that no MIR would print.
    harness::file_check(text, &[], &text.replace("CHECK", ""));
    !lines.is_empty()
}

/// Hardly any change to a link gets past its checksum, so a text that starts as the inflated state does is packed first.
fn open(text: &str) -> bool {
    let packed = || URL_SAFE_NO_PAD.encode(miniz_oxide::deflate::compress_to_vec_zlib(text.as_bytes(), 0));
    let fragment = if text.starts_with('{') { format!("v1.{}", packed()) } else { text.into() };
    let Ok(link) = Permalink::decode(&fragment) else { return true };
    assert_eq!(Permalink::decode(&link.encode()).as_ref(), Ok(&link));
    let mut explorer = Explorer::new(link.input);
    let report = explorer.run(&link.settings);
    let frame = Frame::new(link.step.and_then(|place| explorer.find_step(&place)), None);
    explorer.rows(frame, 0, 60);
    link.selection.and_then(|place| explorer.explain(frame, explorer.find_row(&place)?));
    explorer.audit(frame);
    explorer.markdown(&report, None, None);
    true
}
