//! Hazards in MIR and its inline asm, and the audit as the judge of the passes that mend them.

use mirx_core::explore::{FileAudit, Finding, Part, Severity};
use mirx_random::{Family, Module, Options};

use super::{audit, command};

const MEND: &str = "-run-pass=post-RA-hazard-rec,amdgpu-wait-sgpr-hazards";

fn hazards(audit: &FileAudit) -> impl Iterator<Item = &Finding> {
    audit.findings.iter().filter(|finding| finding.is_hazard())
}

fn found(flags: &str, text: &str) -> Vec<(u32, Severity, String)> {
    hazards(&audit(flags, text)).map(|found| (found.line, found.severity, found.wait.clone().unwrap())).collect()
}

fn fixed(flags: &str, text: &str) -> String {
    hazards(&audit(flags, text)).next().unwrap().fix.as_ref().unwrap().apply(text).unwrap()
}

/// The body starts at line 7.
fn kernel(body: &[&str]) -> String {
    let body: String = body.iter().map(|line| format!("    {line}\n")).collect();
    format!(
        "---\nname: k\nmachineFunctionInfo:\n  isEntryFunction: true\nbody: |\n  bb.0:\n{body}    S_ENDPGM 0\n...\n"
    )
}

const WRITE: &str = "$vgpr1 = V_MOV_B32_e32 0, implicit $exec";
const DPP: &str = "$vgpr2 = V_MOV_B32_dpp $vgpr2, $vgpr1, 273, 15, 15, 0, implicit $exec";

fn says_unchecked(audit: &FileAudit) -> bool {
    audit.not_checked.iter().any(|sentence| sentence.starts_with("Hazards"))
}

#[test]
fn what_a_later_pass_mends_is_no_finding_but_is_named_as_unchecked() {
    let text = kernel(&[WRITE, DPP]);
    for passes in ["", "-run-pass=si-insert-waitcnts"] {
        let audit = audit(&format!("-mcpu=gfx900 {passes}"), &text);
        assert!(audit.findings.is_empty() && says_unchecked(&audit), "{audit:?}");
    }
    let mended = audit(&format!("-mcpu=gfx900 {MEND}"), &text);
    assert!(mended.findings.is_empty() && !says_unchecked(&mended), "{mended:?}");
    assert!(!says_unchecked(&audit("-mcpu=gfx900", "s_endpgm\n")));
}

#[test]
fn mir_with_a_nop_of_its_own_gets_a_warning() {
    let text = kernel(&[WRITE, "S_NOP 0", DPP]);
    assert_eq!(found("-mcpu=gfx900", &text), [(9, Severity::Warning, "s_nop 0".to_owned())]);
    assert_eq!(fixed("-mcpu=gfx900", &text), kernel(&[WRITE, "S_NOP 1", DPP]));
}

#[test]
fn a_dump_says_whether_hazards_are_mended() {
    let dump = |banner: &str| {
        let head = format!("# *** IR Dump {banner} ***:\n# Machine code for function k: NoVRegs\n\nbb.0:\n");
        format!("{head}  {WRITE}\n  S_NOP 0\n  {DPP}\n  S_ENDPGM 0\n\n# End machine code for function k.\n")
    };
    assert_eq!(found("-mcpu=gfx900", &dump("Before Post RA hazard recognizer (post-RA-hazard-rec)")), []);
    assert_eq!(found("-mcpu=gfx900", &dump("After SI insert wait instructions (si-insert-waitcnts)")), []);
    for late in ["After Post RA hazard recognizer (post-RA-hazard-rec)", "Before Branch relaxation (branch-relaxation)"]
    {
        assert_eq!(found("-mcpu=gfx900", &dump(late)), [(7, Severity::Error, "s_nop 0".to_owned())]);
    }
}

#[test]
fn hazards_of_inline_asm_are_found_before_and_after_the_passes() {
    let mfma = r#"INLINEASM &"v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[2:3], 0", 1, 12, implicit-def $vgpr4_vgpr5_vgpr6_vgpr7"#;
    let text = kernel(&[mfma, "$vgpr8 = V_MOV_B32_e32 $vgpr4, implicit $exec"]);
    // llc gives one wait state after inline asm, and the ISA asks for seven.
    for (passes, missing) in [("", "s_nop 6"), (MEND, "s_nop 5")] {
        let flags = format!("-mcpu=gfx942 {passes}");
        assert_eq!(found(&flags, &text), [(8, Severity::Error, missing.to_owned())]);
        assert_eq!(found(&flags, &fixed(&flags, &text)), []);
    }

    let inside =
        |between| kernel(&[&format!(r#"INLINEASM &"v_mov_b32 v1, 0\0A{between}v_mov_b32_dpp v2, v1 row_shr:1", 1"#)]);
    assert_eq!(fixed("-mcpu=gfx900", &inside("")), inside(r"s_nop 1\0A"));
}

#[test]
fn what_llc_sees_in_the_operands_of_inline_asm_is_left_to_it() {
    let text = kernel(&[r#"INLINEASM &"v_mov_b32 v1, 0", 1, 12, implicit-def $vgpr1"#, DPP]);
    assert!(command(&format!("-mcpu=gfx900 {MEND}")).run(&text).text.contains("S_NOP 1"));
    assert_eq!(found("-mcpu=gfx900", &text), []);
}

#[test]
fn llcs_flag_and_the_attribute_switch_expert_mode_on() {
    let assembly = "v_mov_b32 v1, 0\nds_store_b32 v0, v1\ns_endpgm\n";
    let error = |line| [(line, Severity::Error, "va_vdst(0)".to_owned())];
    assert_eq!(found("-mcpu=gfx1201", assembly), []);
    assert_eq!(found("-mcpu=gfx1201 -amdgpu-expert-scheduling-mode", assembly), error(2));

    let module =
        "--- |\n  define amdgpu_kernel void @k() \"amdgpu-expert-scheduling-mode\"=\"true\" { ret void }\n...\n";
    let store = "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0, implicit $exec";
    for flags in ["-mcpu=gfx1201", "-mcpu=gfx1201 -run-pass=si-insert-waitcnts"] {
        let text = |first| module.to_owned() + &kernel(&[first, store]);
        assert_eq!(found(flags, &text(WRITE)), []);
        assert_eq!(found(flags, &text(r#"INLINEASM &"v_mov_b32 v1, 0", 1, 12, implicit-def $vgpr1"#)), error(11));
    }
}

#[test]
fn many_warnings_with_one_cause_are_one_finding() {
    let text = "v_cmp_eq_u32 vcc, v0, v1\nv_cndmask_b32 v2, v3, v4, vcc\n".repeat(50) + "s_endpgm\n";
    let audit = audit("-mcpu=gfx942", &text);
    let [warning] = &audit.findings[..] else { panic!("{audit:?}") };
    assert!(warning.message.ends_with("(49 later places like this)"), "{}", warning.message);
}

#[test]
fn no_edit_moves_an_offset_from_the_program_counter() {
    let text = "v_mov_b32 v0, s0\ns_getpc_b64 s[0:1]\ns_add_co_u32 s0, s0, table@rel32@lo+4\ns_endpgm\n";
    let audit = audit("-mcpu=gfx1201", text);
    assert_eq!(hazards(&audit).map(|found| (found.line, found.fix.is_some())).collect::<Vec<_>>(), [(3, false)]);
}

/// Asserts that `passes` leave no hazard error in random functions, but for those that `is_llcs` excuses. That also
/// gets the flags and the text.
fn assert_mends(passes: &str, options: &Options, is_llcs: impl Fn(&Finding, &str) -> bool) {
    let (mut wrong, mut remedies) = (Vec::new(), 0);
    for seed in 0..1500 {
        let module = Module::random(seed, 1, options);
        let (text, flags) = (module.to_string(), format!("{} {passes}", module.gpu.flags().join(" ")));
        if seed < 100 {
            let count = |text: &str| text.matches("S_NOP").count() + text.matches("S_WAITCNT_DEPCTR").count();
            remedies += count(&command(&flags).run(&text).text).saturating_sub(count(&text));
        }
        let audit = audit(&flags, &text);
        let input = format!("{flags}\n{text}");
        let errors = hazards(&audit).filter(|found| found.severity == Severity::Error && !is_llcs(found, &input));
        wrong.extend(errors.map(|error| format!("seed {seed}, {flags}, line {}: {}", error.line, error.message)));
    }
    assert!(remedies > 50, "the functions have too few hazards to test anything");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_hazard_is_left_after_the_hazard_passes() {
    let mut options = Options::hazards();
    options.without.push(Family::InlineAsm);
    // llc's departures, as docs/hazards.md lists them.
    assert_mends(MEND, &options, |error, text| {
        let says = |words| error.message.contains(words);
        let crosses_blocks = error.section.parts.iter().any(|part| matches!(part, Part::Path { .. }));
        let distance = error.producer.as_ref().and_then(|producer| producer.line).map(|line| line.abs_diff(error.line));
        (crosses_blocks && (says(" between") || says("`$vcc")))
            || (says("clause") && distance > Some(5))
            || (says("vscnt") && text.contains("BUNDLE"))
            || (says("V_SWMMAC") && says("VALU instructions"))
    });
}

#[test]
fn no_hazard_of_expert_mode_is_left_after_the_wait_pass() {
    let gpus = vec!["gfx1201".to_owned(), "gfx1250".to_owned()];
    let options = Options { gpus, without: vec![Family::InlineAsm], ..Options::allocated() };
    let departures = ["_TO_LDS", "_FROM_LDS", "amdgpu-expand-waitcnt-profiling", "+precise-memory"];
    assert_mends("-amdgpu-expert-scheduling-mode -run-pass=si-insert-waitcnts", &options, |error, text| {
        let trusts_soft_wait = error.message.contains("vm_vsrc") && text.contains("CNT_soft");
        trusts_soft_wait || departures.iter().any(|word| text.contains(word))
    });
}
