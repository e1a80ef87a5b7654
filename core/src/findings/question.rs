//! Asks for the GPU, but only if the answer depends on it.

use super::Checked;
use crate::audit::Kind;
use crate::ir::{Function, Severity};
use crate::pipeline::{self, Basis, Options, Run};
use crate::syntax::{Source, asm};
use crate::target::{Families, Gpu};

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
        let Some((source, function)) = as_read_for(gpu, source, function) else { return false };
        let run = pipeline::run_function(source, function, &Options { gpu: Some(gpu), ..options.clone() });
        run.is_ok_and(|run| Checked::new(&run, run.stages.len()).is_ok_and(|checked| verdict(&checked) != answer))
    })?;
    Some(format!("Which GPU is this for? The findings are for {guess}, and on {other} they would be different."))
}

/// The same counts are other bits on another GPU, and other conditionals hold, so assembly is read again.
fn as_read_for<'a>(gpu: Gpu, source: &'a Source, function: &'a Function) -> Option<(&'a Source, &'a Function)> {
    if function.assembly.is_none() {
        return Some((source, function));
    }
    let source = source.guesses.as_ref()?.read_for(gpu)?;
    let from_its_line = &source.functions[source.functions.partition_point(|other| other.line < function.line)..];
    Some((source, from_its_line.iter().find(|other| other.name == function.name)?))
}

/// The missing waits and the sure hazards, each with its line and the counts that fix it. What the counters are called
/// makes no difference.
fn verdict(checked: &Checked) -> Vec<(u32, Severity, Vec<u32>)> {
    let unsafe_places = checked.audit.findings.iter().filter_map(|found| {
        let counts = match &found.kind {
            Kind::MissingWait(missing) => missing.fix.iter().map(|(_, count)| count).collect(),
            Kind::Hazard(hazard) if hazard.doubt.is_none() => vec![hazard.missing()],
            _ => return None,
        };
        Some((checked.line_of(found), found.severity(), counts))
    });
    unsafe_places.collect()
}
