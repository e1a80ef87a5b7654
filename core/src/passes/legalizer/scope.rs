//! Synchronisation scopes: their names, and the numbers that stand for them in `ATOMIC_FENCE`.

use crate::llvm_ir::Facts;

/// The threads that an atomic operation synchronises with, narrowest first: LLVM's `SIAtomicScope`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Thread,
    Wavefront,
    Workgroup,
    Cluster,
    Agent,
    System,
}

impl Scope {
    const ALL: [Self; 6] = [Self::Thread, Self::Wavefront, Self::Workgroup, Self::Cluster, Self::Agent, Self::System];

    pub fn name(self) -> &'static str {
        match self {
            Self::Thread => "singlethread",
            Self::Wavefront => "wavefront",
            Self::Workgroup => "workgroup",
            Self::Cluster => "cluster",
            Self::Agent => "agent",
            Self::System => "system",
        }
    }
}

/// What a `syncscope("...")` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SyncScope {
    pub scope: Scope,
    /// With `one-as`, each address space is ordered within itself only.
    pub one_address_space: bool,
}

impl SyncScope {
    pub(super) const NARROWEST: Self = Self { scope: Scope::Thread, one_address_space: false };

    pub(super) fn named(name: &str) -> Option<Self> {
        let (scope, one_address_space) = match name {
            "" | "one-as" => return Some(Self { scope: Scope::System, one_address_space: !name.is_empty() }),
            _ => name.strip_suffix("-one-as").map_or((name, false), |scope| (scope, true)),
        };
        let scope = Scope::ALL.into_iter().find(|known| *known != Scope::System && known.name() == scope)?;
        Some(Self { scope, one_address_space })
    }

    /// Of two scopes on one instruction, LLVM keeps the first if it covers the second, and otherwise takes the second.
    pub(super) fn then(self, next: Self) -> Self {
        if self.scope >= next.scope && (next.one_address_space || !self.one_address_space) { self } else { next }
    }
}

/// The target's scopes, in the order in which LLVM gives numbers to those that the input has not named.
const TARGET_SCOPES: [&str; 10] = [
    "agent",
    "workgroup",
    "wavefront",
    "cluster",
    "one-as",
    "agent-one-as",
    "workgroup-one-as",
    "wavefront-one-as",
    "singlethread-one-as",
    "cluster-one-as",
];

/// The name of the scope with this number. The system scope's is empty.
pub(super) fn name_of(number: i64, ir: &Facts) -> Option<&str> {
    let named = ir.sync_scopes().iter().map(String::as_str);
    let others = TARGET_SCOPES.into_iter().filter(|scope| !ir.sync_scopes().iter().any(|name| name == scope));
    // LLVM keeps the number in a byte.
    ["singlethread", ""].into_iter().chain(named).chain(others).nth((number & 0xff) as usize)
}
