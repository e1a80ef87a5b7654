//! Finds where a log is cut off or shortened. Lines that are missing there must not look like the work of a pass.

use rustc_hash::FxHashSet;

use super::history::{Body, HEADER, History, OMITTED, banner};
use super::line::{LineKind, without_comment};
use crate::ir::Diagnostic;
use crate::syntax::MAX_DIAGNOSTICS;
use crate::syntax::paste::{Line, is_elision};
use crate::target::{Opcode, Prop};

/// The last line of a dump: `# End machine code`, or the `}` of LLVM IR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Present,
    Missing,
    /// It names another function, so the lines between the two are gone.
    OfAnother,
}

pub fn elisions<'s>(lines: &'s [Line]) -> impl Iterator<Item = Diagnostic> + 's {
    let message = "lines of this dump are left out here, so it is not checked in full; paste all of it";
    let places = lines.iter().filter(|line| is_elision(line.code()));
    places.take(MAX_DIAGNOSTICS).map(move |line| Diagnostic::gap(line.whole(), message))
}

fn last_filled<'s, 'a>(lines: &'s [Line<'a>]) -> Option<&'s Line<'a>> {
    lines.iter().rfind(|line| !line.text.is_empty())
}

/// The gap for a dump that lacks its last line.
pub fn in_a_dump(lines: &[Line]) -> Option<Diagnostic> {
    let message = format!(
        "the dump that starts at line {} is cut off here, before its last line; paste all of it. \
         Until then, whole dumps of its function take its place",
        lines.first()?.number
    );
    Some(Diagnostic::gap(last_filled(lines)?.whole(), message))
}

/// The gap for a log that ends in or after a banner, or in the first words of a dump.
pub fn before_a_dump(lines: &[Line]) -> Option<Diagnostic> {
    const STARTS: [&str; 4] = [HEADER, "# *** IR Dump ", "; *** IR Dump ", "*** IR Dump "];
    const WITHOUT_DUMP: [&str; 4] = [OMITTED, " filtered out", " ignored", " invalidated"];
    let last = last_filled(lines)?;
    let code = last.code();
    let announces =
        banner(code).is_some() || STARTS.iter().any(|start| start.starts_with(code) || code.starts_with(start));
    let is_cut = announces && !WITHOUT_DUMP.iter().any(|words| code.contains(words));
    is_cut.then(|| Diagnostic::gap(last.whole(), "the log is cut off here, at the start of a dump"))
}

/// Without its last line, a dump still has all of its code if it leads nowhere: it ends the program or returns, and
/// has each block that it names.
pub fn has_all_its_code(body: &Body, ending: Ending) -> bool {
    if ending != Ending::Missing || !body.is_machine_code {
        return ending == Ending::Present;
    }
    fn number(text: &str) -> &str {
        text.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default()
    }
    let labels = body.statements().filter(|statement| statement.kind == LineKind::Label);
    let blocks: FxHashSet<_> = labels.filter_map(|label| Some(number(label.line.text.split_once("bb.")?.1))).collect();
    let has_each_block = body.text.split("%bb.").skip(1).all(|rest| blocks.contains(number(rest)));
    let Some(last) = body.statements().filter(|it| it.kind != LineKind::Preamble).last() else { return false };
    let has_line_break = body.raw_lines().last().is_some_and(|line| line.number > last.line.number);
    let last = without_comment(last.line.text);
    let stops = last.split(' ').next().and_then(Opcode::named).is_some_and(|it| it.props().contains(Prop::BARRIER));
    has_each_block && stops && (has_line_break || last == "S_ENDPGM 0")
}

/// Leaves out the dumps that lack lines. If the function has no whole dump, its longest stands alone.
pub fn drop_partial_dumps(history: &mut History) {
    if history.bodies().any(|body| !body.is_partial) {
        history.dumps.retain(|dump| dump.body.as_ref().is_none_or(|body| !body.is_partial));
    } else {
        let dumps = std::mem::take(&mut history.dumps).into_iter();
        history.dumps.extend(dumps.max_by_key(|dump| dump.body.as_ref().map(|it| (it.is_machine_code, it.text.len()))));
    }
}
