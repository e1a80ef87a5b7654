//! Checks a function's keys and values against the schema. A misspelt key would otherwise leave a default in force.

use std::sync::LazyLock;

use super::schema::{self, Kind, Known, Table};
use super::{Flat, Key, Scalar};
use crate::ir::Diagnostic;
use crate::syntax::mir::indent::Header;
use crate::syntax::quotable;

/// With more than this in one function, the text is some other kind of YAML.
const MAX_UNKNOWN_KEYS: usize = 50;

static ALL_KEYS: LazyLock<Vec<Known>> = LazyLock::new(schema::all_keys);

/// The spellings that LLVM's YAML reader takes.
const TRUE: [&str; 11] = ["true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"];
const FALSE: [&str; 11] = ["false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF"];

/// Whether `name` is a key at some level below the top.
pub fn is_nested_key(name: &str) -> bool {
    ALL_KEYS.iter().any(|known| known.name == name && !known.parent.is_empty())
}

/// A mapping that is being checked.
struct Level {
    parent: &'static str,
    table: Table,
    /// A bit for each key of the table that the mapping has had.
    seen: u64,
}

/// Also respells each boolean and number in the one way that passes read.
pub fn check(Flat { keys, scalars }: &mut Flat, header: &Header, diagnostics: &mut Vec<Diagnostic>) {
    let mut unknown: Vec<&str> = Vec::new();
    let mut levels = vec![Level { parent: "", table: schema::FUNCTION, seen: 0 }];
    for (at, key) in keys.iter().enumerate() {
        levels.truncate(key.depth + 1);
        // What is under a key that is unknown, or of any shape, has no level.
        let Some(level) = levels.get_mut(key.depth) else { continue };
        if key.starts_item {
            level.seen = 0;
        }
        let span = || header.span(key.start.line, key.start.column, key.name.chars().count());
        let Some(index) = level.table.iter().position(|(name, _)| *name == key.name) else {
            // A later release may add a key to each item of a long list.
            if unknown.contains(&&*key.name) {
                continue;
            }
            unknown.push(&key.name);
            if unknown.len() > MAX_UNKNOWN_KEYS {
                diagnostics.push(Diagnostic::error(span(), "this function has too many unknown keys; is it MIR?"));
                return;
            }
            diagnostics.push(match nearest(&key.name, level) {
                Some(message) => Diagnostic::error(span(), message),
                None => Diagnostic::warning(span(), format!("LLVM 22 has no key `{}`; it is ignored", key.name)),
            });
            continue;
        };
        let (name, kind) = level.table[index];
        let is_repeated = level.seen & 1 << index != 0;
        level.seen |= 1 << index;

        let next = keys.get(at + 1);
        let end = next.map_or(scalars.len(), |next| next.scalars_before);
        let values = &mut scalars[key.scalars_before..end];
        if is_repeated {
            diagnostics.push(Diagnostic::error(span(), format!("`{name}` is given twice; remove one")));
        } else if !holds(kind, values, next.filter(|next| next.depth > key.depth)) {
            let message = format!("`{name}` takes {}", describe(kind));
            diagnostics.push(match values.first().filter(|scalar| !is_null(scalar)) {
                Some(Scalar { value, start, .. }) => {
                    let span = header.span(start.line, start.column, value.chars().count());
                    Diagnostic::error(span, format!("{message}, not `{}`", quotable(value)))
                }
                None => Diagnostic::error(span(), message),
            });
        }
        if let Kind::Map(table) | Kind::List(table) = kind {
            levels.push(Level { parent: name, table, seen: 0 });
        }
    }
}

fn is_null(scalar: &Scalar) -> bool {
    matches!(&*scalar.value, "" | "~" | "null" | "<none>")
}

/// Whether a key's own scalars, and the first key under it, are of this kind.
fn holds(kind: Kind, values: &mut [Scalar], inner: Option<&Key>) -> bool {
    match (kind, values, inner) {
        (Kind::Any, ..) => true,
        (Kind::Map(_), values, _) => values.iter().all(is_null) && inner.is_none_or(|key| !key.starts_item),
        (Kind::List(_), values, _) => values.iter().all(is_null) && inner.is_none_or(|key| key.starts_item),
        (_, _, Some(_)) => false,
        (Kind::Texts, ..) | (Kind::Text, [_], _) => true,
        (_, [scalar], _) if scalar.value == "<none>" => true,
        (Kind::OneOf(words), [scalar], _) => words.contains(&&*scalar.value),
        (Kind::Bool, [scalar], _) => {
            if TRUE.contains(&&*scalar.value) {
                scalar.value = "true".into();
            } else if FALSE.contains(&&*scalar.value) {
                scalar.value = "false".into();
            } else {
                return false;
            }
            true
        }
        (Kind::Signed | Kind::Unsigned, [scalar], _) => {
            if let Some(number) = scalar.value.strip_prefix("0x").and_then(|hex| u64::from_str_radix(hex, 16).ok()) {
                scalar.value = number.to_string().into();
            }
            scalar.value.parse::<u64>().is_ok() || matches!(kind, Kind::Signed) && scalar.value.parse::<i64>().is_ok()
        }
        _ => false,
    }
}

fn describe(kind: Kind) -> String {
    match kind {
        Kind::Bool => "`true` or `false`".into(),
        Kind::Unsigned => "a whole number from 0 up".into(),
        Kind::Signed => "a whole number".into(),
        Kind::Text | Kind::Any => "one value".into(),
        Kind::OneOf(words) => format!("one of `{}`", words.join("`, `")),
        Kind::Texts => "a list of values".into(),
        Kind::Map(table) => format!("keys such as `{}:`, indented below it", table[0].0),
        Kind::List(table) => format!("a list of items such as `- {{ {}: ... }}`", table[0].0),
    }
}

/// What to say of an unknown key that is close to a known one, at this level or at another.
fn nearest(name: &str, level: &Level) -> Option<String> {
    // One slip is allowed in a short key, and up to three in a long one.
    let slips = |known: &str| {
        let allowed = (known.len() / 5).clamp(1, 3);
        let is_comparable = name.len().abs_diff(known.len()) <= allowed;
        is_comparable.then(|| distance(name, known)).filter(|&slips| slips <= allowed)
    };
    let here = level.table.iter().map(|&(name, _)| Known { name, parent: level.parent });
    let close = here.chain(ALL_KEYS.iter().copied()).filter_map(|known| Some((slips(known.name)?, known)));
    let (_, known) = close.min_by_key(|(slips, known)| (known.parent != level.parent, *slips))?;
    let place = match known.parent {
        parent if parent == level.parent => {
            return Some(format!("unknown key `{name}`; did you mean `{}`?", known.name));
        }
        "" => "at the top level".to_owned(),
        parent => format!("under `{parent}`"),
    };
    Some(format!("`{name}` is no key here; `{}` belongs {place}", known.name))
}

/// How many letters must be added, dropped, changed or swapped with the next. Case does not count.
fn distance(one: &str, other: &str) -> usize {
    let (one, other) = (one.to_ascii_lowercase().into_bytes(), other.to_ascii_lowercase().into_bytes());
    let mut costs = vec![vec![0; other.len() + 1]; one.len() + 1];
    for row in 0..=one.len() {
        for column in 0..=other.len() {
            if row == 0 || column == 0 {
                costs[row][column] = row + column;
                continue;
            }
            let change = costs[row - 1][column - 1] + usize::from(one[row - 1] != other[column - 1]);
            let mut cost = change.min(costs[row - 1][column] + 1).min(costs[row][column - 1] + 1);
            if row > 1 && column > 1 && one[row - 1] == other[column - 2] && one[row - 2] == other[column - 1] {
                cost = cost.min(costs[row - 2][column - 2] + 1);
            }
            costs[row][column] = cost;
        }
    }
    costs[one.len()][other.len()]
}
