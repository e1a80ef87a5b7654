//! Sentences about `SCHED_BARRIER`, `SCHED_GROUP_BARRIER` and `IGLP_OPT`, for both schedulers.

use super::{Doc, Subject, and_more, counted, listed, text};
use crate::ir::Operand;
use crate::passes::scheduler::{Group, Reason, SchedGroupMask as Mask, Steering};
use crate::records::{ArrowKind, BitField, Bits, Severity, Text};
use crate::target::op;

/// How many members or groups are listed.
const LISTED: usize = 24;

/// By bit.
const KINDS: [&str; 11] = [
    "ALU instruction",
    "VALU instruction",
    "SALU instruction",
    "matrix product",
    "vector memory instruction",
    "vector memory read",
    "vector memory write",
    "LDS instruction",
    "LDS read",
    "LDS write",
    "transcendental",
];

/// By the operand of `IGLP_OPT`.
const STRATEGIES: [&str; 4] = [
    "two LDS instructions for each matrix product",
    "matrix products between the LDS reads, the LDS writes and the loads of a GEMM with one wave",
    "matrix products between the exponentials of an attention kernel",
    "one transcendental for each matrix product",
];

fn kinds(mask: Mask) -> impl Iterator<Item = &'static str> {
    mask.iter().map(|kind| KINDS[kind.bits().trailing_zeros() as usize])
}

/// "16 LDS reads", "1 LDS read or LDS write".
fn asked(group: &Group) -> String {
    let plural = if group.size == 1 { "" } else { "s" };
    let kinds: Vec<_> = kinds(group.mask).map(|kind| format!("{kind}{plural}")).collect();
    if kinds.is_empty() {
        format!("{} of no kind", counted(group.size, "instruction"))
    } else {
        format!("{} {}", group.size, kinds.join(" or "))
    }
}

fn name(group: &Group) -> Text {
    text!["group ", group.number, " of ", group.of, " (", asked(group), ", asked for by ", group.directive, ")"]
}

/// Why nothing else was ready, if the order of groups has a part in that.
pub fn forced(steering: &Steering) -> Option<Text> {
    let group = steering.groups.first()?;
    steering.is_forced.then(|| text!["it is the turn of its ", name(group)])
}

/// The headline of a directive that was scheduled. It says more than its pick.
pub fn headline(doc: &mut Doc, it: &Subject<Reason>, steering: &Steering) {
    match (it.inst().opcode, &steering.groups[..]) {
        (op::SCHED_BARRIER, _) => {
            let passing: Vec<_> = kinds(Mask::of(it.inst())).map(|kind| format!("{kind}s")).collect();
            let passing = if passing.is_empty() { text!["no kind of instruction"] } else { listed(passing) };
            doc.headline(text![it.id, " lets ", passing, " pass, and stops the other kinds."]);
        }
        (op::SCHED_GROUP_BARRIER, [group]) => {
            doc.headline(text![it.id, ": ", asked(group), " asked for, ", group.members.len(), " found."]);
        }
        (op::SCHED_GROUP_BARRIER, _) => doc.headline(text![it.id, " is ignored by this function's strategy."]),
        (op::IGLP_OPT, []) => {
            doc.headline(text![it.id, " forms no groups."]);
            doc.say(text![
                "A strategy applies only if its directive is the region's last, and the region has what it looks for."
            ]);
        }
        (op::IGLP_OPT, groups) => {
            let aim = it.inst().first_imm().and_then(|number| STRATEGIES.get(number as usize).copied());
            let used = groups.iter().filter(|group| !group.members.is_empty()).count();
            doc.headline(text![
                it.id,
                " asks for ",
                aim,
                ": ",
                used,
                " of its ",
                groups.len(),
                " groups found members."
            ]);
        }
        _ => {}
    }
}

pub fn details(doc: &mut Doc, it: &Subject<Reason>, steering: &Steering) {
    match (it.inst().opcode, &steering.groups[..]) {
        (op::SCHED_GROUP_BARRIER, [group]) => barrier(doc, it, group),
        (op::IGLP_OPT, groups) => {
            let used: Vec<_> = groups.iter().filter(|group| !group.members.is_empty()).collect();
            let members = |group: &Group| listed(group.members.iter().copied());
            let items =
                used.iter().map(|group| text!["Group ", group.number, ", for ", asked(group), ": ", members(group)]);
            doc.list("Its groups, in order", shortened(items));
        }
        (_, groups) => {
            for group in groups {
                doc.say(text!["It is in ", name(group), ". The groups with sync id ", group.sync_id, " run in order."]);
            }
        }
    }
}

fn shortened(items: impl ExactSizeIterator<Item = Text>) -> impl Iterator<Item = Text> {
    let left_out = items.len().saturating_sub(LISTED);
    items.take(LISTED).chain(and_more(left_out))
}

fn barrier(doc: &mut Doc, it: &Subject<Reason>, group: &Group) {
    doc.say(text![
        "This is group ",
        group.number,
        " of the ",
        group.of,
        " with sync id ",
        group.sync_id,
        ", which run in order."
    ]);
    if group.members.len() < group.size {
        let cause = match group.taken {
            0 => text!["its region has no more of that kind above it"],
            taken => text!["other groups took ", taken, " of that kind above it"],
        };
        doc.callout(Severity::Warning, text!["The group is not filled: ", cause, "."]);
    }
    doc.list("Its members", shortened(group.members.iter().map(|&member| text![member])));
    group.members.iter().take(LISTED).for_each(|&member| doc.arrow(member, it.id, ArrowKind::Order, "member"));
}

/// The mask of a barrier of either kind.
pub fn mask(doc: &mut Doc, it: &Subject<Reason>) {
    let (mask, mnemonic, meanings) = match it.inst().opcode {
        op::SCHED_BARRIER => (Mask::of(it.inst()), "sched_barrier", ["-", "pass"]),
        op::SCHED_GROUP_BARRIER => (Mask::of(it.inst()), "sched_group_barrier", ["-", "join"]),
        _ => return,
    };
    let field = |(name, kind): (&str, Mask)| BitField {
        name: name.to_owned(),
        shift: kind.bits().trailing_zeros(),
        width: 1,
        meaning: meanings[usize::from(mask.contains(kind))].to_owned(),
    };
    let mut fields: Vec<_> = Mask::all().iter_names().map(field).collect();
    fields.reverse();
    let mut assembly = format!("; {mnemonic} mask({:#010x})", mask.bits());
    if let [_, Operand::Imm(size), Operand::Imm(sync_id)] = it.inst().operands[..] {
        assembly += &format!(" size({size}) SyncID({sync_id})");
    }
    doc.bits(Bits { value: mask.bits() as u32, width: KINDS.len() as u32, assembly, fields });
}
