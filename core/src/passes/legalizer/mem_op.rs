//! What an instruction asks of the memory model, from its memory operands or, for a fence, its operands and tags.

use super::scope::{self, Scope, SyncScope};
use crate::ir::{AddressSpace, Inst, MemFlags, Metadata, Operand, Ordering};
use crate::llvm_ir::Facts;
use crate::passes::Context;
use crate::target::{Feature, Generation, Prop, Subtarget, op};

bitflags::bitflags! {
    /// A set of kinds of memory: LLVM's `SIAtomicAddrSpace`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct AddrSpaces: u8 {
        const GLOBAL = 1;
        const LDS = 1 << 1;
        const SCRATCH = 1 << 2;
        const GDS = 1 << 3;
        /// Constant memory, and whatever else has no atomics.
        const OTHER = 1 << 4;
    }
}

impl AddrSpaces {
    const FLAT: Self = Self::GLOBAL.union(Self::LDS).union(Self::SCRATCH);
    const ATOMIC: Self = Self::FLAT.union(Self::GDS);

    fn of(space: AddressSpace) -> Self {
        match space {
            AddressSpace::FLAT => Self::FLAT,
            AddressSpace::GLOBAL
            | AddressSpace::BUFFER_FAT_POINTER
            | AddressSpace::BUFFER_RESOURCE
            | AddressSpace::BUFFER_STRIDED_POINTER => Self::GLOBAL,
            AddressSpace::LOCAL => Self::LDS,
            AddressSpace::PRIVATE => Self::SCRATCH,
            AddressSpace::REGION => Self::GDS,
            _ => Self::OTHER,
        }
    }

    /// The widest scope whose threads can all reach some of this memory.
    fn widest_scope(self) -> Scope {
        match self - Self::SCRATCH {
            shared if shared.is_empty() => Scope::Thread,
            Self::LDS => Scope::Workgroup,
            shared if (Self::LDS | Self::GDS).contains(shared) => Scope::Agent,
            _ => Scope::System,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Load,
    Store,
    ReadModifyWrite,
    Fence,
}

#[derive(Clone, Copy, Debug)]
pub struct Atomic {
    pub ordering: Ordering,
    /// Of a compare-and-swap that fails.
    pub failure: Option<Ordering>,
    /// The scope that is implemented: no wider than the memory reaches, and one that the GPU has.
    pub scope: Scope,
    pub written_scope: Scope,
    /// The memory whose accesses it orders.
    pub ordered_spaces: AddrSpaces,
    /// Whether it orders accesses to one kind of memory against those to another.
    pub cross_address_space: bool,
    /// Whether an MMRA tag chose `ordered_spaces`.
    pub tagged: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct MemOpInfo {
    /// An LDS DMA is a load or a store of the global side.
    pub kind: Kind,
    /// The memory that it touches.
    pub spaces: AddrSpaces,
    pub atomic: Option<Atomic>,
    /// `NON_TEMPORAL` if every memory operand has it; any other flag if one has.
    pub flags: MemFlags,
    /// It has no memory operand, so all this is what LLVM assumes.
    pub assumed: bool,
    pub is_lds_dma: bool,
}

impl MemOpInfo {
    /// Whether it asks for nothing.
    pub fn is_plain(&self) -> bool {
        self.atomic.is_none()
            && !self.flags.intersects(MemFlags::VOLATILE | MemFlags::NON_TEMPORAL | MemFlags::LAST_USE)
    }
}

/// The tag by which a fence names the memory that it orders, and its name up to LLVM 20.
const TAG: &str = "amdgpu-synchronize-as";
const OLD_TAG: &str = "amdgpu-as";

pub(super) struct MemOpAccess<'a> {
    subtarget: &'a Subtarget,
    ir: &'a Facts,
    pub warnings: Vec<String>,
}

impl<'a> MemOpAccess<'a> {
    pub(super) fn new(context: &Context<'a>) -> Self {
        Self { subtarget: context.subtarget, ir: context.ir, warnings: Vec::new() }
    }

    /// `None` if it does not touch memory. The errors are llc's.
    pub(super) fn read(&mut self, inst: &Inst) -> Result<Option<MemOpInfo>, String> {
        let is_lds_dma = inst.opcode.is_lds_dma() && inst.may_load() && inst.may_store();
        let kind = match (inst.may_load(), inst.may_store()) {
            _ if inst.opcode == op::ATOMIC_FENCE => return self.fence(inst).map(Some),
            _ if is_lds_dma && inst.opcode == op::BUFFER_STORE_LDS_DWORD => Kind::Store,
            _ if is_lds_dma => Kind::Load,
            (true, false) => Kind::Load,
            (false, true) => Kind::Store,
            (true, true) => Kind::ReadModifyWrite,
            (false, false) => return Ok(None),
        };
        let mut access = MemOpInfo {
            kind,
            spaces: inst.memory.iter().map(|memory| AddrSpaces::of(memory.address_space)).collect(),
            atomic: None,
            flags: inst.memory.iter().map(|memory| memory.flags).collect(),
            assumed: inst.memory.is_empty(),
            is_lds_dma,
        };
        let is_non_temporal = inst.memory.iter().all(|memory| memory.flags.contains(MemFlags::NON_TEMPORAL));
        access.flags.set(MemFlags::NON_TEMPORAL, is_non_temporal);
        if access.assumed && !is_lds_dma {
            (access.spaces, access.flags) = (AddrSpaces::all(), MemFlags::empty());
            let strongest = SyncScope { scope: Scope::System, one_address_space: false };
            access.atomic = Some(self.atomic(Ordering::SeqCst, Some(Ordering::SeqCst), strongest, access.spaces));
        } else {
            let atomic = self.atomicity(inst, access.spaces)?;
            access.atomic = if is_lds_dma { None } else { atomic };
        }
        Ok(Some(access))
    }

    fn atomicity(&self, inst: &Inst, spaces: AddrSpaces) -> Result<Option<Atomic>, String> {
        let (mut ordering, mut failure, mut scope) = (None, None, SyncScope::NARROWEST);
        for memory in inst.memory.iter().filter(|memory| memory.ordering.is_some()) {
            let name = memory.scope.as_deref().unwrap_or("");
            let unsupported = || format!("unsupported non-inclusive atomic synchronization scope `{name}`; {SCOPES}");
            scope = scope.then(SyncScope::named(name).ok_or_else(unsupported)?);
            ordering = merged_ordering(ordering, memory.ordering);
            failure = merged_ordering(failure, memory.failure_ordering);
        }
        // The memory operands of buffer atomics often have no ordering.
        let is_buffer_atomic = inst.has(Prop::BUFFER) && inst.has(Prop::ATOMIC);
        let implied =
            (is_buffer_atomic && self.subtarget.generation() >= Generation::Gfx12).then_some(Ordering::Monotonic);
        let Some(ordering) = ordering.or(implied) else { return Ok(None) };
        if !spaces.intersects(AddrSpaces::ATOMIC) {
            return Err("unsupported atomic address space; atomics work on flat, global, local, region, private and \
                        buffer memory"
                .into());
        }
        Ok(Some(self.atomic(ordering, failure, scope, spaces)))
    }

    fn atomic(&self, ordering: Ordering, failure: Option<Ordering>, written: SyncScope, spaces: AddrSpaces) -> Atomic {
        let scope = match written.scope.min(spaces.widest_scope()) {
            Scope::Cluster if !self.subtarget.has(Feature::Clusters) => Scope::Agent,
            scope => scope,
        };
        let ordered_spaces = if written.one_address_space { spaces & AddrSpaces::ATOMIC } else { AddrSpaces::ATOMIC };
        Atomic {
            ordering,
            failure,
            scope,
            written_scope: written.scope,
            ordered_spaces,
            cross_address_space: !written.one_address_space,
            tagged: false,
        }
    }

    fn fence(&mut self, inst: &Inst) -> Result<MemOpInfo, String> {
        let mut numbers = inst.operands.iter().map_while(Operand::imm);
        let (Some(ordering), Some(number)) = (numbers.next(), numbers.next()) else {
            return Err("`ATOMIC_FENCE` takes two numbers, an ordering and a scope".into());
        };
        let scope = match scope::name_of(number, self.ir) {
            Some(name) => SyncScope::named(name).ok_or_else(|| format!("{UNSUPPORTED_SCOPE} `{name}`; {SCOPES}"))?,
            None => return Err(format!("{UNSUPPORTED_SCOPE}: no scope has the number {number}")),
        };
        let ordering = Ordering::ALL.into_iter().find(|&known| known as i64 == ordering);
        let mut atomic = ordering.map(|ordering| self.atomic(ordering, None, scope, AddrSpaces::ATOMIC));
        let tagged = inst.mmra().map_or(AddrSpaces::empty(), |tags| self.tagged_spaces(tags));
        if let Some(atomic) = &mut atomic
            && !tagged.is_empty()
        {
            (atomic.ordered_spaces, atomic.tagged) = (tagged, true);
        }
        let (spaces, flags) = (AddrSpaces::ATOMIC, MemFlags::empty());
        Ok(MemOpInfo { kind: Kind::Fence, spaces, atomic, flags, assumed: false, is_lds_dma: false })
    }

    /// `node` is one tag, `!{!"prefix", !"suffix"}`, or a tuple of tags.
    fn tagged_spaces(&mut self, node: &Metadata) -> AddrSpaces {
        if self.ir.node(node).is_none() {
            self.warnings
                .push("the fence's `mmra` node is not in the input, so it is taken to order all memory".into());
        }
        let mut spaces = AddrSpaces::empty();
        let elements = self.ir.elements(node);
        for tag in std::iter::once(elements.clone()).chain(elements.iter().map(|tag| self.ir.elements(tag))) {
            let [prefix, suffix] = tag.as_slice() else { continue };
            let (Some(prefix @ (TAG | OLD_TAG)), Some(suffix)) = (string(prefix), string(suffix)) else { continue };
            if prefix == OLD_TAG {
                self.warnings.push(format!("`{OLD_TAG}` is honoured as in LLVM 20; llc 22 only knows `{TAG}`"));
            }
            match suffix {
                "global" => spaces |= AddrSpaces::GLOBAL,
                "local" => spaces |= AddrSpaces::LDS,
                _ => self
                    .warnings
                    .push(format!("unknown address space `{suffix}` in a tag; expected `global` or `local`")),
            }
        }
        spaces
    }
}

const UNSUPPORTED_SCOPE: &str = "unsupported atomic synchronization scope";
const SCOPES: &str = "AMDGPU has singlethread, wavefront, workgroup, cluster, agent and the system scope, each also as \
                      `one-as`";

fn string(node: &Metadata) -> Option<&str> {
    let Metadata::Inline(text) = node else { return None };
    text.strip_prefix("!\"")?.strip_suffix('"')
}

/// The weakest ordering that gives both.
fn merged_ordering(a: Option<Ordering>, b: Option<Ordering>) -> Option<Ordering> {
    match (a, b) {
        (Some(Ordering::Acquire), Some(Ordering::Release)) | (Some(Ordering::Release), Some(Ordering::Acquire)) => {
            Some(Ordering::AcqRel)
        }
        _ => a.into_iter().chain(b).max_by_key(|&ordering| ordering as u8),
    }
}
