//! `--llc`, with the real llc of LLVM 19 and 22. `MIRX_LLC_19` and `MIRX_LLC` name them, if not `llc-19` and `llc-22`.
//! A test that lacks one is left out, and says so; with `MIRX_NEED_LLC` set, it fails.

use std::io::Write;
use std::process::Command;

use mirx_core::explore::Permalink;

use crate::{mirx, scratch};

const STAGED: &str = include_str!("../../../core/tests/logs/staged.ll");

fn llc(release: u32, test: &str) -> Option<String> {
    let setting = if release == 22 { "MIRX_LLC".to_owned() } else { format!("MIRX_LLC_{release}") };
    let program = std::env::var(setting).unwrap_or(format!("llc-{release}"));
    let version = Command::new(&program).arg("--version").output();
    if version.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains(&format!("LLVM version {release}."))) {
        return Some(program);
    }
    assert!(std::env::var_os("MIRX_NEED_LLC").is_none(), "`{program}` is not LLVM {release}'s llc");
    // The harness would hide what `eprintln!` prints.
    let mut uncaptured = std::io::stderr();
    writeln!(uncaptured, "Left out, as `{program}` is not LLVM {release}'s llc: the test of {test}.").unwrap();
    None
}

#[test]
fn one_llc_gives_its_log_to_diff_and_share_and_its_assembly_to_audit() {
    let Some(llc) = llc(22, "--llc") else { return };
    let diff = mirx(&format!("diff --llc {llc} -mcpu gfx942 -O2 --only si-insert-waitcnts --brief"), STAGED);
    assert!(diff.out.starts_with("note: ") && diff.out.contains("staged  gfx942"), "{diff:?}");
    assert!(diff.out.contains("S_WAITCNT 3952   vmcnt(0)") && diff.code == 0, "{diff:?}");

    let link = mirx(&format!("share --llc={llc} -mcpu=gfx942 --function staged"), STAGED).out;
    assert!(Permalink::decode(&link).unwrap().input.text.contains("(si-memory-legalizer)"));

    let audit = mirx(&format!("audit --llc {llc} -mcpu=gfx942"), STAGED);
    assert!(audit.out.contains("There is no error in 1 function.") && audit.code == 0, "{audit:?}");
}

#[test]
fn loops_takes_the_assembly_too() {
    let Some(llc) = llc(22, "loops --llc") else { return };
    let spin = "define void @spin(ptr addrspace(1) %flag) {\nentry:\n  br label %again\nagain:\n  \
                %seen = load volatile i32, ptr addrspace(1) %flag\n  %done = icmp ne i32 %seen, 0\n  \
                br i1 %done, label %end, label %again\nend:\n  ret void\n}\n";
    let done = mirx(&format!("loops --llc {llc} -mcpu=gfx942 --format=json"), spin);
    assert!(done.out.contains("\"function\": \"spin\"") && done.code == 0, "{done:?}");
}

/// Without `-mcpu`, llc's assembly would name gfx700. Without a triple, llc would compile for the host.
#[test]
fn the_ir_need_not_have_a_triple_and_may_name_its_gpu() {
    let Some(llc) = llc(22, "the GPU that --llc takes") else { return };
    let attributed = STAGED.replace("%sums) {", "%sums) #0 {") + "attributes #0 = { \"target-cpu\"=\"gfx942\" }\n";
    for ir in [attributed.clone(), attributed.replace("target triple", "; target triple")] {
        let audit = mirx(&format!("audit --llc {llc}"), &ir);
        assert!(audit.out.contains("There is no error in 1 function.") && audit.code == 0, "{audit:?}");
    }
}

#[test]
fn a_failing_llc_has_its_own_message_passed_on() {
    let Some(llc) = llc(22, "a failing llc") else { return };
    std::fs::write(scratch("broken.ll"), STAGED.replace("sub i32", "subtract i32")).unwrap();
    for (words, message) in [
        ("broken.ll", "broken.ll:17:15: error: expected instruction opcode"),
        ("-no-such-flag", "Unknown command line argument '-no-such-flag'"),
    ] {
        let done = mirx(&format!("diff --llc {llc} -mcpu=gfx942 {words}"), STAGED);
        assert!(done.err.contains(message) && done.err.contains(&format!("{llc} failed on")), "{done:?}");
        assert_eq!((done.code, done.out.as_str()), (1, ""));
    }
    let done = mirx(&format!("diff --llc {llc} -mcpu=gfx942 --function other"), STAGED);
    assert!(done.code == 2 && done.err.contains("no function `other`"), "{done:?}");
}

#[test]
fn a_missing_llc_is_named() {
    for command in ["diff", "audit", "loops", "share"] {
        let done = mirx(&format!("{command} --llc ./no-such-llc"), STAGED);
        assert!(done.code == 1 && done.err.contains("cannot run ./no-such-llc: "), "{done:?}");
    }
    assert_eq!(mirx("audit --llc a --llc b", STAGED).code, 2);
    assert_eq!(mirx("diff --llc a --llc b --llc c", STAGED).code, 2);
}

/// LLVM 22's legalizer has a release wait for the loads into LDS, which tightens the kernel's own `vmcnt(1)`.
#[test]
fn the_waits_got_worse_between_two_compilers() {
    let Some((old, new)) = llc(19, "two compilers").zip(llc(22, "two compilers")) else { return };
    let both = format!("--llc {old} --llc {new} -mcpu=gfx942");
    let done = mirx(&format!("diff {both}"), STAGED);
    for words in [
        ": 1 wait is stricter.\nThe waits first differ after si-memory-legalizer.\n",
        " finds no error.",
        "stricter  vmcnt(1) → vmcnt(0)  before S_BARRIER",
    ] {
        assert!(done.out.contains(words), "{words}: {done:?}");
    }
    assert_eq!((done.out.matches("┃ In ").count(), done.code, done.err.as_str()), (2, 0, ""), "{}", done.out);
    assert!(mirx(&format!("diff {both} --only si-memory-legalizer"), STAGED).out.contains("S_WAITCNT_lds_direct"));
    assert!(mirx(&format!("diff --llc {new} --llc {new} -mcpu=gfx942"), STAGED).out.contains("the code is the same"));
    let link = Permalink::decode(&mirx(&format!("share {both}"), STAGED).out).unwrap();
    assert!(link.input.other.is_some() && link.settings.names.is_some());

    // The rest of the recipe.
    std::fs::write(scratch("staged.ll"), STAGED).unwrap();
    let stopped = ["-mcpu=gfx942", "-stop-before=si-memory-legalizer", "-o", "-"];
    let mir = Command::new(new).args(stopped).arg(scratch("staged.ll")).output().unwrap().stdout;
    let mir = String::from_utf8(mir).unwrap();
    let line = 1 + mir.lines().position(|line| line.trim() == "S_WAITCNT 3953").unwrap();
    let reduced = mirx(&format!("reduce -run-pass=si-memory-legalizer,si-insert-waitcnts --line {line}"), &mir);
    let test = mirx("lit", &reduced.out).out;
    assert!(test.contains("CHECK-NEXT:   S_WAITCNT 3952") && !test.contains("DS_READ"), "{reduced:?}");
}
