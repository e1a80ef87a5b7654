//! What is skipped or not understood is part of the result.

use mirx_core::explore::Severity;

use super::audit;

#[test]
fn each_place_that_is_skipped_is_a_finding() {
    let text = "k:\n  ds_read_b32 v1, v0\n  what now?\n  s_waitcnt lgkmcnt(0)\n  what now?\n  s_endpgm\n";
    let audit = audit("-mcpu=gfx942", text);
    let found: Vec<_> = audit.findings.iter().map(|it| (it.line, it.function.as_str(), it.rule.as_str())).collect();
    // No note calls the wait needless: the line after it may be what reads v1.
    assert_eq!(found, [(3, "k", "skipped-text"), (5, "k", "skipped-text")]);
    assert!(!audit.complete);
}

#[test]
fn a_function_that_cannot_be_audited_is_a_finding() {
    let audit = audit("-mcpu=gfx942", "name: early\nbody: |\n  bb.0:\n    %0:vgpr_32 = IMPLICIT_DEF\n");
    let [finding] = &audit.findings[..] else { panic!("{audit:?}") };
    assert_eq!((finding.severity, finding.line, audit.complete), (Severity::Warning, 1, false));
    assert!(finding.message.contains("virtual registers"), "{}", finding.message);
}
