//! Sentences about `amdgpu-insert-delay-alu`.

use super::{Doc, Subject, code, counted, listed, text};
use crate::ir::InstId;
use crate::passes::delay_alu::{Dependence, Dependences, Reason};
use crate::records::{ArrowKind, BitField, Bits, Text};
use crate::syntax::asm::instruction::print_inst;
use crate::target::{Delay, DelayField, op};

type It<'a> = Subject<'a, Reason>;

pub fn explain(doc: &mut Doc, it: &It) {
    for entry in it.entries() {
        match &entry.reason {
            Reason::Delayed { delay, reader, dependences } => delayed(doc, it, *delay, *reader, dependences),
            Reason::InBundle(dependences) => {
                let results = results(it, dependences);
                doc.headline(text![it.id, " reads ", results, " early, but LLVM puts no delay inside a bundle."]);
                arrows(doc, it, it.id, dependences);
            }
        }
    }
    if it.inst().opcode != op::S_DELAY_ALU {
        return;
    }
    if it.entries().next().is_none() {
        doc.headline(text![it.id, " was there already. LLVM keeps it, and places its own delays as if it were not."]);
    }
    doc.say(text![
        "The code is right without it. It lets another wave run, where the reader would stall the ALU for all of them."
    ]);
    if let Some(immediate) = it.inst().first_imm() {
        doc.bits(bits(it, immediate));
    }
}

fn result(it: &It, dependence: &Dependence) -> Text {
    text![it.reg(dependence.reg), " from ", dependence.writer]
}

fn results(it: &It, dependences: &Dependences) -> Text {
    listed(dependences.encoded.iter().map(|dependence| result(it, dependence)))
}

fn delayed(doc: &mut Doc, it: &It, delay: InstId, reader: InstId, dependences: &Dependences) {
    let results = results(it, dependences);
    let is_second = it.after.next(delay) != Some(reader);
    let also = (is_second && it.id == delay).then_some(" also");
    doc.headline(text![delay, also, " delays ", reader, ", which would otherwise stall for ", results, "."]);
    for dependence in &dependences.encoded {
        doc.say(text![code(dependence.delay.name()), ": ", meaning(dependence), "."]);
    }
    if is_second {
        doc.say(text![
            reader,
            " needs no delay of its own: it is near enough to take the second place in ",
            delay,
            "."
        ]);
    }
    if let Some(covered) = &dependences.covered {
        doc.say(text!["It also reads ", result(it, covered), ", which is older, and so is ready first."]);
    }
    if let Some(dropped) = &dependences.dropped {
        doc.say(text![
            "It also reads ",
            result(it, dropped),
            ", but the immediate has no room for a third dependence."
        ]);
    }
    arrows(doc, it, reader, dependences);
    doc.arrow(delay, reader, ArrowKind::Order, if is_second { "instskip" } else { "" });
}

fn meaning(dependence: &Dependence) -> Text {
    let place = |distance: u8| ["last", "second last", "third last", "fourth last"][usize::from(distance - 1)];
    let cycles = counted(dependence.cycles_left.into(), "more cycle");
    match dependence.delay {
        Delay::Valu(distance) => {
            text![dependence.writer, " is the ", place(distance), " plain VALU instruction, and takes ", cycles]
        }
        Delay::Trans(distance) => {
            text![dependence.writer, " is the ", place(distance), " in the transcendental pipeline, and takes ", cycles]
        }
        Delay::Salu(_) => text![dependence.writer, " is a scalar instruction, and takes ", cycles],
    }
}

fn arrows(doc: &mut Doc, it: &It, reader: InstId, dependences: &Dependences) {
    for dependence in &dependences.encoded {
        doc.arrow(dependence.writer, reader, ArrowKind::Data, it.name(dependence.reg));
    }
}

fn bits(it: &It, immediate: i64) -> Bits {
    let field = |field: &DelayField| BitField {
        name: field.name.to_owned(),
        shift: field.shift,
        width: field.width,
        meaning: field.values.get(field.get(immediate) as usize).map_or("invalid", |name| name).to_owned(),
    };
    let assembly = print_inst(it.inst(), it.context.subtarget, &|_| String::new()).unwrap_or_default();
    Bits::of_simm16(immediate, assembly, DelayField::ALL.iter().rev().map(field).collect())
}
