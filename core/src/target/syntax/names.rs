//! The names of hardware registers, messages, buffer formats and export targets.

use super::{Dialect, Dialects};

include!(concat!(env!("OUT_DIR"), "/operand_names.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    HardwareRegister,
    Message,
    GeometryOperation,
    SystemOperation,
    DataFormat,
    NumberFormat,
    UnifiedFormat,
    ExportTarget,
}

struct Row {
    group: Group,
    name: &'static str,
    value: u8,
    dialects: u8,
}

impl Group {
    /// Each name with its value. Of two names for one value, the first is printed.
    pub fn names(self, dialect: Dialect) -> impl Iterator<Item = (&'static str, i64)> {
        let is_own = move |row: &&Row| row.group == self && Dialects::numbered(row.dialects.into()).contains(dialect);
        ROWS.iter().filter(is_own).map(|row| (row.name, row.value.into()))
    }

    pub fn value(self, name: &str, dialect: Dialect) -> Option<i64> {
        self.names(dialect).find(|(own, _)| *own == name).map(|(_, value)| value)
    }

    pub fn name(self, value: i64, dialect: Dialect) -> Option<&'static str> {
        self.names(dialect).find(|(_, own)| *own == value).map(|(name, _)| name)
    }

    /// Whether any dialect has this name.
    pub fn knows(self, name: &str) -> bool {
        ROWS.iter().any(|row| row.group == self && row.name == name)
    }
}
