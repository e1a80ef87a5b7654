//! The wait pass on assembly: what would LLVM have written in place of the user's waits?
//!
//! The user's waits are taken out, the pass runs, and a new wait that stands where an old one stood takes that one's
//! identity. So the diff shows waits that stay, change, come and go. Assembly does not say which waits belong to a
//! fence, so those that may are left in ([`ordering`]). A function that was not wholly understood is left alone.

mod ordering;

use rustc_hash::FxHashMap;

pub use self::ordering::waits_that_may_order_memory;
use super::Reason;
use crate::analysis::Cfg;
use crate::ir::{Action, BlockId, Diagnostic, Editor, Function, Inst, InstId, Log, Position, Span};
use crate::passes::Context;
use crate::target::{Opcode, Subtarget, Wait, WaitLayout, op};

/// A place for waits: before this instruction of the input, or at the end of the block.
type InsertPoint = (BlockId, Option<InstId>);

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let explain = editor.explains();
    editor.delegate(|function| recompute(function, context, explain));
}

fn recompute(function: &mut Function, context: &Context, explain: bool) -> (Log<Reason>, Vec<Diagnostic>) {
    let (subtarget, written) = (context.subtarget, function.id_count());
    if !function.is_understood() {
        let message = format!("some of `{}` was not understood, so its waits are left as written", function.name);
        return (Log::new(), vec![Diagnostic::note(Span::line(function.line), message)]);
    }
    let ordering = waits_that_may_order_memory(function, subtarget);
    let mut editor = Editor::new(function, explain);
    let mut taken_out: FxHashMap<(InsertPoint, Opcode), InstId> = FxHashMap::default();
    let mut asked = Vec::new();
    for &block in Cfg::new(&editor).reverse_post_order() {
        for (id, point) in insert_points(&editor, block, written, subtarget) {
            if ordering.contains(&id) {
                editor.note(id, || Reason::Recomputed);
            } else {
                taken_out.insert((point, editor[id].opcode), id);
                asked.extend(editor[id].encoded_wait(subtarget).map(|wait| (id, wait)));
                editor.remove(id, || Reason::Recomputed);
            }
        }
    }
    super::run(&mut editor, context);
    let (log, mut diagnostics) = editor.finish();

    // What became of each instruction that the pass inserted and that is no longer there.
    let mut replacements: FxHashMap<InstId, Option<(InstId, Action)>> = FxHashMap::default();
    let mut editor = Editor::new(function, false);
    for block in editor.blocks() {
        let points = insert_points(&editor, block, written, subtarget);
        for (new, point) in points.into_iter().filter(|(id, _)| id.index() >= written) {
            let (opcode, operands) = (editor[new].opcode, editor[new].operands.clone());
            if WaitLayout::of(opcode, subtarget).is_none() {
                // The pass also adds messages and workarounds, which finished code has already.
                replacements.insert(new, None);
                editor.remove(new, || ());
            } else if let Some(old) = taken_out.remove(&(point, opcode)) {
                let is_same = editor[old].encoded_wait(subtarget) == editor[new].encoded_wait(subtarget);
                replacements.insert(new, Some((old, if is_same { Action::Note } else { Action::Rewrite })));
                if !is_same {
                    editor.rewrite(old, |inst| inst.operands = operands, || ());
                }
                editor.move_to(old, place_of(&editor, old, block, written), || ());
                editor.remove(new, || ());
            } else if let Some(prefix) = prefixes_before(&editor, new).last() {
                editor.move_to(new, Position::Before(prefix), || ());
            }
        }
    }

    diagnostics.extend(warn_of_weakened(function, &asked, subtarget));
    let renamed = log.into_iter().filter_map(|mut entry| {
        let is_back = entry.action == Action::Remove && function.block_of(entry.inst).is_some();
        if let Some(&replacement) = replacements.get(&entry.inst) {
            (entry.inst, entry.action) = replacement?;
        }
        (!is_back).then_some(entry)
    });
    (renamed.collect(), diagnostics)
}

/// A block's waits and inserted instructions, in order, each with the point that it stands in.
fn insert_points(
    function: &Function,
    block: BlockId,
    written: usize,
    subtarget: &Subtarget,
) -> Vec<(InstId, InsertPoint)> {
    let mut next = None;
    let mut found = Vec::new();
    for id in function.insts_rev(block) {
        if id.index() >= written || function[id].encoded_wait(subtarget).is_some() {
            found.push((id, (block, next)));
        } else if !is_prefix(&function[id]) {
            next = Some(id);
        }
    }
    found.reverse();
    found
}

/// Later passes put these between a wait and the instruction that it is for.
pub fn is_prefix(inst: &Inst) -> bool {
    matches!(inst.opcode, op::S_CLAUSE | op::S_DELAY_ALU | op::S_NOP | op::S_WAITCNT_DEPCTR | op::S_SET_VGPR_MSB)
}

fn prefixes_before(function: &Function, id: InstId) -> impl Iterator<Item = InstId> {
    function.insts_before(id).take_while(|&id| is_prefix(&function[id]))
}

/// Where a wait that was taken out stood. The input's ids rise in the order of the text.
fn place_of(function: &Function, wait: InstId, block: BlockId, written: usize) -> Position {
    let next = (wait.0..written as u32).map(InstId).find(|&id| function.block_of(id).is_some());
    next.filter(|&next| function.block_of(next) == Some(block)).map_or(Position::End(block), Position::Before)
}

/// Warns, at the first, of the user's waits that are now weaker or gone.
fn warn_of_weakened(function: &Function, asked: &[(InstId, Wait)], subtarget: &Subtarget) -> Option<Diagnostic> {
    let is_weaker = |&&(id, asked): &&(InstId, Wait)| {
        let now = function.block_of(id).and_then(|_| function[id].encoded_wait(subtarget)).unwrap_or_default();
        now.combine(asked) != now
    };
    let line = asked.iter().filter(is_weaker).map(|&(id, _)| function[id].line).min()?;
    let message = "this is the first wait that is now weaker, moved or gone; the new waits serve registers only, so keep \
                   any of yours that orders memory";
    Some(Diagnostic::warning(Span::line(line), message))
}
