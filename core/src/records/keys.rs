//! What the number in a [`RowKey`] stands for. Its top bits tell the kinds of row apart.
//!
//! The lowest keys are the ids of machine instructions, or in a diff of texts, numbers given out in order.

use super::RowKey;
use crate::ir::{BlockId, BlockKey, InstId};
use crate::llvm_ir::ValueId;

const GROUP: u32 = 1 << 28;
const FOLD: u32 = 1 << 29;
const BLOCK: u32 = 1 << 30;
const IR_VALUE: u32 = 2 << 30;
const IR_BLOCK: u32 = 3 << 30;

impl From<InstId> for RowKey {
    fn from(id: InstId) -> Self {
        Self(id.0)
    }
}

/// A block's label. The keys just after it are those of its successors and its live-ins.
impl From<BlockKey> for RowKey {
    fn from(block: BlockKey) -> Self {
        Self(BLOCK | block.0 << 2)
    }
}

/// The same for code in which no pass has inserted a block. For other code, `Doc::identify_blocks` corrects it.
impl From<BlockId> for RowKey {
    fn from(block: BlockId) -> Self {
        BlockKey(block.0).into()
    }
}

impl RowKey {
    /// The `define` line of LLVM IR.
    pub(crate) const IR_HEADER: Self = Self(u32::MAX - 1);
    pub(crate) const NO_ROW: Self = Self(u32::MAX);

    /// The fold that starts at a slot of the diff.
    pub(crate) fn fold(slot: u32) -> Self {
        Self(FOLD | slot)
    }

    /// The heading of the rows that one use gave.
    pub(crate) fn of_group(number: usize) -> Self {
        Self(GROUP | number as u32)
    }

    pub(crate) fn group(self) -> Option<usize> {
        (GROUP..FOLD).contains(&self.0).then(|| (self.0 - GROUP) as usize)
    }

    pub(crate) fn of_ir_value(id: ValueId) -> Self {
        Self(IR_VALUE | id.0)
    }

    /// The label of an IR block that becomes no machine block.
    pub(crate) fn of_ir_block(block: BlockId) -> Self {
        Self(IR_BLOCK | block.0)
    }

    /// The machine block, and which of its heading lines this is.
    pub(crate) fn heading(self) -> Option<(BlockKey, u32)> {
        self.within(BLOCK).map(|number| (BlockKey(number >> 2), number & 3))
    }

    pub(crate) fn is_of_ir(self) -> bool {
        self.0 >= IR_VALUE
    }

    pub(crate) fn ir_value(self) -> Option<ValueId> {
        self.within(IR_VALUE).map(ValueId)
    }

    pub(crate) fn ir_block(self) -> Option<BlockId> {
        self.within(IR_BLOCK).map(BlockId)
    }

    fn within(self, kind: u32) -> Option<u32> {
        (self.0 >> 30 == kind >> 30).then_some(self.0 & !kind)
    }
}
