//! The keys of [`Function::properties`] that say what a kernel takes of a compute unit.

use super::Function;

impl Function {
    /// In bytes. Assembly keeps it under MIR's key.
    pub const LDS_SIZE: &str = "machineFunctionInfo.ldsSize";
    /// The vector registers that a kernel's descriptor asks for.
    pub const ALLOCATED_VGPRS: &str = "descriptor.vgprs";
    /// The largest work-group that the metadata allows.
    pub const GROUP_SIZE: &str = "metadata.groupSize";
}
