//! `BasicAA`: what the embedded IR alone says about two pointers. This is all the alias analysis that the scheduler has
//! when it runs alone.
//!
//! Two accesses are disjoint if they are in different objects, if one is too large for the other's object, or if they
//! have one base and the difference of their offsets keeps them apart. A `phi` or a `select` is disjoint from what all
//! of its choices are. Text that is not understood is a pointer to anywhere.

mod captures;
mod sum;
#[cfg(test)]
mod tests;
mod value;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::MemOperand;
use crate::llvm_ir::Facts;
use crate::llvm_ir::facts::IrFunction;
pub use captures::Captures;
use sum::Sum;
use value::Layout;
pub use value::Value;

/// LLVM follows a pointer back through this many offsets and casts.
const SEARCH_DEPTH: usize = 10;
/// Bounds on the choices that one question may look into, and on the types that one layout may.
const CHOICE_FUEL: u32 = 32;
const TYPE_FUEL: u32 = 200;

pub struct Pointers<'a> {
    facts: &'a Facts,
    function: Option<IrFunction<'a>>,
    captures: &'a Captures,
    known: RefCell<FxHashMap<Value<'a>, Rc<Known<'a>>>>,
}

/// A pointer and a size. With no size, it is anywhere in the pointer's object.
type Location<'a> = (Value<'a>, Option<u64>);

struct Known<'a> {
    sum: Sum<'a>,
    /// What it is derived from by offsets and casts.
    object: Value<'a>,
    kind: Kind<'a>,
    /// The size of the object.
    bytes: Option<u64>,
}

#[derive(PartialEq)]
enum Kind<'a> {
    Global,
    /// An `alloca`, or a `noalias` argument or result: nothing outside the function knows it.
    FunctionLocal,
    Argument,
    Choice(Vec<Value<'a>>),
    /// It comes from memory, a call or a number, so it is no address that the function has kept to itself.
    EscapeSource,
    Other,
}

impl Kind<'_> {
    fn is_identified(&self) -> bool {
        matches!(self, Self::Global | Self::FunctionLocal)
    }
}

impl<'a> Pointers<'a> {
    pub fn new(facts: &'a Facts, function: &str, captures: &'a Captures) -> Self {
        Self { facts, function: facts.function(function), captures, known: RefCell::default() }
    }

    fn known(&self, pointer: Value<'a>) -> Rc<Known<'a>> {
        let learn = || {
            let mut object = pointer;
            for _ in 0..SEARCH_DEPTH {
                let Some(step) = object.expression(self.function) else { break };
                let next = if step.opcode == "getelementptr" { step.operand(1) } else { step.same_address() };
                let Some(next) = next else { break };
                object = next;
            }
            let (kind, ty) = self.classify(object);
            let bytes = ty.and_then(|ty| Layout::of(self.facts, ty, &mut { TYPE_FUEL })).map(|layout| layout.bytes);
            Rc::new(Known { sum: self.sum(pointer), object, kind, bytes })
        };
        self.known.borrow_mut().entry(pointer).or_insert_with(learn).clone()
    }

    /// What kind of object a value is, and its type if that fixes its size.
    fn classify(&self, object: Value<'a>) -> (Kind<'a>, Option<&'a str>) {
        let is_noalias = |text: &str| text.split(' ').any(|word| word == "noalias" || word.starts_with("byval"));
        match (object, object.expression(self.function)) {
            (Value::Global(name), _) => {
                let definition = self.facts.global(name).unwrap_or_default();
                let (linkage, ty) = definition.split_once("global ").or(definition.split_once("constant ")).unzip();
                let is_final = linkage.is_some_and(|words| {
                    !["extern", "weak", "linkonce", "common"].iter().any(|word| words.contains(word))
                });
                let kind = if linkage.is_some() { Kind::Global } else { Kind::Other };
                (kind, if is_final { ty } else { None })
            }
            (_, Some(step)) => match step.opcode {
                "alloca" => {
                    let is_single = step.items.iter().skip(1).all(|item| item.starts_with('a'));
                    (Kind::FunctionLocal, if is_single { step.items.first().copied() } else { None })
                }
                "call" if step.items.first().and_then(|call| call.split('@').next()).is_some_and(is_noalias) => {
                    (Kind::FunctionLocal, None)
                }
                "load" | "call" | "inttoptr" | "extractvalue" | "extractelement" => (Kind::EscapeSource, None),
                _ => (step.choices().map_or(Kind::Other, Kind::Choice), None),
            },
            (Value::Local(name), None) => match self.function.and_then(|function| function.parameter(name)) {
                Some(parameter) => (if is_noalias(parameter) { Kind::FunctionLocal } else { Kind::Argument }, None),
                None => (Kind::Other, None),
            },
            (Value::Constant(_), None) => (Kind::Other, None),
        }
    }

    /// What a pointer is derived from by offsets and casts, unless that is `poison`.
    pub fn underlying_object(&self, pointer: Value<'a>) -> Option<Value<'a>> {
        Some(self.known(pointer).object).filter(|object| !object.is_undefined())
    }

    /// All the objects that a pointer may point into, if each is known to be distinct from any other object.
    pub fn identified_objects(&self, pointer: Value<'a>) -> Option<Vec<Value<'a>>> {
        let (mut objects, mut seen, mut open) = (Vec::new(), FxHashSet::default(), vec![pointer]);
        while let Some(known) = open.pop().map(|pointer| self.known(pointer)) {
            match &known.kind {
                Kind::Argument | Kind::EscapeSource | Kind::Other => return None,
                _ if !seen.insert(known.object) => {}
                Kind::Choice(choices) => open.extend(choices),
                Kind::Global | Kind::FunctionLocal => objects.push(known.object),
            }
        }
        Some(objects)
    }

    /// Whether two memory operands are sure to touch different bytes.
    pub fn are_disjoint(&self, a: &'a MemOperand, b: &'a MemOperand) -> bool {
        // Each access is taken to start at its pointer, and stretched so that it keeps its distance from the other.
        let place = |memory: &'a MemOperand| {
            let lead = memory.offset.abs_diff(a.offset.min(b.offset));
            Some((Value::of(memory.pointer.as_ref()?)?, memory.bytes().and_then(|bytes| bytes.checked_add(lead))))
        };
        place(a).zip(place(b)).is_some_and(|(a, b)| self.is_no_alias(a, b, &mut { CHOICE_FUEL }))
    }

    fn is_no_alias(&self, a: Location<'a>, b: Location<'a>, fuel: &mut u32) -> bool {
        let (one, other) = (self.known(a.0), self.known(b.0));
        if one.object.is_undefined() && one.object == a.0 || other.object.is_undefined() && other.object == b.0 {
            return true;
        }
        let outgrows = |size: Option<u64>, known: &Known| size.zip(known.bytes).is_some_and(|(size, room)| size > room);
        if outgrows(a.1, &other) || outgrows(b.1, &one) {
            return true;
        }
        if one.sum.base == other.sum.base {
            let (Some(size), Some(other_size)) = (a.1, b.1) else { return false };
            return one.sum.minus(&other.sum).is_some_and(|distance| self.misses(&distance, size, other_size));
        }
        let are_distinct = match (&one.kind, &other.kind) {
            (Kind::FunctionLocal, Kind::Argument) | (Kind::Argument, Kind::FunctionLocal) => true,
            (Kind::FunctionLocal, Kind::EscapeSource) => !self.is_captured(one.object),
            (Kind::EscapeSource, Kind::FunctionLocal) => !self.is_captured(other.object),
            (one, other) => one.is_identified() && other.is_identified(),
        };
        one.object != other.object && are_distinct
            || one.object.is_undefined() != other.object.is_undefined()
            || starts_past(&one, &other, b.1)
            || starts_past(&other, &one, a.1)
            || self.choices_differ((&one, a), (&other, b), fuel)
    }

    fn choices_differ(
        &self,
        one: (&Known<'a>, Location<'a>),
        other: (&Known<'a>, Location<'a>),
        fuel: &mut u32,
    ) -> bool {
        let ((known, place), (rest, rest_place)) =
            if matches!(one.0.kind, Kind::Choice(_)) { (one, other) } else { (other, one) };
        let (Kind::Choice(choices), Some(left)) = (&known.kind, fuel.checked_sub(1)) else { return false };
        *fuel = left;
        // A choice that is derived from the `phi` itself stays in the same objects, but may be anywhere in them.
        let sources: Vec<_> =
            choices.iter().copied().filter(|&source| self.known(source).object != known.object).collect();
        let is_exact = place.0 == known.object && sources.len() == choices.len() && rest_place.0 == rest.object;
        let (size, rest_place) = if is_exact { (place.1, rest_place) } else { (None, (rest.object, None)) };
        !sources.is_empty() && sources.into_iter().all(|source| self.is_no_alias((source, size), rest_place, fuel))
    }
}

/// Whether `one` could only meet an access of `size` bytes at `other` if its own base lay before `other`'s object.
fn starts_past(one: &Known, other: &Known, size: Option<u64>) -> bool {
    let is_plain = one.sum.in_bounds && one.sum.terms.is_empty() && other.sum.terms.is_empty();
    let lead = i128::from(one.sum.offset) - i128::from(other.sum.offset);
    is_plain
        && other.kind.is_identified()
        && other.sum.base == other.object
        && size.is_some_and(|size| lead >= size.into())
}
