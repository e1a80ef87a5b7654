//! The explorer as the page uses it.

use mirx_core::explore::{Change, Explorer, Form, Frame, Inline, Input, Part, Place, Row, RowKind, Settings, Severity};
use mirx_random::{Module, Options};

/// llc 22 puts `vmcnt(1)` before line 11, and `vmcnt(0)` before line 12.
const LOADS: &str = "\
# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-insert-waitcnts %s -o -
# RUN: llc -mtriple=amdgcn -mcpu=gfx1200 -run-pass=si-insert-waitcnts,branch-relaxation %s -o -
---
name: loads
machineFunctionInfo:
  isEntryFunction: true
body: |
  bb.0:
    $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec
    $vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec
    $vgpr4 = V_MOV_B32_e32 $vgpr2, implicit $exec
    $vgpr5 = V_MOV_B32_e32 $vgpr3, implicit $exec
    S_ENDPGM 0
...
";

pub fn with_flags(flags: &str) -> Settings {
    let mut settings = Settings::default();
    settings.flags = Some(flags.split_whitespace().map(str::to_owned).collect());
    settings
}

pub fn all_rows(explorer: &Explorer) -> Vec<Row> {
    explorer.rows(Frame::default(), 0, u32::MAX).rows
}

pub fn text_of(row: &Row) -> String {
    row.tokens.iter().map(|token| token.text.as_str()).collect()
}

pub fn plain(text: &[Inline]) -> String {
    text.iter().map(Inline::to_string).collect()
}

fn waits(explorer: &Explorer, frame: Frame) -> Vec<String> {
    explorer.rows(frame, 0, u32::MAX).rows.into_iter().filter_map(|row| row.wait).collect()
}

#[test]
fn the_run_line_presets_the_gpu_and_the_passes() {
    let mut explorer = Explorer::new(Input::new(LOADS));
    let report = explorer.run(&Settings::default());
    let gpu = report.gpu.unwrap();
    assert_eq!((gpu.name.as_str(), gpu.why.as_str()), ("gfx900", "from -mcpu in the RUN line at line 1"));
    let enabled = report.passes.iter().filter(|pass| pass.enabled).map(|pass| &pass.id);
    assert_eq!(enabled.collect::<Vec<_>>(), ["si-insert-waitcnts"]);
    let command = "llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-insert-waitcnts input.mir -o -";
    assert_eq!(report.llc_command.as_deref(), Some(command));
    assert_eq!(waits(&explorer, Frame::default()), ["vmcnt(1)", "vmcnt(0)"]);
}

#[test]
fn a_run_line_with_a_pass_that_mirx_lacks_keeps_the_rest() {
    let mut settings = Settings::default();
    settings.run_line = 1;
    let report = Explorer::new(Input::new(LOADS)).run(&settings);
    assert_eq!(report.gpu.unwrap().name, "gfx1200");
    let warning = &report.diagnostics[0];
    assert_eq!((warning.severity, warning.location.unwrap().line), (Severity::Warning, 2));
}

#[test]
fn the_picker_overrides_and_says_so() {
    let mut settings = with_flags("-mcpu=gfx900");
    settings.gpu = Some("gfx1100".to_owned());
    let gpu = Explorer::new(Input::new(LOADS)).run(&settings).gpu.unwrap();
    assert_eq!((gpu.wave_size, gpu.why.as_str()), (32, "from your choice, which overrides gfx900 from -mcpu"));
}

#[test]
fn the_command_for_llc_quotes_what_the_user_wrote() {
    let mut settings = Settings::default();
    settings.flags = Some(vec!["-mattr=+a'; rm $HOME".to_owned()]);
    let command = Explorer::new(Input::new(LOADS)).run(&settings).llc_command.unwrap();
    assert!(command.contains(r" '-mattr=+a'\''; rm $HOME' "), "{command}");
}

#[test]
fn steps_play_the_waits_one_by_one() {
    let mut explorer = Explorer::new(Input::new(LOADS));
    assert_eq!(explorer.run(&Settings::default()).steps, 2);
    assert_eq!([0, 1, 2].map(|step| waits(&explorer, Frame::new(Some(step), None)).len()), [0, 1, 2]);
    let second = explorer.step(2, None).unwrap();
    assert_eq!((second.change, second.row.index, second.place.line), (Change::Inserted, Some(5), 12));
    assert_eq!([explorer.step(0, None), explorer.step(3, None)], [None, None]);
}

#[test]
fn a_wait_points_at_its_load_and_shows_its_bits() {
    let mut explorer = Explorer::new(Input::new(LOADS));
    explorer.run(&Settings::default());
    let why = explorer.explain(Frame::default(), all_rows(&explorer)[3].key).unwrap();
    assert_eq!((why.arrows[0].from.line, why.arrows[0].from.index), (Some(9), Some(1)));
    let Some(Part::Bits(bits)) = why.sections.last().unwrap().parts.last() else { panic!("{why:?}") };
    assert_eq!((bits.value, bits.assembly.as_str()), (3953, "s_waitcnt vmcnt(1)"));
}

#[test]
fn the_audit_of_the_last_version_leaves_out_the_input_only_if_passes_ran() {
    let mut explorer = Explorer::new(Input::new(LOADS));
    explorer.run(&Settings::default());
    let (mut both, last) = (explorer.audit(Frame::default()), explorer.audit_last(Frame::default()));
    assert_eq!(both.input.take().map(|findings| findings.errors), Some(2));
    assert_eq!(last, both);
    explorer.run(&with_flags("-mcpu=gfx900 -run-pass=none"));
    assert_eq!(explorer.audit_last(Frame::default()).input.map(|findings| findings.errors), Some(2));
}

#[test]
fn a_row_of_the_input_keeps_its_key_across_a_toggle() {
    let mut explorer = Explorer::new(Input::new(LOADS));
    let mut settings = Settings::default();
    explorer.run(&settings);
    let key = explorer.row_at_line(12).unwrap();
    assert_eq!(explorer.index_of(Frame::default(), key), Some(6));
    settings.passes = Some(Vec::new());
    explorer.run(&settings);
    assert_eq!(explorer.index_of(Frame::default(), key), Some(4));
}

#[test]
fn a_broken_function_is_listed_and_hides_no_other() {
    let text = format!("---\nname: broken\nbody: |\n  bb.0:\n    S_NOP $what\n...\n{LOADS}");
    let report = Explorer::new(Input::new(text)).run(&Settings::default());
    assert_eq!(report.functions.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["broken", "loads"]);
    assert_eq!((report.function, report.counts.inserted), (Some(1), 2));
    let error = report.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).unwrap().location.unwrap();
    assert_eq!((error.line, error.column), (5, 11));
}

#[test]
fn a_brief_run_leaves_out_only_what_all_functions_share() {
    let broken = "---\nname: broken\nbody: |\n  bb.0:\n    S_NOP $what\n...\n";
    let text = format!("{LOADS}{broken}{}", LOADS[LOADS.find("---").unwrap()..].replace("loads", "again"));
    let mut explorer = Explorer::new(Input::new(text.as_str()));
    let mut settings = Settings::default();
    for name in ["again", "broken", "loads"] {
        settings.function = Some(name.to_owned());
        let (brief, mut full) =
            (explorer.run_briefly(&settings), Explorer::new(Input::new(text.as_str())).run(&settings));
        assert_eq!(full.functions[full.function.unwrap() as usize].name, name);
        assert_eq!(full.diagnostics.pop().unwrap().location.unwrap().line, 19);
        full.functions.clear();
        assert_eq!(brief, full);
    }
}

#[test]
fn functions_that_share_a_name_can_each_be_picked() {
    let mut settings = Settings::default();
    settings.function = Some("loads (2)".to_owned());
    let report = Explorer::new(Input::new(LOADS.repeat(2))).run(&settings);
    assert_eq!(report.functions.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(), ["loads", "loads (2)"]);
    assert_eq!(report.function, Some(1));
}

#[test]
fn a_fold_shares_its_key_with_no_row_of_llvm_ir() {
    let mut explorer = Explorer::new(Input::new(include_str!("../../../static/examples/byte-atomic.ll")));
    let mut settings = Settings::default();
    settings.only = Some("structurizecfg".to_owned());
    explorer.run(&settings);
    let folded = explorer.rows(Frame::new(None, Some(0)), 0, u32::MAX).rows;
    let folds: Vec<_> = folded.iter().filter(|row| row.kind == RowKind::Fold).collect();
    assert!(!folds.is_empty() && folds.iter().all(|fold| explorer.explain(Frame::default(), fold.key).is_none()));
}

#[test]
fn the_gpus_of_llvm_ir_are_compared_on_its_machine_code() {
    let mut explorer = Explorer::new(Input::new(include_str!("../../../static/examples/tagged-fence.ll")));
    let gpu = explorer.run(&Settings::default()).gpu.unwrap().name;
    assert_eq!(explorer.compare_gpus(&gpu).unwrap().differences, 0);
}

#[test]
fn two_texts_are_compared_row_by_row() {
    let mut lines: Vec<_> = LOADS.lines().collect();
    lines.swap(8, 9);
    lines[11] = "    $vgpr5 = V_MOV_B32_e32 7, implicit $exec";
    lines.insert(12, "    S_NOP 0");
    let mut input = Input::new(LOADS);
    input.other = Some(lines.join("\n"));
    let mut explorer = Explorer::new(input);
    let report = explorer.run(&Settings::default());
    assert_eq!((report.form, report.counts.to_string().as_str()), (Form::Comparison, "+1 ↕1 ~1"));
    let nop = all_rows(&explorer).into_iter().find(|row| row.change == Change::Inserted).unwrap();
    assert_eq!((nop.line, nop.other_line), (None, Some(13)));
}

/// Runs every pass on a random function.
fn explore_random(seed: u64) -> (Explorer, u32) {
    let options = if seed.is_multiple_of(2) { Options::allocated() } else { Options::unallocated() };
    let module = Module::random(seed, 1, &options);
    let mut settings = Settings::default();
    settings.flags = Some(module.gpu.flags().into());
    settings.preview_virtual = true;
    let mut explorer = Explorer::new(Input::new(module.to_string()));
    let report = explorer.run(&settings);
    assert!(
        !report.diagnostics.iter().any(|diagnostic| diagnostic.is_error()),
        "seed {seed}: {:?}",
        report.diagnostics
    );
    (explorer, report.steps)
}

#[test]
fn the_last_frame_is_what_mirx_run_prints() {
    for seed in 0..40 {
        let (explorer, _) = explore_random(seed);
        let rows = all_rows(&explorer).into_iter().filter(|row| row.change != Change::Removed);
        let output = explorer.output();
        let body =
            output.split_once("\nbody:").unwrap().1.lines().skip(1).map(|line| line.trim().trim_end_matches(" {"));
        let printed: Vec<_> = body.filter(|line| !["", "}", "..."].contains(line)).collect();
        assert_eq!(rows.map(|row| text_of(&row)).collect::<Vec<_>>(), printed, "seed {seed}");
    }
}

#[test]
fn every_row_and_step_is_found_again_by_its_place() {
    for seed in 0..12 {
        let (explorer, steps) = explore_random(seed);
        for row in all_rows(&explorer).iter().filter(|row| row.kind != RowKind::Fold) {
            let why = explorer.explain(Frame::default(), row.key).unwrap();
            assert_eq!(explorer.find_row(&why.place), Some(row.key), "seed {seed}");
            assert!(why.arrows.iter().all(|arrow| !arrow.from.label.is_empty() && !arrow.to.label.is_empty()));
        }
        for number in 1..=steps {
            let step = explorer.step(number, None).unwrap();
            assert_eq!(explorer.find_step(&step.place), Some(number), "seed {seed}");
            assert!(step.row.index.is_some() && !step.caption.is_empty(), "seed {seed}: {step:?}");
        }
        assert_eq!(explorer.find_step(&Place::default()), Some(0));
    }
}
