//! Who needs a wait, and for what.

use super::Waits;
use crate::audit::hardware::Place;
use crate::explain::{code, text};
use crate::ir::{InstId, RegOperand};
use crate::passes::waitcnt::{Cause, Demand, Dependence, DependenceKind, Overlap, Rule, WaitEvent};
use crate::records::Text;
use crate::target::{Counter, op};

fn is_other_half(one: &RegOperand, other: &RegOperand) -> bool {
    one.reg.phys().zip(other.reg.phys()).is_some_and(|(one, other)| Place::Reg(one).overlaps(Place::OtherHalf(other)))
}

/// The demand in one sentence.
pub fn sentence(it: &Waits, demand: &Demand) -> Text {
    match demand.cause {
        Cause::Dependence(ref dependence) => depends(it, demand.counter, dependence),
        Cause::Rule(rule) => rules(rule),
        Cause::Existing { wait, soft } => match (it.after[wait].origin, soft) {
            (Some(origin), _) => text![origin, " orders memory, and the legalizer asked for this wait."],
            (None, true) => text!["a soft wait asks for it."],
            (None, false) if wait == it.id => text!["the pass never weakens a hard wait."],
            (None, false) => text![wait, " asked for it, and the pass never weakens a hard wait."],
        },
    }
}

fn depends(it: &Waits, counter: Counter, dependence: &Dependence) -> Text {
    let (consumer, producer) = (dependence.consumer, dependence.trace.producer);
    let earlier = if producer.inst == consumer { text!["its own previous run"] } else { text![producer.inst] };
    match &dependence.kind {
        DependenceKind::Register(operand) => {
            let uses = match operand.is_def() {
                true => " overwrites ",
                false if it.after[consumer].opcode == op::PHI => " copies ",
                false => " reads ",
            };
            let still_reads =
                counter == Counter::VmVsrc || counter == Counter::Exp && producer.event != WaitEvent::ExpLdsAccess;
            let (holds, written) = match counter {
                Counter::X => (" needs again if a fault replays it.", None),
                _ if still_reads => (" may not have read yet.", None),
                _ => (" may not have written yet.", it.after[producer.inst].defs().next()),
            };
            let part = written.filter(|written| written.reg != operand.reg && !written.is_implicit());
            let which = match part {
                Some(part) if is_other_half(part, operand) => {
                    text![". That shares a register with ", it.operand(part), ", which "]
                }
                Some(part) => text![". That overlaps ", it.operand(part), ", which "],
                None => text![", which "],
            };
            text![consumer, uses, it.operand(operand), which, earlier, holds]
        }
        DependenceKind::CallTarget(target) => {
            text![consumer, " jumps to ", it.operand(target), ", which ", earlier, " may not have written yet."]
        }
        DependenceKind::ReturnAddress(link) => {
            let link = it.operand(link);
            text![consumer, " saves its return address in ", link, ", which ", earlier, " could still overwrite."]
        }
        DependenceKind::Lds(_) => {
            let accesses = if it.after[consumer].may_store() { " writes" } else { " reads" };
            text![consumer, accesses, " LDS that ", earlier, " may still be filling."]
        }
        DependenceKind::LdsRelease => {
            let release = it.after[consumer].origin.unwrap_or(consumer);
            text![release, " publishes LDS to the workgroup, and ", earlier, " may still be filling it."]
        }
        DependenceKind::GdsOrder => text![consumer, " must not overtake ", earlier, ", an earlier GDS operation."],
    }
}

fn rules(rule: Rule) -> Text {
    match rule {
        Rule::Entry => text!["the caller may have left operations in flight."],
        Rule::Return => text!["the function returns, and its caller expects nothing but stores to be in flight."],
        Rule::Barrier => text!["on this GPU, nothing may be in flight at a barrier."],
        Rule::CacheInvalidate => text!["earlier loads must finish before the cache is invalidated."],
        Rule::GsDone => text!["the shader's output must be in memory before it sends ", code("GS_DONE"), "."],
        Rule::ExecWrite(reader) => {
            let reader = reader.map_or(text!["an export"], |reader| text![reader.inst]);
            text!["the next instruction changes ", code("$exec"), ", which ", reader, " may not have read yet."]
        }
        Rule::VcczBranch => text!["the branch reads ", code("vccz"), ", which a returning scalar load can corrupt."],
        Rule::StoreAfterScalarLoad { load, .. } => text!["the store that follows could overtake ", load, "."],
        Rule::Preheader { header, user, producer } => {
            let producer = producer.map_or(text!["an earlier load"], |load| text![load]);
            text!["wait once before the loop at ", header, ", in which ", user, " reads the result of ", producer, "."]
        }
        Rule::PreciseMemory(access) => text!["with ", code("+precise-memory"), ", ", access, " must finish at once."],
        Rule::AfterGds(access) => text![access, " must finish before the wave goes on."],
        Rule::MisreadScc(writer) => {
            text![writer, " writes ", code("$scc"), ", which llc wrongly takes to be held on this counter."]
        }
        Rule::UnknownOpcode => text!["mirx does not know the next opcode, so it lets nothing stay in flight."],
    }
}

/// What a reader who is surprised by the sentence needs to know.
pub fn background(it: &Waits, demand: &Demand) -> Option<Text> {
    Some(match &demand.cause {
        Cause::Dependence(dependence) => match dependence.kind {
            DependenceKind::Register(operand)
                if it.after[dependence.trace.producer.inst].defs().any(|result| is_other_half(result, &operand)) =>
            {
                text![
                    "On this GPU a 16-bit load can disturb the other half, so LLVM treats both halves as one register."
                ]
            }
            DependenceKind::Register(operand)
                if operand.is_def() && !matches!(demand.counter, Counter::Exp | Counter::X | Counter::VmVsrc) =>
            {
                text!["Nothing reads the register here, but the old result could arrive later and replace the new one."]
            }
            DependenceKind::Register(operand) if operand.is_use() && demand.counter == Counter::Exp => {
                let is_load = dependence.trace.producer.event == WaitEvent::ExpLdsAccess;
                let note = "Two reads need no order, but while a parameter load is pending llc treats every hold on \
                            expcnt as a write.";
                (!is_load).then(|| text![note])?
            }
            DependenceKind::CallTarget(_) | DependenceKind::ReturnAddress(_) => {
                text!["Nothing else needs a wait at a call: the callee starts by waiting for everything."]
            }
            DependenceKind::Lds(overlap) => lds(it, overlap),
            _ => return None,
        },
        Cause::Rule(Rule::Entry) => text![
            "A caller does not wait before a call, so any function but a kernel or shader starts by waiting for all but \
             stores. In MIR, only ",
            code("isEntryFunction: true"),
            " marks a kernel."
        ],
        Cause::Rule(Rule::MisreadScc(_)) => text![
            "The wait is harmless but needless: llc 22 looks up a barrier instruction's place on ",
            code("kmcnt"),
            " in the queue of ",
            code("xcnt"),
            "."
        ],
        Cause::Rule(Rule::Barrier) => text![
            "If an operation faulted while the wave was at the barrier, this GPU could not back the wave off it. The wait \
             is not there to order memory: that takes a fence."
        ],
        Cause::Rule(Rule::Preheader { .. }) => text![
            "A wait at that use would run on every trip, and also stall for the operations that the loop itself issues."
        ],
        Cause::Rule(Rule::StoreAfterScalarLoad { same_pointer, .. }) => {
            let why = match same_pointer {
                true => "Their memory operands name the same pointer",
                false => "Neither memory operand names a pointer, which llc takes for the same address",
            };
            text![
                why,
                ", and scalar loads keep no order with stores. An ",
                code("invariant"),
                " load would need no wait."
            ]
        }
        _ => return None,
    })
}

fn lds(it: &Waits, overlap: Overlap) -> Text {
    match overlap {
        Overlap::Unknown => text![
            "The access lacks a pointer or alias metadata, so it may alias every load into LDS, and waits for the newest."
        ],
        Overlap::MayAlias if it.context.alias_info => text![
            "Their alias scopes and objects do not prove the two apart. With alias information, as in llc's whole \
             pipeline, only such loads are waited for."
        ],
        Overlap::MayAlias => text!["The two may alias: neither their scopes nor their objects prove them apart."],
        Overlap::Ignored => text![
            "The two do not alias, but ",
            code("-run-pass"),
            " has no alias analysis to tell. llc's whole pipeline would not wait for this load; ",
            code("--alias-info"),
            " shows what it would do."
        ],
    }
}

/// The operation that is waited for, the instruction that needs it if that is not the wait itself, and a label.
pub fn arrow(it: &Waits, demand: &Demand) -> Option<(InstId, Option<InstId>, String)> {
    let counter = || demand.counter.name(it.context.subtarget).to_owned();
    match &demand.cause {
        Cause::Dependence(dependence) => {
            let (producer, consumer) = (dependence.trace.producer.inst, dependence.consumer);
            let label = match &dependence.kind {
                DependenceKind::Register(reg)
                | DependenceKind::CallTarget(reg)
                | DependenceKind::ReturnAddress(reg) => it.operand_name(reg),
                DependenceKind::Lds(_) | DependenceKind::LdsRelease => "LDS".to_owned(),
                DependenceKind::GdsOrder => "GDS".to_owned(),
            };
            let has_own_row = consumer != producer && it.after.block_of(consumer).is_some();
            Some((producer, has_own_row.then_some(consumer), label))
        }
        Cause::Rule(Rule::Preheader { producer, user, .. }) => Some(((*producer)?, Some(*user), counter())),
        Cause::Rule(Rule::ExecWrite(reader)) => Some((reader.as_ref()?.inst, None, "$exec".to_owned())),
        Cause::Rule(
            Rule::StoreAfterScalarLoad { load: from, .. } | Rule::PreciseMemory(from) | Rule::AfterGds(from),
        ) => Some((*from, None, counter())),
        _ => None,
    }
}
