//! The cache policy: `glc slc dlc`, `sc0 nt sc1` on gfx942, and `th:` with `scope:` from gfx12 on.

use std::fmt::Write;

use super::super::cursor::Cursor;
use super::super::{Machine, Result};
use crate::target::cpol::{DLC, GLC, SC1, SCOPE, SCOPE_SYS, SLC, TH};
use crate::target::syntax::Vocabulary;
use crate::target::{Feature, Generation, Opcode, Prop};

/// An atomic returns the old value: `glc`, `sc0` or `TH_ATOMIC_RETURN`.
pub const RETURNS: i64 = GLC;
pub const SCC: i64 = SC1;

const SCOPE_SHIFT: i64 = 3;

pub const NON_VOLATILE: i64 = 1 << 5;
pub const SCALE_OFFSET: i64 = 1 << 11;

// What the spelling of a hint says besides its bits. The rules check these, and MIR does not have them.
const FOR_LOAD: i64 = 1 << 7;
const FOR_STORE: i64 = 1 << 8;
const FOR_ATOMIC: i64 = 1 << 9;
pub const SPELLED_BYPASS: i64 = 1 << 10;
pub const ENCODED: i64 = !(FOR_LOAD | FOR_STORE | FOR_ATOMIC | SPELLED_BYPASS);

/// In system scope this hint bypasses the caches.
pub const BYPASS: i64 = 3;

const SCOPES: [&str; 4] = ["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"];

/// The hints of one kind of access.
pub struct Hints {
    pub prefix: &'static str,
    pub mark: i64,
    /// By their bits.
    names: [&'static str; 8],
}

static LOADS: Hints =
    Hints { prefix: "TH_LOAD_", mark: FOR_LOAD, names: ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""] };
static STORES: Hints =
    Hints { prefix: "TH_STORE_", mark: FOR_STORE, names: ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"] };
static ATOMICS: Hints = Hints {
    prefix: "TH_ATOMIC_",
    mark: FOR_ATOMIC,
    names: ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""],
};
const CASCADES: i64 = 4;

pub fn hints_of(opcode: Opcode) -> &'static Hints {
    let reads_only_lds = opcode.has(Prop::ASYNC_STORE | Prop::TENSOR_STORE);
    if opcode.has(Prop::ATOMIC_RET | Prop::ATOMIC_NO_RET) {
        &ATOMICS
    } else if opcode.has(Prop::MAY_STORE) && (reads_only_lds || !opcode.has(Prop::MAY_LOAD)) {
        &STORES
    } else {
        &LOADS
    }
}

/// The words before gfx12, in the order in which they are printed.
fn words(is_scalar: bool, machine: Machine) -> impl Iterator<Item = (&'static str, i64)> {
    let words = if machine.subtarget.has(Feature::Gfx940Insts) && !is_scalar {
        [("sc0", RETURNS), ("nt", SLC), ("dlc", DLC), ("sc1", SCC)]
    } else {
        [("glc", RETURNS), ("slc", SLC), ("dlc", DLC), ("scc", SCC)]
    };
    words.into_iter().filter(move |(_, bit)| match *bit {
        DLC => machine.is_from(Generation::Gfx10),
        SCC => machine.subtarget.has(Feature::Gfx90aInsts),
        _ => true,
    })
}

/// The words of any GPU.
const ALL_WORDS: [&str; 11] = ["glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "th", "scope", "nv", "scale_offset"];

/// Reads all the words of a policy, if one is next. No comma may come between them.
pub fn read(cursor: &mut Cursor, vocabulary: &Vocabulary) -> Result<Option<i64>> {
    let (mut bits, mut seen) = (0, 0);
    loop {
        let word = cursor.peek_word();
        let plain = word.strip_prefix("no").unwrap_or(word);
        if !ALL_WORDS.contains(&plain) {
            return Ok((seen != 0).then_some(bits));
        }
        let (before, machine) = (*cursor, cursor.machine);
        let (field, value) = if machine.is_from(Generation::Gfx12) {
            read_field(cursor, plain)?
        } else {
            let found = words(vocabulary.is_scalar, machine).find(|(own, _)| *own == plain);
            let bit = found.ok_or_else(|| cursor.lacking())?.1;
            cursor.word();
            (bit, bit)
        };
        if seen & field != 0 {
            return Err(before.error(format!("`{plain}` is given twice")));
        }
        seen |= field;
        bits |= if word == plain { value } else { 0 };
    }
}

/// The bits of one field of a gfx12 policy, and their value.
fn read_field(cursor: &mut Cursor, plain: &str) -> Result<(i64, i64)> {
    if cursor.eat_with("scope", b':') {
        let is_name = cursor.rest.starts_with(|c: char| c.is_ascii_alphabetic());
        let scope = if is_name { cursor.choice(&SCOPES)? } else { cursor.integer_in(0..=3, "a scope")? };
        return Ok((SCOPE, scope << SCOPE_SHIFT));
    } else if cursor.eat_with("th", b':') {
        let hint =
            hint_named(cursor.peek_word()).ok_or_else(|| cursor.error("this must be a hint such as `TH_LOAD_NT`"))?;
        cursor.word();
        return Ok((TH, hint));
    }
    let bit = match plain {
        "nv" => NON_VOLATILE,
        "scale_offset" => SCALE_OFFSET,
        _ => return Err(cursor.lacking()),
    };
    cursor.word();
    Ok((bit, bit))
}

fn hint_named(word: &str) -> Option<i64> {
    let Some((hints, name)) =
        [&LOADS, &STORES, &ATOMICS].iter().find_map(|it| Some((*it, word.strip_prefix(it.prefix)?)))
    else {
        return (word == "TH_DEFAULT").then_some(0);
    };
    let bits = match name {
        "BYPASS" if hints.mark != FOR_ATOMIC => BYPASS | SPELLED_BYPASS,
        "RT_RETURN" if hints.mark == FOR_ATOMIC => RETURNS,
        _ => hints.names.iter().position(|own| *own == name && !name.is_empty())? as i64,
    };
    Some(bits | hints.mark)
}

pub fn write(out: &mut String, bits: i64, opcode: Opcode, machine: Machine) {
    if !machine.is_from(Generation::Gfx12) {
        let set = words(opcode.has(Prop::SMRD), machine).filter(|(_, bit)| bits & bit != 0);
        return out.extend(set.flat_map(|(word, _)| [" ", word]));
    }
    if bits & SCALE_OFFSET != 0 {
        out.push_str(" scale_offset");
    }
    let (hint, scope, hints) = (bits & TH, (bits & SCOPE) >> SCOPE_SHIFT, hints_of(opcode));
    let name = match hints.mark {
        // An atomic can cascade only beyond a shader engine.
        FOR_ATOMIC if hint & CASCADES != 0 && scope < 2 => "",
        FOR_LOAD | FOR_STORE if hint == BYPASS && bits & SCOPE == SCOPE_SYS => "BYPASS",
        _ => hints.names[hint as usize],
    };
    match name {
        _ if hint == 0 => {}
        "" if hints.mark == FOR_ATOMIC => _ = write!(out, " th:{}{hint:#x}", hints.prefix),
        "" => _ = write!(out, " th:{hint:#x}"),
        _ => out.extend([" th:", hints.prefix, name]),
    }
    if scope != 0 {
        out.extend([" scope:", SCOPES[scope as usize]]);
    }
    if bits & NON_VOLATILE != 0 {
        out.push_str(" nv");
    }
}
