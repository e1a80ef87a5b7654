//! Delta debugging, one trial at a time.
//!
//! Each phase lists its cuts, and tries them all at once, then by halves, quarters and so on down to one by one.
//! A trial that keeps the symptom is kept. The phases repeat until a whole round gains nothing, so that in the end
//! no single cut can be made.

use super::sketch::{Cut, Phase, Sketch};
use crate::ir::Function;

pub struct Search {
    pub best: Sketch,
    phase: usize,
    /// Those of this phase that have not been made.
    cuts: Vec<Cut>,
    chunk: usize,
    position: usize,
    gained: bool,
}

impl Search {
    pub fn new(function: &Function) -> Self {
        let best = Sketch::of(function);
        let cuts = best.cuts(function, Phase::ALL[0]);
        Self { best, phase: 0, chunk: cuts.len(), cuts, position: 0, gained: false }
    }

    /// Makes one trial. False if there is none left to make.
    pub fn step(&mut self, function: &Function, keeps_symptom: impl FnOnce(&Sketch) -> bool) -> bool {
        while self.position >= self.cuts.len() {
            self.position = 0;
            if self.chunk > 1 && !self.cuts.is_empty() {
                self.chunk = self.chunk.min(self.cuts.len()).div_ceil(2);
                continue;
            }
            if self.phase + 1 == Phase::ALL.len() && !std::mem::take(&mut self.gained) {
                self.cuts.clear();
                return false;
            }
            self.phase = (self.phase + 1) % Phase::ALL.len();
            self.cuts = self.best.cuts(function, Phase::ALL[self.phase]);
            self.chunk = self.cuts.len();
        }
        let tried = self.position..self.cuts.len().min(self.position + self.chunk);
        let trial = self.best.with(&self.cuts[tried.clone()], function);
        if trial != self.best && keeps_symptom(&trial) {
            self.best = trial;
            self.cuts.drain(tried);
            self.gained = true;
        } else {
            self.position = tried.end;
        }
        true
    }
}
