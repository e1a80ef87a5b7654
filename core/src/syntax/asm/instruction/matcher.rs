//! Fits a statement's items to the slots of a form, and says why if no form takes them.

use smallvec::SmallVec;

use super::constant::Constant;
use super::statement::{Content, Item, Statement};
use super::value::{SourceModifiers, Term, Value};
use super::{ErrorKind, ParseError, named, register};
use crate::syntax::asm::expression::not_defined;
use crate::target::syntax::{Class, Form, Format, Kind, Named, Slot, Takes, Wrappers};
use crate::target::{Bank, Prop};

/// For each slot, the position of the item that fills it.
pub type Placement = SmallVec<[Option<u8>; 32]>;

/// Where a form stops fitting.
struct Misfit {
    item: usize,
    /// `None` if the form has no more slots.
    slot: Option<&'static Slot>,
}

pub fn place(statement: &Statement, form: &Form) -> Option<Placement> {
    try_place(statement, form).ok()
}

/// The items must come in the order of the slots. An optional slot that does not take the next item stays empty.
fn try_place(statement: &Statement, form: &Form) -> Result<Placement, Misfit> {
    let classes = Class::all_in(statement.machine.dialect);
    let (mut placement, mut next) = (Placement::new(), 0);
    for slot in form.slots() {
        if next < statement.items.len() && fits(statement, next, slot, classes) {
            placement.push(Some(next as u8));
            next += 1;
        } else if slot.is_optional {
            placement.push(None);
        } else {
            return Err(Misfit { item: next, slot: Some(slot) });
        }
    }
    if next == statement.items.len() { Ok(placement) } else { Err(Misfit { item: next, slot: None }) }
}

fn fits(statement: &Statement, position: usize, slot: &Slot, classes: &[Class]) -> bool {
    match (&statement.items[position].content, slot.takes) {
        (Content::Value(value), Takes::Value { class, format, wrappers }) => {
            is_in_class(value, classes[usize::from(class)])
                && !negates_half_double(value, format)
                && (takes_modifiers(wrappers, value) || can_fold(statement, position, value, format, classes, class))
        }
        (Content::Named(Named::Off, _), Takes::Value { class, .. }) => {
            classes[usize::from(class)].has(Kind::Off) && statement.mnemonic.opcode().has(Prop::EXP)
        }
        (Content::Named(written, value), Takes::Named(name) | Takes::List { name, .. }) => {
            named::fits(name, *written, *value)
        }
        (Content::Word(written), Takes::Word(word)) => *written == Form::word(word),
        _ => false,
    }
}

fn is_in_class(value: &Value, class: Class) -> bool {
    class.has(value.kind)
        && match value.term {
            Term::Register(reg) if reg.bank() != Bank::Special => class.has_width(reg.dwords()),
            // The assembler lets `src_scc` and its kin pass for a barrier's number, and encodes something else.
            Term::Register(_) => class.widths().next().is_some() || !class.has(Kind::Small),
            _ => true,
        }
}

fn takes_modifiers(wrappers: Wrappers, value: &Value) -> bool {
    match wrappers {
        Wrappers::None => value.modifiers.is_empty(),
        Wrappers::Float => !value.modifiers.contains(SourceModifiers::SEXT),
        Wrappers::Integer => (value.modifiers - SourceModifiers::SEXT).is_empty(),
    }
}

/// An integer literal is only the high half of a double, so the assembler refuses `neg` and `abs` on it.
fn negates_half_double(value: &Value, format: Format) -> bool {
    format == Format::F64
        && !value.modifiers.is_empty()
        && matches!(value.term, Term::Constant(Constant::Integer(_)))
        && !matches!(value.kind, Kind::Small | Kind::SmallNegative | Kind::InlineF64Bits)
}

/// Where another encoding has bits for a modifier, one that has none applies it to its literal instead.
fn can_fold(
    statement: &Statement,
    position: usize,
    value: &Value,
    format: Format,
    classes: &[Class],
    class: u8,
) -> bool {
    let has_bits = |form: &Form| {
        let takes = form.slots().get(position).map(|slot| slot.takes);
        form.dialects.contains(statement.machine.dialect)
            && matches!(takes, Some(Takes::Value { wrappers, .. }) if takes_modifiers(wrappers, value))
    };
    let is_inline_double = format == Format::F64 && matches!(value.term, Term::Constant(Constant::Integer(_)));
    matches!(value.term, Term::Constant(_))
        && !is_inline_double
        && format.is_source()
        && classes[usize::from(class)].has(Kind::Unsigned16)
        && statement.mnemonic.forms().iter().any(has_bits)
}

/// The fault is where the forms that fit longest stop fitting.
pub fn explain<'f>(statement: &Statement, forms: impl Iterator<Item = &'f Form>) -> ParseError {
    let misfits: Vec<_> = forms.filter_map(|form| try_place(statement, form).err()).collect();
    let furthest = misfits.iter().map(|misfit| misfit.item).max().unwrap_or(0);
    let wanted: Vec<_> = misfits.iter().filter(|it| it.item == furthest).filter_map(|it| it.slot).collect();
    let classes = Class::all_in(statement.machine.dialect);
    let class_of = |slot: &&Slot| match slot.takes {
        Takes::Value { class, .. } => Some(classes[usize::from(class)]),
        _ => None,
    };
    let class = wanted.iter().filter_map(class_of).reduce(Class::union);
    let mut expected: Vec<_> = class.map(describe).unwrap_or_default();
    for word in wanted.iter().filter_map(|slot| describe_word(slot)) {
        if !expected.contains(&word) && expected.len() < MOST_ALTERNATIVES {
            expected.push(word);
        }
    }
    let expected = expected.join(" or ");
    let mnemonic = &statement.code[statement.word.clone()];
    let Some(item) = statement.items.get(furthest) else {
        let end = statement.code.trim_ascii_end().len();
        return ParseError::new(statement.word.start..end, format!("`{mnemonic}` needs more after this: {expected}"));
    };
    let text = &statement.code[item.bytes.clone()];
    if class.is_some_and(|class| class.has(Kind::Small))
        && let Some(name) = undefined_in(statement, item)
    {
        let message = not_defined(&name);
        return ParseError { kind: ErrorKind::UndefinedSymbol(name), bytes: item.bytes.clone(), message };
    }
    let gpu = statement.machine.subtarget.gpu();
    let message = match (&item.content, class) {
        (Content::Value(value), Some(class)) if is_in_class(value, class) && !value.modifiers.is_empty() => {
            format!("this operand of `{mnemonic}` cannot have the modifier in `{text}`")
        }
        (Content::Value(value), Some(class)) if is_misaligned(value, class) => statement.machine.misaligned(text),
        (Content::Named(name, _), _) if repeats(&statement.items[..furthest], *name) => {
            format!("`{text}` repeats a modifier")
        }
        (Content::Named(name, _), None) if name.is_modifier() => {
            format!(
                "`{mnemonic}` cannot have `{text}` here on {gpu}; check the operands, and the order of the modifiers"
            )
        }
        _ if expected.is_empty() => format!("`{mnemonic}` takes no further operand or modifier like `{text}` on {gpu}"),
        _ => format!("`{text}` does not fit here: on {gpu}, `{mnemonic}` takes {expected}"),
    };
    ParseError::new(item.bytes.clone(), message)
}

const MOST_ALTERNATIVES: usize = 6;

fn repeats(earlier: &[Item], name: Named) -> bool {
    name.is_modifier() && earlier.iter().any(|item| matches!(item.content, Content::Named(own, _) if own == name))
}

fn undefined_in(statement: &Statement, item: &Item) -> Option<String> {
    let Content::Value(Value { term: Term::Symbolic(expression), .. }) = &item.content else { return None };
    statement.symbols.first_undefined(expression)
}

fn is_misaligned(value: &Value, class: Class) -> bool {
    let Term::Register(reg) = value.term else { return false };
    let even = if value.kind == Kind::OddVgpr { Kind::Vgpr } else { Kind::Agpr };
    matches!(value.kind, Kind::OddVgpr | Kind::OddAgpr) && class.has(even) && class.has_width(reg.dwords())
}

fn describe_word(slot: &Slot) -> Option<String> {
    match slot.takes {
        Takes::Word(word) => Some(format!("`{}`", Form::word(word))),
        _ => slot.name().map(named::describe),
    }
}

/// Such as "2 VGPRs", "2 SGPRs" and "an inline constant".
fn describe(class: Class) -> Vec<String> {
    let widths: Vec<_> = class.widths().map(|width| width.to_string()).collect();
    let mut parts = Vec::new();
    for (kind, one, many) in
        [(Kind::Vgpr, "a VGPR", "VGPRs"), (Kind::Agpr, "an AGPR", "AGPRs"), (Kind::Sgpr, "an SGPR", "SGPRs")]
    {
        if class.has(kind) {
            parts.push(if widths == ["1"] { one.to_owned() } else { format!("{} {many}", widths.join(", ")) });
        }
    }
    if class.has(Kind::Half) {
        parts.push("half a VGPR".to_owned());
    }
    if parts.is_empty() {
        parts.extend(
            register::specials(|kind| class.has(kind)).take(2).map(|reg| format!("`{}`", register::spell(reg))),
        );
    }
    let constants = [
        (Kind::Unsigned32, "a 32-bit constant"),
        (Kind::Unsigned16, "a 16-bit constant"),
        (Kind::Byte, "an 8-bit constant"),
        (Kind::Small, "an inline constant"),
    ];
    parts.extend(constants.iter().find(|(kind, _)| class.has(*kind)).map(|(_, text)| (*text).to_owned()));
    parts
}
