//! Asks for the GPU, but only if the answer depends on it.

use super::Checked;
use crate::audit::Kind;
use crate::ir::{Function, Severity};
use crate::pipeline::{self, Basis, Options, Run};
use crate::syntax::{Source, asm};
use crate::target::Families;

/// `checked` is of what `options` make of `function`, on the GPU of `run`.
pub fn about_gpu(
    source: &Source,
    function: &Function,
    options: &Options,
    run: &Run,
    checked: &Checked,
) -> Option<String> {
    if run.target.basis != Basis::Default {
        return None;
    }
    let (guess, answer) = (run.target.subtarget.gpu(), verdict(checked));
    let families = function.assembly.map_or(Families::all(), |assembly| assembly.families);
    let other = asm::typical_gpus(families).filter(|&gpu| gpu != guess).find(|&gpu| {
        let run = pipeline::run_function(source, function, &Options { gpu: Some(gpu), ..options.clone() });
        run.is_ok_and(|run| Checked::new(&run, run.stages.len()).is_ok_and(|checked| verdict(&checked) != answer))
    })?;
    Some(format!("Which GPU is this for? The findings are for {guess}, and on {other} they would be different."))
}

/// The missing waits, each with its line and the counts that fix it. What the counters are called makes no difference.
fn verdict(checked: &Checked) -> Vec<(u32, Severity, Vec<u32>)> {
    let missing_waits = checked.audit.findings.iter().filter_map(|found| {
        let Kind::MissingWait(missing) = &found.kind else { return None };
        Some((checked.line_of(found), found.severity(), missing.fix.iter().map(|(_, count)| count).collect()))
    });
    missing_waits.collect()
}
