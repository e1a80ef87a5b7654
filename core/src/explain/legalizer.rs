//! What `si-memory-legalizer` made of a fence or an access, and why each inserted instruction is there.

use super::{Doc, Subject, bits, code, counted, listed, text};
use crate::ir::{Inst, InstId, MemFlags, Ordering};
use crate::passes::legalizer::{AddrSpaces, Atomic, CacheControl, Family, Kind, MemOpInfo, Purpose, Reason, Scope};
use crate::records::{ArrowKind, BitField, Bits, Text};
use crate::target::{Role, cpol, op};

type It<'a> = Subject<'a, Reason>;

pub fn explain(doc: &mut Doc, it: &It) {
    let caches = CacheControl::new(it.context.subtarget);
    for entry in it.entries().rev() {
        match &entry.reason {
            Reason::Step(access, purpose) => step(doc, it, &caches, access, *purpose),
            Reason::Legalized { access, steps } => legalized(doc, it, &caches, access, steps),
            &Reason::Unbundled { bundle } if bundle == it.id => {
                doc.headline(text![
                    "Bundles that touch memory are taken apart, so that waits can go between accesses."
                ]);
            }
            &Reason::Unbundled { bundle } => doc.headline(text!["It leaves ", bundle, ", which is taken apart."]),
        }
    }
}

/// "an acquire load at agent scope", "a volatile store".
fn described(access: &MemOpInfo) -> String {
    let noun = match access.kind {
        Kind::Load if access.is_lds_dma => "load into LDS",
        Kind::Store if access.is_lds_dma => "store from LDS",
        Kind::Load => "load",
        Kind::Store => "store",
        Kind::ReadModifyWrite => "read-modify-write",
        Kind::Fence => "fence",
    };
    let words = match access.atomic {
        Some(atomic) => format!("{} {noun} at {} scope", atomic.ordering.name(), atomic.scope.name()),
        None if access.kind == Kind::Fence => "fence with no ordering".to_owned(),
        None => {
            let hints = [
                (MemFlags::VOLATILE, "volatile "),
                (MemFlags::NON_TEMPORAL, "non-temporal "),
                (MemFlags::LAST_USE, "last-use "),
            ];
            hints.iter().filter(|(flag, _)| access.flags.contains(*flag)).map(|(_, word)| *word).chain([noun]).collect()
        }
    };
    format!("{} {words}", if words.starts_with(['a', 'u']) { "an" } else { "a" })
}

fn memory(spaces: AddrSpaces) -> Text {
    let names = [
        (AddrSpaces::GLOBAL, "global memory"),
        (AddrSpaces::LDS, "LDS"),
        (AddrSpaces::SCRATCH, "scratch"),
        (AddrSpaces::GDS, "GDS"),
    ];
    listed(names.into_iter().filter(|(space, _)| spaces.contains(*space)).map(|(_, name)| name))
}

/// What an inserted instruction does, as a phrase.
fn job(inst: &Inst, access: &MemOpInfo, purpose: Purpose) -> &'static str {
    match purpose {
        _ if inst.opcode == op::S_WAITCNT_lds_direct => "waits for direct loads into LDS",
        Purpose::WriteBack => "writes dirty cache lines back",
        Purpose::Release | Purpose::TotalOrder => "waits for earlier accesses",
        Purpose::Acquire if access.kind == Kind::Fence => "waits for earlier atomics",
        Purpose::Acquire | Purpose::Volatile => "waits for the access to complete",
        Purpose::Invalidate => match inst.opcode {
            op::BUFFER_GL0_INV => "invalidates the CU's L0 cache",
            op::BUFFER_GL1_INV => "invalidates the shader array's L1 cache",
            op::BUFFER_WBINVL1 | op::BUFFER_WBINVL1_VOL => "invalidates the CU's L1 cache",
            op::BUFFER_INVL2 => "invalidates the L2 cache",
            _ => "invalidates the caches that the scope does not share",
        },
        Purpose::NoReplay => "waits until earlier accesses have their addresses translated",
        Purpose::SystemStore => "waits for earlier loads and atomics",
    }
}

fn step(doc: &mut Doc, it: &It, caches: &CacheControl, access: &MemOpInfo, purpose: Purpose) {
    let (inst, Some(origin)) = (it.inst(), it.inst().origin) else { return };
    doc.headline(text!["For ", origin, ", ", described(access), ", it ", job(inst, access, purpose), "."]);
    doc.say(text![match purpose {
        Purpose::WriteBack => {
            "A release publishes earlier writes, but they may still sit in a cache that others in the scope do not \
             share. The wait that follows also covers this write-back."
        }
        Purpose::Release => "Whoever sees the release must also see every access before it, so those complete first.",
        Purpose::TotalOrder =>
            "All threads must agree on one order of seq_cst operations, so the load may not overtake any.",
        Purpose::Acquire if access.kind == Kind::Fence => {
            "The fence acquires through an earlier atomic, which must complete before any later access starts."
        }
        Purpose::Acquire => "No later access may start before the acquire has its value.",
        Purpose::Invalidate => "Later loads must see what was released, not lines that were cached before the acquire.",
        Purpose::Volatile => "Volatile accesses must be seen from outside in program order, so each completes at once.",
        Purpose::NoReplay => {
            "After a page fault the hardware replays every access that is not yet translated. This one may happen \
             only once."
        }
        Purpose::SystemStore => "On this GPU, a store at system scope could otherwise overtake them.",
    }]);
    if inst.opcode == op::S_WAITCNT_lds_direct {
        doc.say(text![
            "They write LDS but count on ",
            code("vmcnt"),
            ". The wait pass turns this into that wait, or drops it."
        ]);
    } else if inst.opcode.is_soft_wait() {
        doc.say(text![
            "This pass does not know what is in flight, so the wait is soft: the wait pass may weaken or drop it."
        ]);
    }
    if let Some(atomic) = &access.atomic {
        qualifications(doc, caches, access, atomic);
    }
    doc.arrow(origin, it.id, ArrowKind::Order, "");
}

fn legalized(doc: &mut Doc, it: &It, caches: &CacheControl, access: &MemOpInfo, steps: &[(InstId, Purpose)]) {
    let [old, new] = [&it.before[it.id], it.inst()].map(|inst| inst.imm(Role::Cpol).unwrap_or(0));
    let added = counted(steps.len(), "instruction");
    let outcome = match (access.kind, steps.is_empty(), old == new) {
        (Kind::Fence, true, _) => text!["needs no instruction, and is removed"],
        (Kind::Fence, false, _) => text!["becomes ", added],
        (_, true, true) => text!["needs nothing more on this GPU"],
        (_, true, false) => text!["gets the cache policy ", code(spelling(caches, new))],
        (_, false, true) => text!["needs ", added],
        (_, false, false) => text!["gets the cache policy ", code(spelling(caches, new)), " and needs ", added],
    };
    doc.headline(text!["As ", described(access), ", it ", outcome, "."]);
    if !steps.is_empty() {
        let event = |&(id, purpose): &(InstId, Purpose)| {
            let inst = &it.after[id];
            let counters = bits::immediate_of(inst).and_then(|wait| bits::decoded(wait, it.context.subtarget));
            text![id, " ", job(inst, access, purpose), counters.map(|counters| text![": ", code(counters)]), "."]
        };
        doc.story("Inserted for it", steps.iter().map(event));
    }
    if old != new {
        doc.say(text![policy_reason(access)]);
        doc.bits(policy_bits(caches, new));
    }
    if let Some(atomic) = &access.atomic {
        qualifications(doc, caches, access, atomic);
    }
}

/// What makes the sequence longer or shorter than the ordering and the scope alone suggest.
fn qualifications(doc: &mut Doc, caches: &CacheControl, access: &MemOpInfo, atomic: &Atomic) {
    let written = atomic.written_scope.name();
    let mut facts = Vec::new();
    if access.assumed {
        facts.push(text!["The access has no memory operand, so LLVM assumes the strongest ordering and scope."]);
    }
    if atomic.scope < atomic.written_scope {
        facts.push(text![
            "It asks for ",
            written,
            " scope, but ",
            memory(access.spaces),
            " is not shared that widely."
        ]);
    } else if atomic.scope > atomic.written_scope {
        facts.push(text!["This GPU has no clusters, so agent scope stands in."]);
    }
    if atomic.tagged {
        facts.push(text!["Its ", code("mmra"), " tag limits it to ", memory(atomic.ordered_spaces), "."]);
    }
    if !atomic.cross_address_space {
        facts.push(text![
            "With ",
            code("one-as"),
            ", each kind of memory is ordered alone. LDS keeps its own order, so it needs no wait."
        ]);
    }
    if let Some(failure) =
        atomic.failure.filter(|&failure| failure != Ordering::Monotonic && failure != atomic.ordering)
    {
        facts.push(text!["If the comparison fails, the ordering is ", failure.name(), ", which must hold too."]);
    }
    facts.extend(sharing(caches, atomic.scope));
    doc.list("What decides the sequence", facts);
}

/// Which cache the threads of a narrow scope have in common.
fn sharing(caches: &CacheControl, scope: Scope) -> Option<Text> {
    Some(match (scope, caches.family, caches.group_is_split) {
        (Scope::Thread | Scope::Wavefront, ..) => text!["A wave sees its own accesses in order, through one cache."],
        (Scope::Cluster | Scope::Agent | Scope::System, ..) => return None,
        (_, Family::Gfx90a | Family::Gfx940, true) => {
            text!["With ", code("tgsplit"), ", a work-group spans CUs, each with its own L1 cache, and has no LDS."]
        }
        (_, _, true) => {
            text!["Without ", code("cumode"), ", a work-group spans the two CUs of a WGP, each with its own L0 cache."]
        }
        (_, family, false) if family < Family::Gfx10 => {
            text!["A work-group shares one L1 cache, which keeps its accesses in order."]
        }
        (_, Family::Gfx1250, false) => {
            text![
                "A work-group shares one cache, so nothing is invalidated. Its two ports keep no order, so accesses are awaited."
            ]
        }
        (_, _, false) => text![
            "With ",
            code("cumode"),
            ", a work-group shares one L0 cache. Only a release waits, so that another wave can pass it on."
        ],
    })
}

fn policy_reason(access: &MemOpInfo) -> &'static str {
    match access.atomic {
        Some(_) if access.flags.contains(MemFlags::COOPERATIVE) => {
            "A cooperative atomic works at device scope or wider."
        }
        Some(_) => "An atomic must get past every cache that the threads of its scope do not share.",
        None if access.flags.contains(MemFlags::VOLATILE) => {
            "A volatile access must get past the caches, as far as it can."
        }
        None if access.assumed => "With no memory operand to say otherwise, LLVM takes it to be non-temporal.",
        None => "The data will not be used again soon, so the caches are told not to keep it.",
    }
}

/// A field of the cache policy operand.
struct PolicyField {
    name: &'static str,
    mask: i64,
    /// What assembly writes after the name, if the field is no single bit.
    setting: Option<String>,
}

/// Lowest first.
fn policy_fields(caches: &CacheControl, value: i64) -> Vec<PolicyField> {
    let flags: &[(&str, i64)] = match caches.family {
        Family::Gfx940 => &[("sc0", cpol::SC0), ("nt", cpol::NT), ("sc1", cpol::SC1)],
        Family::Gfx6 | Family::Gfx90a => &[("glc", cpol::GLC), ("slc", cpol::SLC)],
        Family::Gfx10 | Family::Gfx11 => &[("glc", cpol::GLC), ("slc", cpol::SLC), ("dlc", cpol::DLC)],
        Family::Gfx12 | Family::Gfx1250 => {
            let scope = match value & cpol::SCOPE {
                cpol::SCOPE_SE => "SCOPE_SE",
                cpol::SCOPE_DEV => "SCOPE_DEV",
                cpol::SCOPE_SYS => "SCOPE_SYS",
                _ => "SCOPE_CU",
            };
            return vec![
                PolicyField { name: "th", mask: cpol::TH, setting: Some((value & cpol::TH).to_string()) },
                PolicyField { name: "scope", mask: cpol::SCOPE, setting: Some(scope.to_owned()) },
            ];
        }
    };
    flags.iter().map(|&(name, mask)| PolicyField { name, mask, setting: None }).collect()
}

fn spelling(caches: &CacheControl, value: i64) -> String {
    let word =
        |PolicyField { name, setting, .. }| setting.map_or(name.to_owned(), |setting| format!("{name}:{setting}"));
    let set = policy_fields(caches, value).into_iter().filter(|field| value & field.mask != 0);
    set.map(word).collect::<Vec<_>>().join(" ")
}

fn policy_bits(caches: &CacheControl, value: i64) -> Bits {
    let field = |PolicyField { name, mask, setting }| BitField {
        name: name.to_owned(),
        shift: mask.trailing_zeros(),
        width: mask.count_ones(),
        meaning: match (setting, value & mask) {
            (Some(_), 0) => "default".to_owned(),
            (Some(setting), _) => setting,
            (None, 0) => "off".to_owned(),
            (None, _) => "on".to_owned(),
        },
    };
    let fields = policy_fields(caches, value).into_iter().rev().map(field).collect();
    Bits { value: value as u32, width: u8::BITS, assembly: spelling(caches, value), fields }
}
