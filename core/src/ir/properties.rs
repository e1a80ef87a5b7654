//! The scalar fields of a function or a stack object, and the keys that more than one reader sets.

use super::Function;

impl Function {
    /// The property that makes a function a kernel or a shader, which nothing calls.
    pub const IS_ENTRY: &str = "machineFunctionInfo.isEntryFunction";
    /// In bytes. Assembly keeps it under MIR's key.
    pub const LDS_SIZE: &str = "machineFunctionInfo.ldsSize";
    /// The vector registers that a kernel's descriptor asks for.
    pub const ALLOCATED_VGPRS: &str = "descriptor.vgprs";
    /// The largest work-group that the metadata allows.
    pub const GROUP_SIZE: &str = "metadata.groupSize";
}

/// Scalar fields of MIR's YAML. Nested keys are joined by dots: `machineFunctionInfo.mode.ieee`.
#[derive(Clone, Debug, Default)]
pub struct Properties {
    /// Each key and then its value, with nothing between. A function has about a hundred.
    text: String,
    fields: Vec<Field>,
}

/// Bytes of the text.
#[derive(Clone, Copy, Debug)]
struct Field {
    key: u32,
    value: u32,
    end: u32,
}

impl Properties {
    fn key(&self, field: &Field) -> &[u8] {
        &self.text.as_bytes()[field.key as usize..field.value as usize]
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let field = self.fields.iter().rfind(|field| self.key(field) == key.as_bytes())?;
        Some(&self.text[field.value as usize..field.end as usize])
    }

    /// Whether any key starts with `prefix`.
    pub fn has_under(&self, prefix: &str) -> bool {
        self.fields.iter().any(|field| self.key(field).starts_with(prefix.as_bytes()))
    }

    pub fn is_true(&self, key: &str) -> bool {
        matches!(self.get(key), Some("true" | "True" | "TRUE"))
    }

    pub fn number(&self, key: &str) -> Option<u64> {
        self.get(key)?.parse().ok()
    }

    pub fn set(&mut self, key: &str, value: &str) {
        let start = self.text.len() as u32;
        self.text.extend([key, value]);
        self.fields.push(Field { key: start, value: start + key.len() as u32, end: self.text.len() as u32 });
    }
}
