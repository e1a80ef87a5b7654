//! What the pass does besides waits, and what it leaves alone.

use super::Waits;
use crate::audit::hardware::Effects;
use crate::explain::{Doc, code, text};
use crate::ir::Action;
use crate::passes::waitcnt::{Reason, Release};
use crate::records::ArrowKind;

pub fn explain(doc: &mut Doc, it: &Waits, reason: &Reason) {
    match *reason {
        Reason::Unmanaged => {
            doc.headline(text![
                "Left alone: the pass does not manage this wait on ",
                it.context.subtarget.gpu().name(),
                "."
            ]);
            doc.say(text!["It neither changes the wait nor counts on it."]);
            if Effects::of(it.inst(), it.context.subtarget).ignores_operand {
                doc.say(text!["The hardware ignores its operand and waits for everything, which is safe but slow."]);
            }
        }
        Reason::Opaque => {
            doc.headline(text!["The pass does not read inline assembly."]);
            doc.say(text![
                "It waits for the operands, but knows of no load, store or wait in the text. If the text loads a register, \
                 it must also wait for it. The audit does look inside."
            ]);
        }
        Reason::Recomputed if it.entries().any(|entry| entry.action == Action::Remove) => {
            doc.headline(text!["No register needs this wait. If it is there to order memory, keep it."]);
        }
        Reason::Recomputed => doc
            .headline(text!["Kept as written: it waits for a store, or stands next to an access that orders memory."]),
        Reason::RefreshVccz { branch, culprit } => {
            let (vcc, vccz) = (code("$vcc"), code("vccz"));
            doc.headline(text![
                branch,
                " tests ",
                vccz,
                ", which may be out of step with ",
                vcc,
                ". This copy sets it anew."
            ]);
            doc.say(match culprit {
                Some(write) if !it.after[write].may_load() => {
                    text![write, " writes half of the register, and before gfx10 that does not update the bit."]
                }
                Some(load) => {
                    text!["On gfx6 and gfx7, a scalar load such as ", load, " can corrupt the bit when it returns."]
                }
                None => text![
                    "Nothing in this block writes the whole register first, and the pass does not look further back."
                ],
            });
            culprit.into_iter().for_each(|culprit| doc.arrow(culprit, branch, ArrowKind::Order, "vccz"));
        }
        Reason::PauseAfterGds(access) => {
            doc.headline(text![
                "The wave may not end right after the wait for ",
                access,
                ", so a pause comes between."
            ]);
        }
        Reason::FlushScalarCache { store } => {
            doc.headline(text!["The scalar cache is written back before the wave ends, because of ", store, "."]);
            doc.say(text!["Otherwise it could later overwrite the scratch memory of the next wave."]);
            doc.arrow(store, it.id, ArrowKind::Order, "");
        }
        Reason::ExpertMode { off_for: None } => {
            doc.headline(text!["Switches expert scheduling mode on, as the function asks."]);
            doc.say(text![
                "The hardware then stops checking VGPRs between the VALU and memory, and this pass adds those waits."
            ]);
        }
        Reason::ExpertMode { off_for: Some(transfer) } => {
            doc.headline(text![
                "Switches expert scheduling mode off for ",
                transfer,
                ": other functions do not expect it."
            ]);
        }
        Reason::ReleaseVgprs(release) => releases(doc, it, release),
        _ => {}
    }
}

fn releases(doc: &mut Doc, it: &Waits, release: Release) {
    match release {
        Release::Dynamic => doc.headline(text!["Gives back the wave's dynamic VGPRs, sooner than the hardware would."]),
        Release::Pause => doc.headline(text!["This GPU needs a pause before the message that releases the VGPRs."]),
        Release::Message { store, used } => {
            let store = store.map_or(text!["its stores"], |store| text![store]);
            doc.headline(text![
                "Releases the wave's VGPRs, so that another can start while this one waits for ",
                store,
                "."
            ]);
            let subtarget = it.context.subtarget;
            doc.say(match used {
                Some(used) => text![
                    "That pays because its ",
                    used,
                    " VGPRs limit the occupancy to ",
                    subtarget.waves_with_vgprs(used),
                    " of ",
                    subtarget.max_waves(),
                    " waves."
                ],
                None => text!["The function has calls, so its VGPRs are taken to limit the occupancy."],
            });
        }
    }
}
