//! Each kernel has a cause that the source can remove, and a macro that changes it as mirx advises.

use libtest_mimic::{Failed, Trial};
use mirx_core::explore::{Inline, Latencies, Loop};

use super::{compile, timed};

struct Case {
    file: &'static str,
    gpus: [&'static str; 2],
    flags: &'static [&'static str],
    /// A part of the advice, and the source line of the instruction that it names.
    advice: (&'static str, u32),
    /// The flag that follows it.
    change: &'static str,
}

const fn case(file: &'static str, advice: (&'static str, u32)) -> Case {
    Case { file, gpus: ["gfx90a", "gfx942"], flags: &[], advice, change: "-DADVICE" }
}

const NARROW_FENCE: &str = r#""workgroup", "local")"#;

const CASES: [Case; 8] = [
    Case { change: "-DUSE_SCALE", ..case("gemm.hip", (r#"asm volatile("" :: "s"("#, 22)) },
    Case { change: "-DKEEP_LOADS_FIRST", ..case("gemm.hip", ("__builtin_amdgcn_sched_barrier(0)", 29)) },
    case("invariant-load.hip", (r#"asm volatile("" :: "v"("#, 4)),
    case("flat-pointer.hip", ("__attribute__((address_space(1)))", 13)),
    // If an access has type information but no scope, llc 22 leaves the wait out.
    Case { flags: &["-fno-strict-aliasing"], ..case("lds-scope.hip", ("__shared__", 16)) },
    case("fenced-prefetch.hip", ("s_waitcnt vmcnt(N)", 25)),
    // The empty scope is the whole system.
    Case { flags: &[r#"-DSCOPE="""#], ..case("wide-fence.hip", (NARROW_FENCE, 16)) },
    Case {
        flags: &[r#"-DSCOPE="workgroup""#],
        gpus: ["gfx1100", "gfx1201"],
        ..case("wide-fence.hip", (NARROW_FENCE, 14))
    },
];

pub fn trials() -> impl Iterator<Item = Trial> {
    let trial = |case: &'static Case, gpu| {
        Trial::test(format!("loops/{}:{}/{gpu}", case.file, case.advice.1), move || helps(case, gpu))
    };
    CASES.iter().flat_map(move |case| case.gpus.iter().map(move |&gpu| trial(case, gpu)))
}

fn helps(case: &Case, gpu: &str) -> Result<(), Failed> {
    let costliest = |flags: &[&str]| -> Result<Loop, Failed> {
        let assembly = compile(case.file, gpu, &[case.flags, flags].concat())?;
        Ok(timed(&assembly, gpu, Latencies::default())?.remove(0).loops.remove(0))
    };
    let (before, after) = (costliest(&[])?, costliest(&[case.change])?);
    let (code, line) = case.advice;
    let says = |inline: &Inline| matches!(inline, Inline::Code(said) if said.contains(code));
    let advice =
        |each: &Loop| each.waits.iter().filter_map(|wait| wait.advice.clone()).find(|text| text.iter().any(says));
    let source_line =
        |inline: &Inline| if let Inline::Row(row) = inline { Some(row.source.as_ref()?.line) } else { None };
    assert_eq!(advice(&before).ok_or("no such advice")?.iter().find_map(source_line), Some(line));
    assert_eq!(advice(&after), None);

    println!("{} cycles, then {}", before.cycles, after.cycles);
    assert!(after.cycles < before.cycles, "{before:#?}\n{after:#?}");
    Ok(())
}
