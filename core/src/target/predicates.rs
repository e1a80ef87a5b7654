//! The classes of instruction that passes and the audit ask about, under the names of LLVM's `SIInstrInfo`.

use super::{Opcode, Prop, op};

/// Unions of properties. `Opcode::has` holds for an opcode with any one of them.
impl Prop {
    pub const BUFFER: Self = Self::MUBUF.union(Self::MTBUF);
    pub const IMAGE: Self = Self::MIMG.union(Self::VIMAGE).union(Self::VSAMPLE);
    /// Vector memory. As in `isVMEM`, that includes FLAT, global and scratch instructions.
    pub const VMEM: Self = Self::BUFFER.union(Self::IMAGE).union(Self::FLAT);
    pub const SEGMENT_SPECIFIC_FLAT: Self = Self::FLAT_GLOBAL.union(Self::FLAT_SCRATCH);
    /// The image instructions that go through the sampler.
    pub const USES_SAMPLER: Self = Self::IMAGE_SAMPLER.union(Self::IMAGE_MSAA).union(Self::VSAMPLE);
    pub const ATOMIC: Self = Self::ATOMIC_RET.union(Self::ATOMIC_NO_RET);
    pub const MAY_LOAD_OR_STORE: Self = Self::MAY_LOAD.union(Self::MAY_STORE);
}

impl Opcode {
    /// Whether it moves data between memory and LDS, in either direction. LLVM marks these as VALU instructions too.
    pub fn is_lds_dma(self) -> bool {
        self.has(Prop::VALU) && self.has(Prop::MUBUF | Prop::FLAT) || self.has(Prop::TENSOR_CNT)
    }

    /// LLVM's view. Unlike [`Self::loads_into_lds`], it includes the asynchronous stores, which only read LDS.
    pub fn may_write_lds_through_dma(self) -> bool {
        let from_lds = [op::BUFFER_STORE_LDS_DWORD, op::TENSOR_STORE_FROM_LDS, op::TENSOR_STORE_FROM_LDS_D2];
        self.is_lds_dma() && !from_lds.contains(&self)
    }

    /// The hardware's view: whether it is a DMA from memory into LDS.
    pub fn loads_into_lds(self) -> bool {
        self.may_write_lds_through_dma() && !self.has(Prop::ASYNC_STORE | Prop::TENSOR_STORE)
    }

    /// How many bytes of LDS a DMA moves for each lane. A tensor's descriptor says that, and not its opcode.
    pub fn lds_dma_bytes(self) -> Option<u32> {
        (self.is_lds_dma() && !self.has(Prop::TENSOR_CNT)).then(|| {
            let name = self.name();
            let sizes = [("_DWORDX4", 16), ("_B128", 16), ("_DWORDX3", 12), ("_B64", 8)];
            sizes.into_iter().find(|(ending, _)| name.contains(ending)).map_or(4, |(_, bytes)| bytes)
        })
    }

    /// Of an LDS instruction with two offsets.
    pub fn elements_per_offset(self) -> u32 {
        if self.name().contains("2ST64_") { 64 } else { 1 }
    }

    /// Whether it uses GDS whatever its `gds` bit says.
    pub fn is_always_gds(self) -> bool {
        self.has(Prop::GWS) || matches!(self, op::DS_ORDERED_COUNT | op::DS_ADD_GS_REG_RTN | op::DS_SUB_GS_REG_RTN)
    }

    /// Whether the wave arrives at a barrier here: `S_BARRIER`, or the signal of a split barrier.
    pub fn is_barrier_start(self) -> bool {
        matches!(self, op::S_BARRIER | op::S_BARRIER_SIGNAL_IMM | op::S_BARRIER_SIGNAL_M0)
            || matches!(self, op::S_BARRIER_SIGNAL_ISFIRST_IMM | op::S_BARRIER_SIGNAL_ISFIRST_M0)
    }

    /// Whether the wave goes on only when all waves have signalled the barrier.
    pub fn is_barrier_end(self) -> bool {
        matches!(self, op::S_BARRIER | op::S_BARRIER_WAIT)
    }

    /// Whether it is a barrier instruction that writes `$scc` some time after it has issued.
    pub fn is_barrier_scc_write(self) -> bool {
        matches!(self, op::S_BARRIER_LEAVE | op::S_BARRIER_SIGNAL_ISFIRST_IMM | op::S_BARRIER_SIGNAL_ISFIRST_M0)
    }

    pub fn is_get_barrier_state(self) -> bool {
        matches!(self, op::S_GET_BARRIER_STATE_IMM | op::S_GET_BARRIER_STATE_M0)
    }

    pub fn is_send_message(self) -> bool {
        matches!(self, op::S_SENDMSG | op::S_SENDMSGHALT | op::S_SENDMSG_RTN_B32 | op::S_SENDMSG_RTN_B64)
    }

    /// The compare that writes `$exec`, and no other register, in place of this one's result.
    pub fn cmpx_form(self) -> Option<Self> {
        if !self.has(Prop::HAS_CMPX_FORM) {
            return None;
        }
        let name = self.name();
        let (stem, encoding) = name.strip_prefix("V_CMP")?.rsplit_once('_')?;
        Self::named(&format!("V_CMPX{stem}_nosdst_{encoding}"))
    }

    pub fn is_vccz_branch(self) -> bool {
        matches!(self, op::S_CBRANCH_VCCZ | op::S_CBRANCH_VCCNZ)
    }
}
