//! Which rule of `docs/hardware.md` a missing wait breaks, and in what words a warning names its guess.

use crate::audit::MissingWait;
use crate::audit::hardware::{Access, Doubt, Hold, Place, Stream};

/// What is said of a doubt.
pub struct Caveat {
    /// When the wait is needed, as a clause of the headline.
    pub condition: &'static str,
    pub reason: &'static str,
    anchor: &'static str,
}

impl Caveat {
    pub fn of(doubt: Doubt) -> Self {
        let (anchor, condition, reason) = match doubt {
            Doubt::Flat => (
                "flat",
                "if a FLAT access reaches LDS",
                "A FLAT address may be in memory or in LDS, and the text does not say which. If every FLAT access here stays in memory, this is safe.",
            ),
            Doubt::FlatInMemory => (
                "flat",
                "if a later FLAT access goes to global memory",
                "A FLAT access counts on lgkmcnt too, but one that does not reach LDS can give that count back at once, ahead of older LDS reads. This is safe only if it does reach LDS.",
            ),
            Doubt::LdsAddress => (
                "loads-into-lds",
                "if the addresses overlap",
                "The audit could not tell whether the addresses meet. It follows them from constants and from the work-item's id, but not through memory or a kernel's arguments.",
            ),
            Doubt::Replay => (
                "replay",
                "if accesses can be replayed",
                "An access that faults is issued again from its registers, the exec mask among them. Where XNACK replay is off, this is safe.",
            ),
            Doubt::UntakenBranch => (
                "replay",
                "if accesses can be replayed and a branch that is not taken does not drain xcnt, which is disputed upstream",
                "A jump waits for all addresses to be translated. LLVM after release 22 takes every branch to do so; a report against it says that one which falls through does not. llc 22 waits here. Where XNACK replay is off, this is safe.",
            ),
            Doubt::SamplerOrder => (
                "overwriting-a-result",
                "unless samples and loads write their registers in order",
                "Before gfx10 both lower vmcnt in order, but no source says that their results also land in order. LLVM and ACO both wait.",
            ),
            Doubt::Halves => (
                "halves-of-a-register",
                "if 16-bit loads of two kinds disturb each other, as LLVM assumes",
                "LLVM waits here to work round a fault of the hardware. AMD's manuals describe the halves as separate.",
            ),
            Doubt::BarrierId => (
                "barriers-and-scc",
                "unless the barrier that was waited for is the same",
                "Only a wait on the same barrier shows that its answer is in SCC, and this instruction does not name its barrier. llc 22 waits on kmcnt.",
            ),
            Doubt::Caller => (
                "calls",
                "unless every caller waits",
                "LLVM's calling convention lets a caller leave loads in flight, and has the callee wait on entry. An entry function needs no such wait.",
            ),
            Doubt::Callee => (
                "calls",
                "unless the callee waits",
                "A call on the way does not follow LLVM's calling convention, so its callee need not wait on entry.",
            ),
            Doubt::Unknown => (
                "unknown-instructions",
                "depending on what an unknown instruction does",
                "An instruction on the way is not known. This is safe if that is counted, or stays in order, as its author expects.",
            ),
            Doubt::Path => (
                "paths-that-cannot-run",
                "if its path can run, which was not confirmed",
                "This function has too many paths to follow the values of its registers along each. If the branches on this one cannot all go this way, it is safe.",
            ),
        };
        Self { condition, reason, anchor }
    }
}

/// The rule in a sentence, where the count alone does not explain the finding.
pub fn special_rule(missing: &MissingWait) -> Option<&'static str> {
    Some(match (missing.touch.place, missing.stream) {
        (Place::OtherHalf(_), _) => "A 16-bit load of one half of a register can disturb the other half.",
        (_, Stream::UnorderedSample) => {
            "This kernel's descriptor has memory ordering off, so samples and loads lower vmcnt in any order."
        }
        (_, Stream::Barrier(_)) => "A barrier answers in SCC late. A wait on the same barrier would show that it has.",
        (_, Stream::DualSourceExport) => "Dual-source blend exports keep no order with colour exports.",
        _ => return None,
    })
}

/// The anchor in `docs/hardware.md`.
pub fn anchor(missing: &MissingWait) -> &'static str {
    match (missing.doubt, missing.touch.access, missing.stream) {
        (None | Some(Doubt::Caller), Access::Fence(_), _) => "fences",
        (Some(doubt), ..) => Caveat::of(doubt).anchor,
        (_, Access::Return, _) => "calls",
        _ if missing.hold == Hold::Read => "late-reads",
        _ if matches!(missing.touch.place, Place::OtherHalf(_)) => "halves-of-a-register",
        (.., Stream::Barrier(_)) => "barriers-and-scc",
        (.., Stream::Scalar | Stream::Message) => "scalar-memory",
        (_, Access::Write, _) => "overwriting-a-result",
        (.., Stream::Lds | Stream::Gds | Stream::Parameter) => "lds",
        _ => "vector-memory",
    }
}
