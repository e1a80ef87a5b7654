//! The command that mirx advises for IR that it does not compile must run, and give MIR that gets its waits.

use libtest_mimic::{Failed, Trial};
use mirx_core::explore::{Change, Explorer, Frame, Input, Settings};

use crate::llvm::Llc;

const TARGET: &str = "target triple = \"amdgcn-amd-amdhsa\"\nattributes #0 = { \"target-cpu\"=\"gfx942\" }\n";

/// llc compiles the dispatch pointer only under HSA's triple.
const KERNEL: &str = "
define amdgpu_kernel void @group_size(ptr addrspace(1) %out) #0 {
  %dispatch = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %field = getelementptr i8, ptr addrspace(4) %dispatch, i64 4
  %size = load i16, ptr addrspace(4) %field
  store i16 %size, ptr addrspace(1) %out
  ret void
}
";

pub fn trials() -> [Trial; 2] {
    [
        Trial::test("exports/advice-with-target", || gets_its_waits(&format!("{TARGET}{KERNEL}"), 1)),
        Trial::test("exports/advice-without-target", || gets_its_waits(&KERNEL.replace(" #0", ""), 2)),
    ]
}

/// Runs llc with the flags of the first `spans` pieces of code from `llc` on in the message.
fn gets_its_waits(module: &str, spans: usize) -> Result<(), Failed> {
    let report = Explorer::new(Input::new(module)).run(&Settings::default());
    let advice = report.diagnostics.iter().find_map(|it| it.message.split_once("`llc ")).ok_or("no advice")?.1;
    let words = advice.split('`').step_by(2).take(spans).flat_map(|code| code.split(' '));
    let flags = words.filter(|word| word.contains('=')).map(|flag| flag.replace("GPU", "gfx942"));
    let compiled = Llc::find_22_for_ir()?.run(&flags.collect::<Vec<_>>(), module)?;
    assert!(!compiled.failed, "{}", compiled.diagnostics);

    let mut explorer = Explorer::new(Input::new(compiled.text));
    let report = explorer.run(&Settings::default());
    assert_eq!(report.gpu.ok_or("no GPU")?.name, "gfx942");
    let rows = explorer.rows(Frame::default(), 0, u32::MAX).rows;
    assert!(rows.iter().any(|row| row.change == Change::Inserted && row.wait.as_deref() == Some("lgkmcnt(0)")));
    Ok(())
}
