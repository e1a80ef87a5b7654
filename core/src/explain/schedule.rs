//! Sentences about `machine-scheduler`.

use std::cell::RefCell;

use super::pressure::Pressure;
use super::{Doc, Subject, and_more, code, counted, liveness, picks, steering, text};
use crate::passes::scheduler::{
    Attempt, Boundary, Comparison, Constraints, Dependence, ExcessPressure, Goal, Heuristic, Link, Links, Pick,
    Placement, Reason, RegKind, RegionOutcome, Revert, Side, Stage, Steering, boundary,
};
use crate::records::{ArrowKind, Change, Text};

pub fn explain(doc: &mut Doc, it: &Subject<Reason>) {
    // A move to another region says more than the pick that follows it.
    let mut reasons = it.entries().rev().map(|entry| &entry.reason);
    match reasons.find(|reason| matches!(reason, Reason::Rematerialized { .. } | Reason::RolledBack { .. })) {
        Some(&Reason::Rematerialized { user, goal }) => {
            let aim = match goal {
                Goal::Waves(waves) => format!("reach {}", counted(waves as usize, "wave")),
                Goal::FewerSpills => "spill less".to_owned(),
            };
            doc.headline(text![it.id, " sinks to its only user, ", user, ", to ", aim, "."]);
            doc.say(text!["It is cheap and can run anywhere. There, its result takes no register on the way."]);
            doc.arrow(it.id, user, ArrowKind::Data, "");
        }
        Some(&Reason::RolledBack { waves }) => {
            doc.headline(text![it.id, " goes to the end of its region."]);
            let goal = counted(waves as usize, "wave");
            doc.say(text!["It was sunk to its user to reach ", goal, ", and put back when that failed."]);
        }
        _ => {}
    }
    for entry in it.entries().rev() {
        match &entry.reason {
            Reason::Placed(placement) => placed(doc, it, placement),
            Reason::Renamed(renamed) => liveness::renamed(doc, it, renamed),
            _ => {}
        }
    }
    unscheduled(doc, it);
    steering::mask(doc, it);
    liveness::flags(doc, it);
}

/// Debug instructions, the members of bundles and the boundaries of regions, for both schedulers.
pub(super) fn unscheduled(doc: &mut Doc, it: &Subject<Reason>) {
    for entry in it.entries() {
        match &entry.reason {
            Reason::Anchored { anchor: Some(anchor) } => {
                doc.headline(text![it.id, " is not scheduled: it goes back behind ", *anchor, ", which it followed."]);
            }
            Reason::Anchored { anchor: None } => {
                doc.headline(text![it.id, " is not scheduled: it opened its region, and stays at the top."]);
            }
            Reason::Unanchored => {
                doc.headline(text![it.id, " is not scheduled and follows nothing: the instructions move round it."]);
            }
            _ => {}
        }
    }
    if it.inst().in_bundle {
        doc.headline(text![it.id, " is scheduled with its bundle, ", it.after.heads_before(it.id).next(), "."]);
    } else if let Some(kind) = boundary(it.after, it.id) {
        doc.headline(text!["Nothing moves across ", it.id, ": ", stops(kind), "."]);
    }
}

fn stops(boundary: Boundary) -> Text {
    match boundary {
        Boundary::Terminator => text!["it ends the block"],
        Boundary::Call => text!["it is a call"],
        Boundary::Exec => text!["it writes ", code("exec"), ", which changes the lanes that run"],
        Boundary::Mode => text!["it changes a mode of the wave"],
        Boundary::Directive => text!["its mask lets no kind of instruction pass"],
        Boundary::Marker => text!["it marks a place in the code"],
        Boundary::Unknown => text!["mirx does not know what it does"],
    }
}

fn placed(doc: &mut Doc, it: &Subject<Reason>, placement: &Placement) {
    let (pick, unconstrained) = (placement.pick(), Constraints::default());
    let constraints = placement.constraints().unwrap_or(&unconstrained);
    let RegionOutcome { attempts, profile, .. } = &*placement.region;
    steering::headline(doc, it, &constraints.steering);
    match (pick, attempts.first().and_then(|attempt| attempt.reverted)) {
        (Some(pick), _) => picked(doc, it, pick, &constraints.steering),
        (None, Some(revert)) => {
            doc.headline(text![it.id, " keeps its place: its region's new order ", failing(revert), "."])
        }
        (None, None) if attempts.is_empty() => doc.headline(text![it.id, " is alone in its region."]),
        (None, None) => {}
    }
    if let Some(pick) = pick
        && doc.is_played
    {
        picks::from_both_ends(doc, it, pick);
    }
    if doc.brief {
        return;
    }
    if attempts.iter().any(|attempt| attempt.is_lone_limit) {
        doc.say(text![
            "LLVM skips a region of one instruction, but not if a debug instruction shares it. The pressure here then \
             lowers the occupancy that the other regions aim at."
        ]);
        doc.debug_may_change_code();
    }
    constrained(doc, it, constraints);
    if attempts.len() > 1 || attempts.iter().any(|attempt| attempt.reverted.is_some()) {
        doc.story("Attempts at its region", attempts.iter().map(attempted));
    }
    it.kept(RefCell::<Pressure>::default).borrow_mut().draw(doc, it.id, profile);
}

fn end(side: Side) -> &'static str {
    if side == Side::Top { "top" } else { "bottom" }
}

fn picked(doc: &mut Doc, it: &Subject<Reason>, pick: &Pick, steering: &Steering) {
    let lead = text!["Pick ", pick.number, " puts ", it.id, " at the ", end(pick.side)];
    match &pick.comparison {
        None => {
            let why = steering::forced(steering).unwrap_or_else(|| text!["nothing else is ready there"]);
            doc.headline(text![lead, ": ", why, "."]);
        }
        Some(comparison) => {
            doc.headline(text![lead, ", ahead of ", comparison.rival, ": ", merit(comparison, pick.side), "."]);
            if comparison.rival_side != pick.side {
                doc.say(text![comparison.rival, " was the best at the ", end(comparison.rival_side), "."]);
            }
        }
    }
    if let Some(partner) = pick.moved_beside {
        doc.say(text!["It was then moved next to ", partner, ", to keep the life of their physical register short."]);
    }
    let fate = (it.change == Change::Same).then_some(" It does not count as moved: the others move round it.");
    let when = text!["This issues at cycle ", pick.cycle, " from the ", end(pick.side), "."];
    doc.say(text!["The region is filled from both ends. ", when, fate]);
}

/// What the winner has that its rival lacks.
pub(super) fn merit(comparison: &Comparison, side: Side) -> Text {
    let [own, rival] = comparison.costs.map(i64::unsigned_abs);
    let cycles = |count: u64| counted(count as usize, "cycle");
    let unit = || code(comparison.unit.unwrap_or_default());
    match comparison.heuristic {
        None => text!["no heuristic favours the other"],
        Some(Heuristic::PhysReg) => text!["this keeps the life of a physical register short"],
        Some(Heuristic::RegExcess) => over_limit(comparison.excess, "spilling"),
        Some(Heuristic::RegCritical) => over_limit(comparison.excess, "losing a wave"),
        Some(Heuristic::Stall) if own == 0 => text!["it can issue now, and the other would stall for ", cycles(rival)],
        Some(Heuristic::Stall) => text!["it stalls for ", cycles(own), ", and the other would for ", rival],
        Some(Heuristic::Cluster) => text!["it is in a cluster with the last pick at that end"],
        Some(Heuristic::Weak) => text!["the other should wait for its cluster"],
        Some(Heuristic::ResourceReduce) => text!["it takes less of the ", unit(), " unit, which is overloaded here"],
        Some(Heuristic::ResourceDemand) => {
            text!["it uses the ", unit(), " unit, which the rest of the region would overload"]
        }
        Some(Heuristic::DepthReduce) => {
            text!["the other is ", cycles(rival), " of latency from the ", end(side), ", which is not yet covered"]
        }
        Some(Heuristic::PathReduce) => text!["it has the longer path still to run, ", cycles(own), " against ", rival],
        Some(Heuristic::LongLatencyLoad) => text!["a slow load goes early"],
        Some(Heuristic::NodeOrder) => text!["nothing else tells them apart, so they keep their order"],
    }
}

fn over_limit([own, rival]: [Option<ExcessPressure>; 2], risk: &str) -> Text {
    let over = |(file, over): ExcessPressure| {
        let name = if file == RegKind::Sgpr { "SGPR" } else { "VGPR" };
        if over == 0 {
            format!("at the {name} limit")
        } else {
            format!("{} over the limit", counted(over as usize, name))
        }
    };
    let own = own.map_or("under the limit".to_owned(), over);
    let rival = rival.map(|rival| text![", and the other ", over(rival)]);
    text!["it leaves pressure ", own, " that guards against ", risk, rival]
}

pub(super) fn constrained(doc: &mut Doc, it: &Subject<Reason>, constraints: &Constraints) {
    steering::details(doc, it, &constraints.steering);
    links(doc, it, &constraints.preds, true);
    links(doc, it, &constraints.succs, false);
}

fn links(doc: &mut Doc, it: &Subject<Reason>, links: &Links, are_preds: bool) {
    let mut items = Vec::new();
    for &Link { other, kind, latency } in &links.listed {
        let why = match kind {
            Dependence::Data(reg) => text![it.reg(reg), " is written, then read"],
            Dependence::Anti(reg) => text![it.reg(reg), " is read, then overwritten"],
            Dependence::Output(reg) => text!["both write ", it.reg(reg)],
            Dependence::Memory => text!["they may touch the same memory"],
            Dependence::Barrier => text!["one has side effects, or may be volatile or atomic"],
            Dependence::LiveOut => text!["the result should be ready by the end of the region"],
            Dependence::Cluster => text!["they are clustered, to issue back to back if they can"],
            Dependence::Artificial => text!["this keeps a cluster in one piece"],
            Dependence::Directive => text!["a scheduling directive asks for it"],
        };
        let latency = (latency > 0).then(|| text![" (", counted(latency as usize, "cycle"), ")"]);
        items.push(text![other, ": ", why, latency]);
        let (from, to) = if are_preds { (other, it.id) } else { (it.id, other) };
        match kind {
            Dependence::Data(reg) => doc.arrow(from, to, ArrowKind::Data, it.name(reg)),
            _ if kind.is_artificial() => {}
            _ => doc.arrow(from, to, ArrowKind::Order, ""),
        }
    }
    items.extend(and_more(links.left_out));
    doc.list(if are_preds { "It comes after" } else { "It comes before" }, items);
}

fn failing(revert: Revert) -> &'static str {
    match revert {
        Revert::FewerWaves => "would allow fewer waves",
        Revert::MoreSpills => "would spill no less",
        Revert::Slower => "would lose more in stalls than it gains in waves",
        Revert::GoalMissed => "would miss the occupancy that was aimed at",
    }
}

fn attempted(attempt: &Attempt) -> Text {
    let Attempt { stage, target_occupancy, before, after, reverted, .. } = *attempt;
    let name = match stage {
        Stage::OccInitial => "The first order",
        Stage::UnclusteredHighRp => "An order without clusters",
        Stage::ClusteredLowOcc => "An order with more room",
        Stage::PreRaRemat => "An order after sinking",
    };
    let fate = reverted.map_or(text!["It is kept."], |revert| text!["It is reverted: it ", failing(revert), "."]);
    let registers =
        text![after.vgprs, " VGPRs and ", after.sgprs, " SGPRs, against ", before.vgprs, " and ", before.sgprs];
    text![name, ", aiming at ", counted(target_occupancy as usize, "wave"), ", takes ", registers, ". ", fate]
}
