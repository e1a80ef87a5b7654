//! Immediates that are written with names: `.Vmcnt_0_Lgkmcnt_0`, `.VaVdst_0`, `.id0_VALU_DEP_1`.

use std::fmt::Write;

use crate::ir::Dialect;
use crate::target::{Counter, DelayField, DepCtr, Opcode, Subtarget, Wait, WaitLayout, op};

const NOTHING: &str = ".AllOff";

/// The fields of `S_WAITCNT_DEPCTR`, in the order in which they are printed.
const DEPENDENCY_FIELDS: [&str; 7] = ["VaVdst", "VaSdst", "VaSsrc", "HoldCnt", "VmVsrc", "VaVcc", "SaSdst"];

pub fn is_wait(mnemonic: &str) -> bool {
    !mnemonic.starts_with(".id0_")
}

/// The counters that an opcode's immediate names.
fn counters(opcode: Opcode) -> &'static [(&'static str, Counter)] {
    match opcode {
        op::S_WAITCNT | op::S_WAITCNT_soft => {
            &[("Vmcnt", Counter::Load), ("Expcnt", Counter::Exp), ("Lgkmcnt", Counter::Ds)]
        }
        op::S_WAIT_LOADCNT_DSCNT => &[("Loadcnt", Counter::Load), ("Dscnt", Counter::Ds)],
        _ => &[],
    }
}

fn dependency_fields(subtarget: &Subtarget) -> impl Iterator<Item = (&'static str, u32, u32)> {
    DEPENDENCY_FIELDS.into_iter().filter_map(|name| {
        let field = DepCtr::all_on(subtarget).find(|field| field.name.replace('_', "").eq_ignore_ascii_case(name))?;
        Some((name, field.shift, field.max()))
    })
}

/// Writes `value` with names if the dialect does so for this opcode, and returns whether it did.
pub fn write(out: &mut String, opcode: Opcode, value: i64, dialect: Dialect, subtarget: &Subtarget) -> bool {
    if opcode == op::S_DELAY_ALU {
        write_delay(out, value);
        return true;
    }
    if !dialect.named_waits {
        return false;
    }
    let fields: Vec<(&str, u32)> = match WaitLayout::of(opcode, subtarget) {
        _ if opcode == op::S_WAITCNT_DEPCTR => {
            let field =
                |(name, shift, max)| Some((name, (value >> shift) as u32 & max)).filter(|(_, count)| *count < max);
            dependency_fields(subtarget).filter_map(field).collect()
        }
        Some(layout) if !counters(opcode).is_empty() => {
            let count =
                |counter: Counter| layout.decode(value).get(counter).filter(|&count| count < counter.max(subtarget));
            counters(opcode).iter().filter_map(|&(name, counter)| Some((name, count(counter)?))).collect()
        }
        _ => return false,
    };
    if fields.is_empty() {
        out.push_str(NOTHING);
    }
    for (index, (name, count)) in fields.into_iter().enumerate() {
        _ = write!(out, "{}{name}_{count}", if index == 0 { '.' } else { '_' });
    }
    true
}

/// The immediate that a wait's mnemonic stands for on this GPU.
pub fn parse_wait(mnemonic: &str, opcode: Opcode, subtarget: &Subtarget) -> Result<i64, String> {
    let mut fields: Vec<(&str, u32)> = match opcode {
        op::S_WAITCNT_DEPCTR => dependency_fields(subtarget).map(|(name, _, max)| (name, max)).collect(),
        _ => counters(opcode).iter().map(|&(name, counter)| (name, counter.max(subtarget))).collect(),
    };
    if fields.is_empty() {
        return Err(format!("`{opcode}` takes a number, not `{mnemonic}`"));
    }
    let mut parts = mnemonic[1..].split('_');
    while mnemonic != NOTHING
        && let Some(name) = parts.next()
    {
        let Some(index) = fields.iter().position(|(known, _)| *known == name) else {
            let known: Vec<&str> = fields.iter().map(|(name, _)| *name).collect();
            return Err(format!("`{opcode}` has no counter `{name}`; it has {}", known.join(", ")));
        };
        let max = fields[index].1;
        let count = parts.next().and_then(|count| count.parse().ok()).filter(|&count| count <= max);
        fields[index].1 = count.ok_or_else(|| format!("`{name}` needs a count up to {max} on {}", subtarget.gpu()))?;
    }
    let counts = fields.into_iter().map(|(_, count)| count);
    Ok(match WaitLayout::of(opcode, subtarget) {
        Some(layout) => {
            let waits = counters(opcode).iter().zip(counts).map(|((_, counter), count)| Wait::on(*counter, count));
            layout.encode(waits.fold(Wait::NONE, Wait::combine), subtarget)
        }
        None => dependency_fields(subtarget).zip(counts).map(|((_, shift, _), count)| i64::from(count << shift)).sum(),
    })
}

/// The immediate that [`write_delay`] writes as `mnemonic`.
pub fn parse_delay(mnemonic: &str) -> Option<i64> {
    let names = mnemonic.strip_prefix(".id0_")?;
    let (first, rest) = names.split_once("_skip_").unwrap_or((names, "SAME_id1_NONE"));
    let (skip, second) = rest.split_once("_id1_")?;
    let encode = |(name, field): (&str, DelayField)| {
        let code = if name == "NONE" { 0 } else { field.values.iter().position(|own| *own == name)? };
        Some((code as i64) << field.shift)
    };
    [first, skip, second].into_iter().zip(DelayField::ALL).map(encode).sum()
}

/// MIR has its own names for the dependences of `S_DELAY_ALU`.
fn write_delay(out: &mut String, value: i64) {
    let dependence = |code: i64| match code {
        0 => "NONE".to_owned(),
        1..=4 => format!("VALU_DEP_{code}"),
        5..=7 => format!("TRANS32_DEP_{}", code - 4),
        _ => format!("SALU_CYCLE_{}", code - 8),
    };
    _ = write!(out, ".id0_{}", dependence(DelayField::FIRST.get(value)));
    let second = DelayField::SECOND.get(value);
    let skip = match DelayField::SKIP.get(value) {
        0 if second == 0 => return,
        0 => "SAME".to_owned(),
        1 => "NEXT".to_owned(),
        skip => format!("SKIP_{}", skip - 1),
    };
    _ = write!(out, "_skip_{skip}_id1_{}", dependence(second));
}
