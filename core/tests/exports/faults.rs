//! Each input in the manual's page on llc's faults shows its fault under the real llc.

use libtest_mimic::Trial;

use super::passes_under;
use crate::llvm::Llc;

pub fn trials() -> impl Iterator<Item = Trial> {
    include_str!("../../../docs/llc-faults.md").split("\n## ").skip(1).zip(1..).map(|(section, number)| {
        let name = format!("faults/{number}");
        Trial::test(name.clone(), move || {
            let fence = section.split("```").nth(1).ok_or("the section has no input")?;
            let (language, test) = fence.split_once('\n').ok_or("the input is empty")?;
            let llc = if language == "llvm" { Llc::find_22_for_ir()? } else { Llc::find(false)? };
            passes_under(&llc, &name, test)
        })
    })
}
