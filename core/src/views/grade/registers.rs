//! Gives the virtual registers of an answer the names that they have in the lesson.
//!
//! Names are spelling, and llc numbers the nameless by first mention, so that a move renumbers them. A register is
//! known instead by a hash of its first definition, and of those of the registers that this reads.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::statement::Speller;
use crate::ir::{Function, InstId, VirtReg};
use crate::versions::machine::Machine;

pub fn own_names(function: &Function) -> Vec<String> {
    let names = function.virts().iter().enumerate();
    names.map(|(number, info)| info.name.as_deref().map_or_else(|| number.to_string(), str::to_owned)).collect()
}

/// A register that the lesson lacks keeps its own name, unless that is taken.
pub fn names(start: &Machine, answer: &Machine) -> Vec<String> {
    let given: FxHashMap<_, _> = identities(start).into_iter().zip(own_names(&start.run.input)).collect();
    let known: Vec<_> = identities(answer).iter().map(|identity| given.get(identity)).collect();
    let taken: FxHashSet<_> = known.iter().flatten().copied().collect();
    let name = |(known, own): (&Option<&String>, String)| match known {
        Some(name) => name.to_string(),
        None if taken.contains(&own) => format!("{own}'"),
        None => own,
    };
    known.iter().zip(own_names(&answer.run.input)).map(name).collect()
}

/// For each register, its hash, and how many earlier ones have the same.
fn identities(machine: &Machine) -> Vec<(u64, u32)> {
    let mut nameless = machine.run.input.clone();
    nameless.virts_mut().iter_mut().for_each(|info| info.name = Some("".into()));
    let mut definitions = FxHashMap::default();
    for id in nameless.all_insts() {
        for (position, reg) in nameless[id].defs().filter_map(|def| def.reg.virt()).enumerate() {
            definitions.entry(reg).or_insert((id, position));
        }
    }
    let speller = Speller::new(&nameless, &machine.run.target.subtarget);
    let mut hasher = Hasher { function: &nameless, speller, definitions, hashes: FxHashMap::default() };
    let mut counts = FxHashMap::default();
    let identity = |number: usize| {
        let hash = hasher.hash(VirtReg(number as u32));
        (hash, *counts.entry(hash).and_modify(|count| *count += 1).or_insert(0))
    };
    (0..nameless.virts().len()).map(identity).collect()
}

struct Hasher<'a> {
    function: &'a Function,
    speller: Speller<'a>,
    /// The instruction, and which of its results.
    definitions: FxHashMap<VirtReg, (InstId, usize)>,
    hashes: FxHashMap<VirtReg, u64>,
}

impl Hasher<'_> {
    /// It recurses once for each instruction at most, and a lesson has few.
    fn hash(&mut self, reg: VirtReg) -> u64 {
        let Some((id, position)) = self.definitions.remove(&reg) else {
            // It is hashed already, or has no definition, or is being hashed and leads back to itself by a `PHI`.
            return self.hashes.get(&reg).copied().unwrap_or_default();
        };
        let inst = &self.function[id];
        let sources: Vec<u64> = inst.uses().filter_map(|used| used.reg.virt()).map(|reg| self.hash(reg)).collect();
        let hash = FxBuildHasher.hash_one((self.speller.spell(inst, &|_| String::new()), position, sources));
        self.hashes.insert(reg, hash);
        hash
    }
}
