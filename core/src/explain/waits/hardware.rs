//! What the hardware needs, where that is not what LLVM writes. It is worked out from the audit's own model, so that the
//! two give one account.

use std::cmp::Ordering;

use super::{Waits, count};
use crate::audit::hardware::{Effects, Token};
use crate::explain::{code, counted, text};
use crate::ir::InstId;
use crate::passes::waitcnt::{Demand, Dependence, DependenceKind, Limit};
use crate::records::Text;
use crate::target::Counter;

/// How many instructions after the producer the wait is looked for.
const REACH: usize = 256;

/// `None` where LLVM's reason is also the hardware's.
pub fn needs(it: &Waits, demand: &Demand, dependence: &Dependence) -> Option<Text> {
    // Other waits than that on `xcnt` also show that an address is translated.
    if !matches!(dependence.kind, DependenceKind::Register(_)) || demand.counter == Counter::X {
        return None;
    }
    let producer = dependence.trace.producer.inst;
    let own = token_of(it, producer, demand.counter).filter(|own| own.stream.is_ordered())?;
    let gave_up_counting = matches!(dependence.limit, Limit::Flat(_) | Limit::OutOfOrder(_));
    let Some(younger) = sure_to_follow(it, dependence, &own, demand.counter) else {
        let may = "The hardware may need less: operations of one kind finish in order, so the later ones of that kind \
                   can be counted. The audit gives the largest safe count.";
        return gave_up_counting.then(|| text![may]);
    };
    let safe = younger.min(demand.counter.max(it.context.subtarget) - 1);
    let enough = count(it, demand.counter, safe);
    let followers = match younger {
        0 => text!["no later operation on ", code(demand.counter.name(it.context.subtarget)), " is"],
        1 => text!["1 later operation is"],
        _ => text![counted(younger as usize, "later operation"), " are"],
    };
    let because = text![followers, " sure to finish after ", producer];
    Some(match safe.cmp(&demand.count) {
        Ordering::Less => text!["That is LLVM's view, and a race: ", because, ", so it needs ", enough, "."],
        _ if !gave_up_counting => return None,
        Ordering::Equal => text!["Here the hardware needs that too: ", because, "."],
        Ordering::Greater => text!["The hardware needs less: ", because, ", so ", enough, " would be safe for it."],
    })
}

fn token_of(it: &Waits, id: InstId, counter: Counter) -> Option<Token> {
    let subtarget = it.context.subtarget;
    let mut tokens = Effects::within(it.after, &it.after[id], subtarget).tokens.into_iter();
    tokens.find(|token| token.stream.counter(subtarget) == counter)
}

/// How many operations between the producer and the wait keep their order with it. `None` unless the two are in one block.
fn sure_to_follow(it: &Waits, dependence: &Dependence, own: &Token, counter: Counter) -> Option<u32> {
    if !dependence.trace.path.is_empty() {
        return None;
    }
    let producer = dependence.trace.producer.inst;
    let later = it.after.insts_after(producer).take(REACH);
    let mut younger = 0;
    for id in later.take_while(|&id| !it.after[id].is_inline_asm()) {
        if id == it.id {
            return Some(younger);
        }
        let follows = |token: Token| token.stream == own.stream && token.overtakes.is_none();
        younger += u32::from(token_of(it, id, counter).is_some_and(follows));
    }
    None
}
