//! The sentences on races in LDS.

use super::rules::Caveat;
use super::{Writer, draw_path, like_this};
use crate::audit::hardware::Doubt;
use crate::audit::lds::{Conflict, Direction, Race, RaceKind};
use crate::explain::{Doc, code, text};
use crate::records::{ArrowKind, Text};

/// How many operations in flight are listed, and get an arrow.
const LISTED: usize = 16;

impl Writer<'_> {
    /// Returns the rule's anchor, and the wait that is the remedy.
    pub fn lds_race(&self, doc: &mut Doc, race: &Race) -> (&'static str, Option<String>) {
        let conflict = race.youngest();
        let wait = (!race.fix.is_empty()).then(|| race.fix.spelling(self.subtarget));
        let remedy = match (&wait, conflict.address) {
            _ if conflict.kind == RaceKind::NoBarrier => {
                text!["if the workgroup has ", race.work_items, " work-items, it needs a barrier"]
            }
            (Some(wait), Some(_)) => text!["it needs ", code(wait)],
            (Some(wait), None) => text!["if the addresses overlap, it needs ", code(wait)],
            (None, _) => text!["the addresses are not known, and it is safe if they are apart"],
        };
        doc.headline(text![self.problem(race), "; ", remedy, like_this(race.repeats), "."]);
        if !doc.brief {
            self.lds_reasons(doc, race);
        }
        let rule = match conflict.kind {
            RaceKind::NoBarrier => "missing-barriers",
            RaceKind::Barrier if !conflict.is_transfer() || conflict.address.is_some() => "barriers",
            _ => "loads-into-lds",
        };
        (rule, wait)
    }

    fn problem(&self, race: &Race) -> Text {
        let conflict = race.youngest();
        let first = self.mention(Some(conflict.first));
        let place =
            conflict.address.map_or_else(|| text!["LDS"], |address| text!["LDS at ", code(format!("{address:#x}"))]);
        let others = (race.conflicts.len() > 1).then(|| format!(" and {} more", race.conflicts.len() - 1));
        match conflict.kind {
            RaceKind::Barrier => {
                let later = conflict.second.map_or_else(
                    || text!["in code that is not here"],
                    |second| text!["with ", self.mention(Some(second))],
                );
                let verb = if conflict.address.is_some() { " touches " } else { " may touch " };
                text![
                    "This barrier leaves ",
                    first,
                    others,
                    " in flight, and another wave then",
                    verb,
                    place,
                    " ",
                    later
                ]
            }
            RaceKind::OwnWave => {
                let doing = if conflict.direction == Direction::Write { "loading into it" } else { "storing from it" };
                text!["This touches ", place, " while ", first, others, " may still be ", doing]
            }
            RaceKind::NoBarrier => {
                let verb = if conflict.direction == Direction::Read { " reads" } else { " writes" };
                text![
                    "This touches ",
                    place,
                    ", which another wave",
                    verb,
                    " with ",
                    first,
                    ", and no barrier lies between"
                ]
            }
        }
    }

    fn lds_reasons(&self, doc: &mut Doc, race: &Race) {
        let (conflict, audit) = (race.youngest(), self.checked.audit);
        doc.say(text![match conflict.kind {
            RaceKind::Barrier => "A barrier waits for the other waves, and for no counter. Each wave must wait for its own accesses before it signals.",
            RaceKind::OwnWave => "A transfer between memory and LDS keeps no order with LDS instructions, and is not counted with them.",
            RaceKind::NoBarrier => "Waves run at their own pace, so either access may come first. This is safe if the workgroup is one wave, or if the waves take turns through memory.",
        }]);
        if conflict.address.is_none() {
            doc.say(text![Caveat::of(Doubt::LdsAddress).reason]);
        }
        let listed = || race.conflicts.iter().take(LISTED);
        if conflict.kind != RaceKind::NoBarrier {
            let entry = |conflict: &Conflict| {
                let wait = conflict.wait(self.subtarget).spelling(self.subtarget);
                text![self.mention(Some(conflict.first)), " is complete at ", code(wait)]
            };
            doc.list("In flight here", listed().map(entry));
        }
        let at = audit.program[self.at].inst;
        listed().for_each(|conflict| doc.arrow(audit.program[conflict.first].inst, at, ArrowKind::Wait, "LDS"));
        if let Some(second) = conflict.second.filter(|&second| second != self.at) {
            doc.arrow(at, audit.program[second].inst, ArrowKind::Wait, "other wave");
        }
        draw_path(doc, audit.blocks(Some(conflict.first), conflict.trail));
    }
}
