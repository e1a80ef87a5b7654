//! The operands that are lists of `name(value)`: those of `s_waitcnt`, `s_wait_alu` and `s_delay_alu`. Each may be a
//! number instead.

use super::super::cursor::Cursor;
use super::super::{Machine, Result};
use super::write_choice;
use crate::target::{Counter, DelayField, DepCtr, Wait, WaitLayout, op};

/// The counters of `s_waitcnt`, in the order in which they are printed.
const COUNTERS: [(&str, Counter); 3] = [("vmcnt", Counter::Load), ("expcnt", Counter::Exp), ("lgkmcnt", Counter::Ds)];

const DEPENDENCY_PREFIX: &str = "depctr_";

/// Reads to the end of the statement. Spaces, commas or `&` come between the entries.
fn read_list(cursor: &mut Cursor, entry: &mut dyn FnMut(&mut Cursor) -> Result<()>) -> Result<()> {
    loop {
        entry(cursor)?;
        cursor.expect(b')')?;
        let is_continued = cursor.eat(b'&') || cursor.eat(b',');
        if !is_continued && cursor.is_at_end() {
            return Ok(());
        }
    }
}

fn layout(machine: Machine) -> WaitLayout {
    WaitLayout::of(op::S_WAITCNT, machine.subtarget).expect("s_waitcnt is a wait")
}

pub fn read_counts(cursor: &mut Cursor) -> Result<i64> {
    if !cursor.sees_name_before(b'(') {
        return cursor.integer();
    }
    let (mut wait, subtarget) = (Wait::NONE, cursor.machine.subtarget);
    read_list(cursor, &mut |cursor| {
        let (start, name) = (cursor.position(), cursor.peek_word());
        let plain = name.strip_suffix("_sat").unwrap_or(name);
        let found = COUNTERS.iter().find(|(own, _)| *own == plain);
        let counter = found.ok_or_else(|| cursor.error("this must be `vmcnt`, `expcnt` or `lgkmcnt`"))?.1;
        cursor.word();
        cursor.expect(b'(')?;
        let (count, max) = (cursor.integer()?, counter.max(subtarget));
        let fitting = u32::try_from(count).ok().filter(|&count| count <= max);
        if fitting.is_none() && plain == name {
            cursor.eat(b')');
            let limit = if count < 0 { "at least 0".to_owned() } else { format!("at most {max}") };
            let message = format!("`{name}({count})` does not fit on {}, where it is {limit}", subtarget.gpu());
            return Err(cursor.error_since(start, message));
        }
        // Of two counts for one counter, the assembler keeps the last.
        wait.set(counter, Some(fitting.unwrap_or(max)));
        Ok(())
    })?;
    Ok(layout(cursor.machine).encode(wait, subtarget))
}

pub fn write_counts(out: &mut String, immediate: i64, machine: Machine) {
    let all = layout(machine).decode(immediate);
    let wait = Wait::of(op::S_WAITCNT, immediate, machine.subtarget).filter(|wait| !wait.is_empty()).unwrap_or(all);
    let counts = COUNTERS.iter().filter_map(|(name, counter)| Some(format!("{name}({})", wait.get(*counter)?)));
    out.push_str(&counts.collect::<Vec<_>>().join(" "));
}

pub fn read_dependencies(cursor: &mut Cursor) -> Result<i64> {
    if !cursor.sees_name_before(b'(') {
        return cursor.integer_in(-0x8000..=0xffff, "the immediate");
    }
    let subtarget = cursor.machine.subtarget;
    let (mut immediate, mut seen) = (DepCtr::idle(subtarget), Vec::new());
    read_list(cursor, &mut |cursor| {
        let name = cursor.peek_word();
        let field = DepCtr::all_on(subtarget).find(|field| name.strip_prefix(DEPENDENCY_PREFIX) == Some(field.name));
        let field = field.ok_or_else(|| cursor.lacking())?;
        if seen.contains(&field) {
            return Err(cursor.error(format!("`{name}` is given twice")));
        }
        seen.push(field);
        cursor.word();
        cursor.expect(b'(')?;
        immediate = field.set(immediate, cursor.integer_in(0..=field.max().into(), name)? as u32);
        Ok(())
    })?;
    Ok(immediate)
}

pub fn write_dependencies(out: &mut String, immediate: i64, machine: Machine) {
    let (immediate, idle) = (immediate & 0xffff, DepCtr::idle(machine.subtarget));
    if immediate & !idle != 0 {
        return out.push_str(&format!("{immediate:#x}"));
    }
    let fields =
        DepCtr::all_on(machine.subtarget).filter(|field| immediate == idle || field.get(immediate) != field.max());
    let fields = fields.map(|field| format!("{DEPENDENCY_PREFIX}{}({})", field.name, field.get(immediate)));
    out.push_str(&fields.collect::<Vec<_>>().join(" "));
}

pub fn read_delay(cursor: &mut Cursor) -> Result<i64> {
    if !cursor.sees_name_before(b'(') {
        return cursor.integer();
    }
    let mut immediate = 0;
    loop {
        let field = &DelayField::ALL[cursor.choice(&DelayField::ALL.map(|field| field.name))? as usize];
        cursor.expect(b'(')?;
        immediate |= cursor.choice(field.values)? << field.shift;
        cursor.expect(b')')?;
        if !cursor.eat(b'|') {
            return Ok(immediate);
        }
    }
}

pub fn write_delay(out: &mut String, immediate: i64) {
    let mut separator = "";
    for field in DelayField::ALL {
        let value = field.get(immediate);
        if value != 0 {
            out.extend([std::mem::replace(&mut separator, " | "), field.name, "("]);
            write_choice(out, field.values, value);
            out.push(')');
        }
    }
    if separator.is_empty() {
        out.push('0');
    }
}
