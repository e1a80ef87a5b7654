//! What one lane can observe and change: its memory, and the functions that it calls.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The upper words of the flat addresses of LDS and of scratch memory.
pub const LDS: u64 = 0x1111;
pub const SCRATCH: u64 = 0x2222;

pub fn scramble(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct World {
    /// By flat address: the bytes that differ from what they were at first.
    changed: BTreeMap<u64, u8>,
    calls: Vec<(String, Vec<u32>)>,
}

impl World {
    pub fn load(&self, address: u64, bytes: u64) -> u64 {
        let byte = |at: u64| self.changed.get(&at).copied().unwrap_or(scramble(at) as u8);
        (0..bytes).map(|index| u64::from(byte(address + index)) << (8 * index)).sum()
    }

    pub fn store(&mut self, address: u64, bytes: u64, value: u64) {
        for (at, byte) in (address..address + bytes).zip(value.to_le_bytes()) {
            _ = if byte == scramble(at) as u8 { self.changed.remove(&at) } else { self.changed.insert(at, byte) };
        }
    }

    /// Returns the old value. The operation has its name in LLVM IR.
    pub fn update(&mut self, address: u64, bytes: u64, operation: &str, value: u64) -> u64 {
        let old = self.load(address, bytes);
        let is_less = (old << (64 - 8 * bytes)).cast_signed() < (value << (64 - 8 * bytes)).cast_signed();
        let new = match operation {
            "xchg" => value,
            "add" => old.wrapping_add(value),
            "sub" => old.wrapping_sub(value),
            "and" => old & value,
            "nand" => !(old & value),
            "or" => old | value,
            "xor" => old ^ value,
            "max" => [old, value][usize::from(is_less)],
            "min" => [value, old][usize::from(is_less)],
            "umax" => old.max(value),
            "umin" => old.min(value),
            "uinc_wrap" => [old.wrapping_add(1), 0][usize::from(old >= value)],
            "udec_wrap" => [old.wrapping_sub(1), value][usize::from(old == 0 || old > value)],
            "usub_cond" => old.checked_sub(value).unwrap_or(old),
            "usub_sat" => old.saturating_sub(value),
            _ => panic!("no atomic `{operation}`"),
        };
        self.store(address, bytes, new);
        old
    }

    pub fn swap(&mut self, address: u64, bytes: u64, expected: u64, new: u64) -> u64 {
        let old = self.load(address, bytes);
        self.store(address, bytes, if old == expected { new } else { old });
        old
    }

    pub fn call(&mut self, callee: &str, words: Vec<u32>) -> u64 {
        self.calls.push((callee.to_owned(), words));
        scramble(&self.calls)
    }
}
