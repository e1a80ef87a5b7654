//! Where llc does not search for a row as the row is written.

use crate::hazards::Hazard;

#[derive(Clone, Copy, Debug, Default)]
pub struct Departures {
    /// How far back it looks, if that is not the row's own reach. As it enters each block once, a longer search can
    /// hide a shorter path.
    pub limit: Option<u32>,
    pub measure: Measure,
    /// It looks at no further operand once one lacks exactly this much, though gfx950 can need one more.
    pub satisfied_at: Option<u32>,
    /// It tries the row's cases in turn and takes the first that has a producer, not the one that needs most.
    pub first_case_only: bool,
    /// It takes the LDS address of an asynchronous load for a result, as that operand is called `vdst` too.
    pub misreads_lds_address: bool,
    /// The scheduler does not ask about it.
    pub unknown_to_scheduler: bool,
    /// The pass does not look for it at an instruction that has a hazard on `$m0`.
    pub skipped_for_m0_readers: bool,
}

/// The instruction by which llc chooses the distance. It always counts from the nearest producer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measure {
    /// The producer on the last path that had one.
    #[default]
    LastProducer,
    /// The last of the producer's class that it passed, whatever its registers.
    LastOfClass,
    /// The slowest of the producer's class that it passed, whatever its registers.
    SlowestOfClass,
}

impl Departures {
    pub fn of(hazard: &Hazard) -> Self {
        let none = Self::default();
        let gfx908 = Self { limit: Some(18), ..none };
        let gfx90a = Self { limit: Some(19), ..none };
        match hazard.name {
            "mfma-agpr-src-c" | "mfma-agpr-src-ab" => gfx908,
            "acc-write-src-c" | "acc-write-src-ab" | "acc-write-acc-move" => gfx908,
            "mfma-acc-read" | "mfma-acc-write" => Self { measure: Measure::SlowestOfClass, ..gfx908 },
            "src-c-acc-write" => Self { measure: Measure::SlowestOfClass, ..none },
            "acc-read-memory" | "valu-acc-move-memory" => Self { skipped_for_m0_readers: true, ..none },
            "valu-mfma" | "dot-read" | "dot-accumulate" => gfx90a,
            "mfma-src-c" | "mfma-src-ab" => Self { measure: Measure::LastOfClass, satisfied_at: Some(19), ..gfx90a },
            "mfma-read" | "mfma-write" => Self { satisfied_at: Some(19), ..gfx90a },
            "vgpr-permlane" | "exec-permlane" => Self { unknown_to_scheduler: true, ..none },
            "trans-coexecution" => Self { misreads_lds_address: true, ..none },
            "wmma-coexecution-wmma" => Self { first_case_only: true, ..none },
            "wmma-coexecution-valu" => Self { first_case_only: true, misreads_lds_address: true, ..none },
            _ => none,
        }
    }
}
