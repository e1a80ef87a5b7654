//! A function's YAML fields, flattened to their keys and scalars.

mod check;
mod printed;
pub mod schema;

use std::borrow::Cow;

use saphyr_parser::{Event, Marker, Parser};

pub use self::check::{check, is_nested_key};
use self::schema::known_key;
use crate::syntax::{MAX_NESTING, too_deep};

/// The [weight](crate::syntax::density) of a key or a value. Those of real fields are longer.
const SCALAR_WEIGHT: usize = 6;

/// The weight that a function's keys and values may have, however short they are.
const ALLOWANCE: usize = 100_000;

/// Each value has a copy of the keys that lead to it.
const MAX_PATH_BYTES: usize = 256;

/// A line of the fields, from 1, and a character of it, from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

/// A scalar, with the keys that lead to it and the item of the top-level list that it is in.
#[derive(Debug, PartialEq)]
pub struct Scalar<'t> {
    /// The top-level key.
    pub section: &'static str,
    pub item: Option<u32>,
    /// The keys below the top-level one, joined by dots.
    pub path: Cow<'t, str>,
    pub value: Cow<'t, str>,
    pub start: Place,
}

#[derive(Debug, PartialEq)]
pub struct Key<'t> {
    pub name: Cow<'t, str>,
    /// How many keys it is under.
    pub depth: usize,
    /// Whether it is the first key of an item of a list.
    pub starts_item: bool,
    /// Its own scalars follow these, up to the next key's.
    pub scalars_before: usize,
    pub start: Place,
}

/// Both lists are in the order of the text.
#[derive(Debug, Default, PartialEq)]
pub struct Flat<'t> {
    pub keys: Vec<Key<'t>>,
    pub scalars: Vec<Scalar<'t>>,
}

/// Adds the keys and scalars of `text`, up to its first error.
pub fn flatten<'t>(text: &'t str, flat: &mut Flat<'t>) -> Result<(), (Place, String)> {
    if printed::flatten(text, flat).is_some() {
        return Ok(());
    }
    // A list that grows is copied, and takes three times its size meanwhile.
    let most = text.len() / SCALAR_WEIGHT + 1;
    *flat = Flat { keys: Vec::with_capacity(most), scalars: Vec::with_capacity(most) };
    parse(text, flat)
}

/// A mapping or a sequence that is being read.
enum Open<'t> {
    Mapping { key: Option<Cow<'t, str>> },
    Sequence { index: u32 },
}

fn parse<'t>(text: &'t str, Flat { keys, scalars }: &mut Flat<'t>) -> Result<(), (Place, String)> {
    let place = |at: &Marker| Place { line: at.line(), column: at.col() };
    let is_too_many = |values: usize| SCALAR_WEIGHT * values > text.len().max(ALLOWANCE);
    let refusal = |at| (at, "these fields have far more values, or longer keys, than llc's; are they MIR?".to_owned());
    // The parser holds all the tokens of a list in brackets before it gives the first.
    if is_too_many(text.matches(',').count()) {
        return Err(refusal(Place { line: 1, column: 0 }));
    }
    let mut open: Vec<Open<'t>> = Vec::new();
    let (mut section, mut starts_item) = ("", false);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| (place(error.marker()), format!("bad YAML: {}", error.info())))?;
        let has_long_path = scalars.last().is_some_and(|last| last.path.len() > MAX_PATH_BYTES);
        if has_long_path || is_too_many(keys.len() + scalars.len()) {
            return Err(refusal(place(&span.start)));
        }
        match (event, open.as_mut_slice()) {
            (Event::MappingStart(..) | Event::SequenceStart(..), open) if open.len() == MAX_NESTING => {
                return Err((place(&span.start), too_deep()));
            }
            (Event::MappingStart(..), outer) => {
                starts_item = matches!(outer.last(), Some(Open::Sequence { .. }));
                open.push(Open::Mapping { key: None });
            }
            (Event::SequenceStart(..), _) => open.push(Open::Sequence { index: 0 }),
            (Event::Scalar(text, ..), [outer @ .., Open::Mapping { key: key @ None }]) => {
                if outer.is_empty() {
                    section = known_key(&text).unwrap_or("");
                }
                keys.push(Key {
                    name: text.clone(),
                    depth: outer.iter().filter(|open| matches!(open, Open::Mapping { .. })).count(),
                    starts_item: std::mem::take(&mut starts_item),
                    scalars_before: scalars.len(),
                    start: place(&span.start),
                });
                *key = Some(text);
            }
            (Event::Scalar(value, ..), [_, inner @ ..]) => {
                let item = if let Some(Open::Sequence { index }) = inner.first() { Some(*index) } else { None };
                let keys =
                    inner.iter().filter_map(|open| if let Open::Mapping { key } = open { key.clone() } else { None });
                scalars.push(Scalar { section, item, path: path(keys), value, start: place(&span.start) });
                step(&mut open);
            }
            (Event::MappingEnd | Event::SequenceEnd, _) => {
                open.pop();
                step(&mut open);
            }
            (Event::Alias(_), _) => {
                return Err((place(&span.start), "llc reads no YAML alias; write the value".into()));
            }
            _ => {}
        }
    }
    Ok(())
}

fn path<'t>(keys: impl Iterator<Item = Cow<'t, str>>) -> Cow<'t, str> {
    keys.reduce(|outer, inner| [&*outer, &*inner].join(".").into()).unwrap_or_default()
}

/// Moves past a value that has been read whole.
fn step(open: &mut [Open]) {
    match open.last_mut() {
        Some(Open::Mapping { key }) => *key = None,
        Some(Open::Sequence { index }) => *index += 1,
        None => {}
    }
}
