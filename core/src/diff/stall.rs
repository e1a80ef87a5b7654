//! What waits and nops hold a wave up for, in a form that can be compared.

use crate::ir::Inst;
use crate::records::Strictness;
use crate::target::{Counter, DepCtr, Opcode, Subtarget, Wait, op};

/// What one wait or `S_NOP` asks for, or several that follow each other. The default asks for nothing, and so stands
/// for a wait that is not there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stall {
    pub wait: Wait,
    /// The immediate of `S_WAITCNT_DEPCTR`.
    pub alu: Option<i64>,
    /// `S_WAITCNT_lds_direct`, which the wait pass turns into a wait for the loads into LDS.
    pub lds_direct: bool,
    /// Those of `S_NOP`.
    pub wait_states: u32,
}

impl Stall {
    /// `None` for an instruction that is no wait and no nop.
    pub fn new(opcode: Opcode, immediate: i64, subtarget: &Subtarget) -> Option<Self> {
        let on = |counter| Self { wait: Wait::on(counter, immediate as u32).effective(subtarget), ..Self::default() };
        Some(match opcode {
            op::S_NOP => Self { wait_states: u32::from(immediate as u16) + 1, ..Self::default() },
            op::S_WAITCNT_DEPCTR => Self { alu: Some(immediate), ..Self::default() },
            op::S_WAITCNT_lds_direct => Self { lds_direct: true, ..Self::default() },
            op::S_WAIT_ASYNCCNT => on(Counter::Async),
            op::S_WAIT_TENSORCNT => on(Counter::Tensor),
            _ => Self { wait: Wait::of(opcode, immediate, subtarget)?, ..Self::default() },
        })
    }

    pub fn of(inst: &Inst, subtarget: &Subtarget) -> Option<Self> {
        Self::new(inst.opcode, inst.first_imm().unwrap_or(0), subtarget)
    }

    /// Whether it is for the ALUs, and not for memory.
    pub fn is_for_hazards(&self) -> bool {
        self.alu.is_some() || self.wait_states > 0
    }

    /// A [bit](Counter::bit) for each counter that it waits on.
    pub fn counters(&self) -> u16 {
        let direct = if self.lds_direct { Counter::Load.bit() } else { 0 };
        self.wait.iter().fold(direct, |all, (counter, _)| all | counter.bit())
    }

    /// This, and `next` right after it.
    #[must_use]
    pub fn then(self, next: Self, subtarget: &Subtarget) -> Self {
        let both = self.alu.zip(next.alu).map(|(first, second)| DepCtr::combined(first, second, subtarget));
        Self {
            wait: self.wait.combine(next.wait),
            alu: both.or(self.alu).or(next.alu),
            lds_direct: self.lds_direct || next.lds_direct,
            wait_states: self.wait_states.saturating_add(next.wait_states),
        }
    }

    /// Goes by the numbers alone, and not by what is in flight at either.
    pub fn compared_with(self, earlier: Self, subtarget: &Subtarget) -> Strictness {
        match (self.exceeds(earlier, subtarget), earlier.exceeds(self, subtarget)) {
            (false, false) => Strictness::Same,
            (true, false) => Strictness::Stricter,
            (false, true) => Strictness::Weaker,
            (true, true) => Strictness::Mixed,
        }
    }

    /// Whether it asks for anything that `other` does not.
    fn exceeds(self, other: Self, subtarget: &Subtarget) -> bool {
        self.wait.combine(other.wait) != other.wait
            || (self.lds_direct && !other.lds_direct)
            || self.wait_states > other.wait_states
            || DepCtr::all_on(subtarget).any(|field| self.alu_count(field) < other.alu_count(field))
    }

    fn alu_count(self, field: DepCtr) -> u32 {
        self.alu.map_or(field.max(), |immediate| field.get(immediate))
    }

    /// `vmcnt(1) lgkmcnt(0)`, `va_vdst(0)`, `3 wait states` or `no wait`.
    pub fn spelling(self, subtarget: &Subtarget) -> String {
        let mut words = vec![self.wait.spelling(subtarget)];
        let fields = DepCtr::all_on(subtarget).filter(|&field| self.alu_count(field) < field.max());
        words.extend(fields.map(|field| format!("{}({})", field.name, self.alu_count(field))));
        words.extend(self.lds_direct.then(|| "lds_direct".to_owned()));
        match self.wait_states {
            0 => {}
            1 => words.push("1 wait state".to_owned()),
            count => words.push(format!("{count} wait states")),
        }
        words.retain(|word| !word.is_empty());
        if words.is_empty() { "no wait".to_owned() } else { words.join(" ") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::target::{Gpu, Os};

    /// The immediates are those that `llvm-mc -show-encoding` gives.
    #[test]
    fn runs_of_waits_are_compared_counter_by_counter() {
        use Strictness::*;
        type Run<'a> = &'a [(Opcode, i64)];
        let (vmcnt_0, vmcnt_1, lgkmcnt_0, both) = (0x0f70, 0x0f71, 0xc07f, 0x0070);
        let cases: [(&str, Run, Run, Strictness, &str); 9] = [
            ("gfx942", &[(op::S_WAITCNT, vmcnt_1)], &[(op::S_WAITCNT, vmcnt_0)], Stricter, "vmcnt(0)"),
            ("gfx942", &[(op::S_WAITCNT, both)], &[(op::S_WAITCNT, vmcnt_0)], Weaker, "vmcnt(0)"),
            ("gfx942", &[(op::S_WAITCNT, vmcnt_0)], &[(op::S_WAITCNT, lgkmcnt_0)], Mixed, "lgkmcnt(0)"),
            ("gfx942", &[(op::S_WAITCNT, vmcnt_1)], &[], Weaker, "no wait"),
            ("gfx942", &[], &[(op::S_WAITCNT, 0xcf7f)], Same, "no wait"),
            ("gfx942", &[(op::S_NOP, 1)], &[(op::S_NOP, 0), (op::S_NOP, 1)], Stricter, "3 wait states"),
            ("gfx1200", &[(op::S_WAITCNT_DEPCTR, 0x0f9f)], &[(op::S_WAITCNT_DEPCTR, 0x3f9f)], Weaker, "va_vdst(3)"),
            ("gfx1250", &[(op::S_WAIT_ASYNCCNT, 1)], &[(op::S_WAIT_ASYNCCNT, 0)], Stricter, "asynccnt(0)"),
            (
                "gfx1200",
                &[(op::S_WAIT_LOADCNT_DSCNT, 0x0102)],
                &[(op::S_WAIT_LOADCNT, 1), (op::S_WAIT_DSCNT, 2)],
                Same,
                "loadcnt(1) dscnt(2)",
            ),
        ];
        for (gpu, earlier, later, strictness, spelling) in cases {
            let subtarget = &Subtarget::new(Gpu::named(gpu), Os::Unknown, "").0;
            let [earlier, later] = [earlier, later].map(|run| {
                let stalls = run.iter().map(|&(opcode, immediate)| Stall::new(opcode, immediate, subtarget).unwrap());
                stalls.fold(Stall::default(), |all, next| all.then(next, subtarget))
            });
            assert_eq!((later.compared_with(earlier, subtarget), &*later.spelling(subtarget)), (strictness, spelling));
        }
    }
}
