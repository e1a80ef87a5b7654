//! `si-memory-legalizer`: turns the memory model's orderings into waits, cache operations and cache policy bits.
//!
//! Each instruction is handled alone, with no knowledge of what is in flight. That is why its waits are soft: the wait
//! pass drops those that turn out to have nothing to wait for.
//!
//! 1. [`mem_op`] reads what the instruction asks for: an ordering, a scope, address spaces, `volatile`, a hint. In
//!    LLVM's `SIMemoryLegalizer.cpp` that is `SIMemOpAccess`, which makes an `SIMemOpInfo`.
//! 2. [`expand`] puts together a release before it and an acquire after it, in the same way on every GPU. LLVM has
//!    `expandLoad`, `expandStore`, `expandAtomicFence` and `expandAtomicCmpxchgOrRmw`.
//! 3. [`cache_control`] says what each of those steps takes on this GPU, which depends on the caches that a scope
//!    spans. It stands for `SICacheControl` and all its subclasses.
//!
//! A fence is replaced by its steps. Bundles that touch memory are taken apart first, so that steps fit between.

mod cache_control;
mod expand;
mod mem_op;
mod scope;

pub use cache_control::{CacheControl, Family};
pub use expand::Purpose;
pub use mem_op::{AddrSpaces, Atomic, Kind, MemOpInfo};
pub use scope::Scope;

use super::Context;
use crate::ir::{Diagnostic, Editor, Inst, InstId, Position, RegFlags, Span};
use crate::target::{Prop, Role, op};
use expand::Expansion;
use mem_op::MemOpAccess;

#[derive(Clone, Debug)]
pub enum Reason {
    /// Inserted for the access that is its origin.
    Step(MemOpInfo, Purpose),
    /// A fence or an access that is removed, given new cache policy bits, or only noted. `steps` are the
    /// instructions that were inserted for it.
    Legalized { access: MemOpInfo, steps: Vec<(InstId, Purpose)> },
    /// On the `BUNDLE`, and on what it held.
    Unbundled { bundle: InstId },
}

pub fn run(editor: &mut Editor<Reason>, context: &Context) {
    let caches = CacheControl::new(context.subtarget);
    let mut reader = MemOpAccess::new(context);
    for block in editor.blocks() {
        let mut next = editor.first(block);
        while let Some(id) = next {
            let last = editor.bundle(id).last().unwrap_or(id);
            next = editor.next(last);
            if editor[id].opcode == op::BUNDLE && editor.bundle(id).any(|id| editor[id].has(Prop::MAY_LOAD_OR_STORE)) {
                next = editor.next(id);
                unbundle(editor, id);
            } else if editor[id].has(Prop::MAYBE_ATOMIC) {
                let line = Span::line(editor[id].line);
                let access = reader.read(&editor[id]);
                for warning in reader.warnings.drain(..) {
                    editor.report(Diagnostic::warning(line.clone(), warning));
                }
                match access {
                    Ok(Some(access)) => apply(editor, id, last, access, Expansion::new(&caches, &access, &editor[id])),
                    Ok(None) => {}
                    Err(message) => editor.report(Diagnostic::error(line, message)),
                }
            }
        }
    }
}

fn unbundle(editor: &mut Editor<Reason>, bundle: InstId) {
    let members: Vec<_> = editor.bundle(bundle).skip(1).collect();
    editor.remove(bundle, || Reason::Unbundled { bundle });
    let release = |inst: &mut Inst| {
        inst.in_bundle = false;
        inst.regs_mut().for_each(|operand| operand.flags.remove(RegFlags::INTERNAL));
    };
    for id in members {
        editor.rewrite(id, release, || Reason::Unbundled { bundle });
    }
}

/// `last` is `id`, or the end of a bundle that `id` leads.
fn apply(editor: &mut Editor<Reason>, id: InstId, last: InstId, access: MemOpInfo, expansion: Expansion) {
    let mut steps = Vec::new();
    let mut insert = |editor: &mut Editor<Reason>, at, (inst, purpose): (Inst, Purpose)| {
        let step = editor.insert(at, inst.derived_from(id, &editor[id]), || Reason::Step(access, purpose));
        steps.extend(editor.explains().then_some((step, purpose)));
        step
    };
    for step in expansion.before {
        insert(editor, Position::Before(id), step);
    }
    expansion.after.into_iter().fold(last, |previous, step| insert(editor, Position::After(previous), step));

    let is_plain = access.is_plain() && steps.is_empty();
    let reason = || Reason::Legalized { access, steps };
    let changed_policy = expansion.policy.filter(|&policy| editor[id].imm(Role::Cpol) != Some(policy));
    match changed_policy {
        _ if access.kind == Kind::Fence => editor.remove(id, reason),
        Some(policy) => editor.rewrite(id, |inst| inst.set_imm(Role::Cpol, policy), reason),
        None if is_plain => {}
        None => editor.note(id, reason),
    }
}
