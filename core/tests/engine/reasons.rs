//! That every edit has a reason, what the exec-mask pass and the legalizer say, and what becomes of debug values.

use mirx_core::explore::{Change, Explorer, Frame, Input, Part, Report, Section, Settings, passes};
use mirx_random::{Module, Options};

use crate::explorer::{all_rows, plain, text_of};

const EXEC_MASK: &str = "si-optimize-exec-masking-pre-ra";
const LEGALIZER: &str = "si-memory-legalizer";

fn settings(flags: &[impl ToString], pass: &str) -> Settings {
    let mut settings = Settings::default();
    settings.flags = Some(flags.iter().map(ToString::to_string).collect());
    settings.passes = Some(vec![pass.to_owned()]);
    settings
}

fn explore(text: &str, function: &str, pass: &str) -> (Explorer, Report) {
    explore_on("gfx942", text, function, pass)
}

pub fn explore_on(gpu: &str, text: &str, function: &str, pass: &str) -> (Explorer, Report) {
    let mut settings = settings(&["-mtriple=amdgcn-amd-amdhsa", &format!("-mcpu={gpu}")], pass);
    settings.function = Some(function.to_owned());
    let mut explorer = Explorer::new(Input::new(text));
    let report = explorer.run(&settings);
    assert_eq!(report.functions[report.function.unwrap() as usize].name, function);
    (explorer, report)
}

fn words(section: &Section) -> String {
    let part = |part: &Part| match part {
        Part::Paragraph(text) | Part::Callout(_, text) => plain(text),
        Part::List { items, .. } | Part::Story { events: items, .. } => items.iter().map(|item| plain(item)).collect(),
        _ => String::new(),
    };
    std::iter::once(plain(&section.headline)).chain(section.parts.iter().map(part)).collect::<Vec<_>>().join("\n")
}

/// Asserts what is said of the last row whose text has `row` in it.
#[track_caller]
pub fn assert_says(explorer: &Explorer, row: &str, expected: &str) {
    let rows = all_rows(explorer);
    let key = rows.iter().rfind(|candidate| text_of(candidate).contains(row)).expect("such a row").key;
    let said: String = explorer.explain(Frame::default(), key).unwrap().sections.iter().map(words).collect();
    assert!(said.contains(expected), "`{expected}` is not in:\n{said}");
}

#[test]
fn each_obstacle_is_named() {
    let end = include_str!("../files/exec_mask/program_end.mir");
    let negation = include_str!("../files/exec_mask/negation.mir");
    let copy = include_str!("../files/exec_mask/copy.mir");
    for (text, function, row, expected) in [
        (end, "unknown_load", "V_NOT", "a load with no memory operand"),
        (end, "volatile_load", "S_ENDPGM", "is a volatile load"),
        (end, "atomic_load", "DS_READ", "stops here: it is an atomic load"),
        (end, "predecessors", "S_CBRANCH", "can also lead elsewhere"),
        (end, "predecessors", "DS_WRITE", "may write memory"),
        (negation, "condition_overwritten", "S_AND", "changes %0 between"),
        (negation, "compare_read_later", "V_CMP", "still reads %2"),
        (negation, "select_merges", "S_AND", "meet at a join"),
        (include_str!("../files/exec_mask/else.mir"), "exec_written", "S_AND", "writes $exec after"),
        (copy, "wrong_class", "COPY", "cannot be $exec"),
        (copy, "too_early", "COPY", "Without those 9, it would try this copy"),
    ] {
        assert_says(&explore(text, function, EXEC_MASK).0, row, expected);
    }
}

#[test]
fn a_step_names_its_access_and_what_narrowed_it() {
    let (explorer, _) = explore(include_str!("../files/legalizer/workgroup.mir"), "lds", LEGALIZER);
    assert_says(&explorer, "S_WAITCNT_soft", "an acquire load at workgroup scope");
    assert_says(&explorer, "FLAT_LOAD", "It asks for system scope, but LDS is not shared that widely");
    let (explorer, _) = explore(include_str!("../files/legalizer/tags.mir"), "tags", LEGALIZER);
    assert_says(&explorer, "ATOMIC_FENCE", "tag limits it to LDS");
}

/// Random code that gives a pass work.
pub fn modules_for(pass: &str) -> impl Iterator<Item = Module> {
    let gpus: &[&str] = match pass {
        "amdgpu-lower-vgpr-encoding" => &["gfx1250"],
        "amdgpu-wait-sgpr-hazards" => &["gfx1200"],
        _ => &["gfx942", "gfx1030", "gfx1100", "gfx1250"],
    };
    (0..).zip(gpus).map(move |(seed, gpu)| {
        let on_gpu = |options| Options { gpus: vec![gpu.to_string()], ..options };
        match pass {
            "machine-scheduler" => Module::random(seed, 3, &on_gpu(Options::steered())),
            EXEC_MASK => Module::with_masks(seed, 25, &on_gpu(Options::allocated())),
            "si-optimize-exec-masking"
            | "si-mode-register"
            | "si-insert-hard-clauses"
            | "si-late-branch-lowering"
            | "si-pre-emit-peephole" => Module::for_late_passes(seed, 25, &on_gpu(Options::opcodes())),
            LEGALIZER => Module::random(seed, 20, &on_gpu(Options::allocated())),
            _ => Module::random(seed, 32 / gpus.len(), &on_gpu(Options::opcodes())),
        }
    })
}

/// A row that its pass says nothing of gets a headline that only names the change.
#[test]
fn every_edit_of_every_pass_has_a_reason() {
    for pass in passes().iter().map(|pass| pass.name) {
        let mut edits = 0;
        for module in modules_for(pass) {
            let mut explorer = Explorer::new(Input::new(module.to_string()));
            let mut settings = settings(&module.gpu.flags(), pass);
            for function in &module.functions {
                settings.function = Some(function.name.clone());
                explorer.run(&settings);
                for row in all_rows(&explorer).iter().filter(|row| row.change != Change::Same) {
                    let explanation = explorer.explain(Frame::default(), row.key).unwrap();
                    let said = explanation.sections[0].headline.last().unwrap().to_string();
                    assert_ne!(said, format!(" is {}.", row.change.name()), "{pass}: {}\n{function}", text_of(row));
                    edits += 1;
                }
            }
        }
        assert!(edits >= 20, "{pass} made only {edits} edits");
    }
}

const DEBUG: &str = r#"--- |
  define void @fold() { ret void }
  !1 = !DIFile(filename: "src/kernel.cl", directory: "")
  !2 = !DILocalVariable(name: "flag", file: !1, line: 12)
...
---
name: fold
body: |
  bb.0:
    %0:sreg_64_xexec = COPY $sgpr4_sgpr5
    %1:vgpr_32 = V_CNDMASK_B32_e64 0, 0, 0, 1, %0, implicit $exec
    DBG_VALUE %1, $noreg, !2, !DIExpression()
    %2:sreg_64_xexec = V_CMP_NE_U32_e64 1, %1, implicit $exec
    $vcc = S_AND_B64 $exec, %2, implicit-def dead $scc
    S_CBRANCH_VCCNZ %bb.1, implicit $vcc
  bb.1:
    SI_RETURN
...
"#;

#[test]
fn a_debug_value_is_followed_and_its_loss_reported() {
    let (explorer, report) = explore(DEBUG, "fold", EXEC_MASK);
    let [warning] = report.diagnostics.as_slice() else { panic!("{:?}", report.diagnostics) };
    assert_eq!(warning.location.unwrap().line, 12);
    assert!(warning.message.contains("of `flag` naming `%1`, which has no definition left"), "{}", warning.message);
    assert_says(&explorer, "DBG_VALUE", "flag, declared at kernel.cl:12");
    assert_says(&explorer, "DBG_VALUE", "Before, it follows V_CNDMASK_B32_e64");
    assert_says(&explorer, "DBG_VALUE", "Now it follows COPY");
    assert_eq!(explorer.check_debug(Frame::default()).unwrap().differs_from, None);
}

#[test]
fn the_check_finds_code_that_depends_on_debug_instructions() {
    let (explorer, _) = explore(include_str!("../files/exec_mask/else.mir"), "debug_value_first", EXEC_MASK);
    let check = explorer.check_debug(Frame::default()).unwrap();
    assert_eq!(check.differs_from.as_deref(), Some(EXEC_MASK));
    let said = words(&check.section);
    assert!(said.contains("= S_AND_B64 $exec, %1") && said.contains("Only without: %2"), "{said}");
}
