//! A [`State`] for each block, in little memory.

use rustc_hash::FxHashMap;

use super::StepId;
use super::state::{Claim, Pending, State};
use crate::analysis::{Packed, Trail};
use crate::ir::BlockId;
use crate::target::Counter;

pub struct States {
    blocks: Vec<Packed<7>>,
    /// A row has a claim's number. The wait that retired it has a column of its own, and is not in these.
    claims: Vec<Numbered>,
    numbers: FxHashMap<Numbered, u32>,
}

type Numbered = (Claim, Option<Counter>);

impl States {
    /// With nothing in flight.
    pub fn new(blocks: usize) -> Self {
        Self { blocks: vec![Packed::default(); blocks], claims: Vec::new(), numbers: FxHashMap::default() }
    }

    pub fn set(&mut self, block: BlockId, state: &[Pending]) {
        let row = |&Pending { claim, age, later_stages, retired_at, producer, trail }: &Pending| {
            let (wait, counter) = claim.retired_by.unzip();
            let number =
                *self.numbers.entry((Claim { retired_by: None, ..claim }, counter)).or_insert_with_key(|key| {
                    self.claims.push(*key);
                    self.claims.len() as u32 - 1
                });
            let stages = u32::from_le_bytes(later_stages);
            [number, code(wait), age.into(), stages, retired_at.into(), code(producer), trail.0]
        };
        self.blocks[block.index()] = Packed::new(&state.iter().map(row).collect::<Vec<_>>());
    }

    pub fn get(&self, block: BlockId) -> State {
        let pending = |[number, wait, age, stages, retired_at, producer, trail]: [u32; 7]| {
            let (claim, counter) = self.claims[number as usize];
            Pending {
                claim: Claim { retired_by: step(wait).zip(counter), ..claim },
                age: age as u8,
                later_stages: stages.to_le_bytes(),
                retired_at: retired_at as u8,
                producer: step(producer),
                trail: Trail(trail),
            }
        };
        State(self.blocks[block.index()].rows().into_iter().map(pending).collect())
    }
}

fn code(step: Option<StepId>) -> u32 {
    step.map_or(0, |step| step.0 + 1)
}

fn step(code: u32) -> Option<StepId> {
    code.checked_sub(1).map(StepId)
}
