//! What can be taken out of the input: a lit test, Markdown for a bug report, and one function by itself.

mod assembly;
mod excerpt;
mod lit_test;
mod markdown;

pub(super) use excerpt::Excerpt;
pub use lit_test::lit_test;
pub use markdown::markdown;

use crate::ir::{Function, Operand};
use crate::pipeline::{Basis, Options, Pass, Run};
use crate::records::Extract;
use crate::syntax::Form;
use crate::syntax::dump::Log;
use crate::target::Opcode;
use crate::versions::machine::Machine;
use crate::workspace::Workspace;
use assembly::AssemblyFile;

const NO_FUNCTION: &str = "This needs a function that mirx has run its own passes on: MIR, one dump, or assembly.";

/// The last run, and its function as it was read.
pub(super) fn shown(workspace: &Workspace) -> Result<(&Machine, &Function), String> {
    let machine = workspace.machine().filter(|machine| machine.selection.is_none()).ok_or(NO_FUNCTION)?;
    Ok((machine, machine.as_read()))
}

/// For writing the shown function with a RUN line for these passes.
pub(super) fn excerpt_of(workspace: &Workspace, machine: &Machine, passes: &[Pass]) -> Excerpt {
    let target = &machine.run.target;
    let flags = workspace.session.as_ref().map(|session| session.plan.flags(target, passes)).unwrap_or_default();
    let Options { preview_virtual, alias_info, .. } = machine.options;
    Excerpt {
        subtarget: target.subtarget.clone(),
        options: Options { preview_virtual, alias_info, ..Options::parse_leniently(&flags).0 },
        flags,
        is_retargeted: matches!(target.overruled, Some((_, Basis::Attribute))),
        assembly: (machine.source.form == Form::Assembly).then(|| {
            let is_overruled = matches!(target.overruled, Some((_, Basis::Directive)));
            AssemblyFile::new(workspace.texts.input.text(), &machine.source, !is_overruled)
        }),
    }
}

/// The input without its other functions, and with only what this one needs of the rest.
/// The error is a sentence.
pub fn function_only(workspace: &Workspace) -> Result<Extract, String> {
    if let (Some(log), None) = (&workspace.texts.input.source.log, &workspace.texts.other) {
        return dumps_of_function(workspace, log).map(Extract::of).ok_or_else(|| NO_FUNCTION.into());
    }
    let (machine, function) = shown(workspace)?;
    let excerpt = excerpt_of(workspace, machine, machine.options.passes());
    let expected = outline(&machine.run);
    let written = match &excerpt.assembly {
        Some(file) => {
            let text = excerpt.with_assembler_line(&file.function_only(function));
            excerpt.confirm(text, function, &|run| has_same_operands(&run.input, &machine.run.input))
        }
        None => excerpt.write(&machine.source, function, false, &|run| outline(run) == expected),
    };
    Ok(Extract::of(written.ok_or("This function gives another result once it is cut out of its file.")?.text))
}

/// A log is cut at its banners, or else at its functions' headers.
fn dumps_of_function(workspace: &Workspace, log: &Log) -> Option<String> {
    let name = workspace.function_name()?;
    let history = log.functions.iter().find(|history| history.name == name)?;
    let starts: Vec<u32> = history.bodies().map(|body| body.line()).collect();
    let text = workspace.texts.input.text();
    let marker = if text.contains("*** IR ") { "*** IR " } else { "# Machine code for function" };
    let lines: Vec<(u32, &str)> = (1..).zip(text.split_inclusive('\n')).collect();
    let is_own = |section: &&[(u32, &str)]| {
        let (first, banner) = section[0];
        let next_start = starts.get(starts.partition_point(|&start| start < first));
        next_start.is_some_and(|&start| start < first + section.len() as u32)
            || banner.contains(&format!(" on {name} "))
    };
    let sections = lines.chunk_by(|_, (_, next)| !next.contains(marker)).filter(is_own);
    Some(sections.flatten().map(|&(_, line)| line).collect())
}

/// Each instruction of the result: its input line, its opcode and its immediates.
fn outline(run: &Run) -> Vec<(u32, Opcode, Vec<i64>)> {
    let insts = run.result().all_insts().map(|id| &run.result()[id]).filter(|inst| !inst.is_debug());
    insts.map(|inst| (inst.line, inst.opcode, inst.operands.iter().filter_map(Operand::imm).collect())).collect()
}

/// Whether each symbol had the same value when the two were read.
fn has_same_operands(a: &Function, b: &Function) -> bool {
    a.all_insts().map(|id| &a[id].operands).eq(b.all_insts().map(|id| &b[id].operands))
}

/// Named after the shown function.
fn file_name(workspace: &Workspace, extension: &str) -> String {
    let name = workspace.function_name().unwrap_or("mirx");
    let stem: String = name.chars().take(64).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    format!("{}.{extension}", stem.trim_start_matches('-'))
}
