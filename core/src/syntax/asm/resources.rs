//! What descriptors and metadata say that each kernel takes of a compute unit.

use rustc_hash::FxHashMap;

use super::expression::{Symbols, evaluate, split_name};
use super::line::split_symbol;
use super::scan::Scanned;
use crate::ir::Function;

/// Whether [`stated`] may need a statement.
pub fn may_be_field(statement: &str) -> bool {
    ["-", ".amd", ".symbol", ".max_flat", "work"].iter().any(|start| statement.starts_with(start))
}

/// By the kernel's name, under the keys of [`Function::properties`].
pub fn stated(scanned: &Scanned) -> FxHashMap<String, Vec<(&'static str, i64)>> {
    // Only the last value of a symbol is known, and with several kernels it may have had others.
    let no_symbols = Symbols::default();
    let symbols = if scanned.kernels.len() > 1 { &no_symbols } else { &scanned.symbols };
    let mut stated: FxHashMap<String, Vec<_>> = FxHashMap::default();
    let mut state = |kernel: &str, key, value: &str| {
        stated.entry(kernel.to_owned()).or_default().extend(evaluate(value, symbols).map(|value| (key, value)));
    };
    // The kernel of the open descriptor. The metadata has a symbol and a size for every kernel, in either order.
    let (mut described, mut symbol, mut group_size) = ("", None, None);
    for text in &scanned.fields {
        let (field, rest) = split_name(text.trim_start_matches(['-', ' ']));
        let value = rest.trim_start_matches([':', '=', ' ', '\t']);
        match field {
            ".amdhsa_kernel" | ".amdgpu_hsa_kernel" => described = split_symbol(value).0,
            ".amdhsa_group_segment_fixed_size" | "workgroup_group_segment_byte_size" => {
                state(described, Function::LDS_SIZE, value);
            }
            ".amdhsa_next_free_vgpr" | "workitem_vgpr_count" => state(described, Function::ALLOCATED_VGPRS, value),
            ".symbol" => symbol = Some(value.trim_matches([' ', '\'', '"']).trim_end_matches(".kd")),
            ".max_flat_workgroup_size" => group_size = Some(value),
            _ => {}
        }
        if let (Some(kernel), Some(size)) = (symbol, group_size) {
            state(kernel, Function::GROUP_SIZE, size);
            (symbol, group_size) = (None, None);
        }
    }
    stated
}
