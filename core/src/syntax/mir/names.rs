//! The numbers and names of the input, and what they stand for once llc's numbering is applied.

use rustc_hash::{FxHashMap, FxHashSet};

use super::BodyReader;
use crate::ir::{BlockId, Diagnostic, FrameIndex, Span, Text, VirtInfo, VirtReg};
use crate::target::RegClass;

#[derive(Default)]
pub struct Names {
    pub numbered: FxHashMap<u32, VirtReg>,
    pub named: FxHashMap<Text, VirtReg>,
    pub blocks: FxHashMap<u32, BlockId>,
    pub stack: FxHashMap<FrameIndex, FrameIndex>,
    /// The line on which each virtual register is first mentioned.
    pub first_lines: Vec<u32>,
    texts: FxHashSet<Text>,
}

impl Names {
    pub fn keeps_registers(&self) -> bool {
        self.numbered.iter().all(|(old, new)| *old == new.0)
    }

    pub fn keeps_numbers(&self) -> bool {
        self.keeps_registers()
            && self.blocks.iter().all(|(old, new)| *old == new.0)
            && self.stack.iter().all(|(old, new)| old == new)
    }

    /// One shared copy of a text, since the same types, scopes and expressions recur on many lines.
    pub fn intern(&mut self, text: &str) -> Text {
        self.texts.get(text).cloned().unwrap_or_else(|| {
            let text = Text::from(text);
            self.texts.insert(text.clone());
            text
        })
    }
}

impl BodyReader<'_> {
    fn new_virt(&mut self, name: Option<Text>) -> VirtReg {
        self.names.first_lines.push(self.line);
        self.function.add_virt(VirtInfo { name, ..VirtInfo::default() })
    }

    pub(super) fn numbered_virt(&mut self, number: u32) -> VirtReg {
        self.names.numbered.get(&number).copied().unwrap_or_else(|| {
            let reg = self.new_virt(None);
            self.function[reg].written = Some(number);
            self.names.numbered.insert(number, reg);
            reg
        })
    }

    /// The register written `%name`, whether that is a number or not.
    pub(super) fn virt(&mut self, name: &str) -> VirtReg {
        if let Ok(number) = name.parse() {
            return self.numbered_virt(number);
        }
        self.names.named.get(name).copied().unwrap_or_else(|| {
            let name = Text::from(name);
            let reg = self.new_virt(Some(name.clone()));
            self.names.named.insert(name, reg);
            reg
        })
    }

    /// Gives a register the class or bank that is written for it.
    pub(super) fn set_class(&mut self, reg: VirtReg, name: &str, span: impl FnOnce() -> Span) {
        let info = &mut self.function[reg];
        let known = info.class.map(RegClass::name).or(info.bank.as_deref()).filter(|&known| known != "_");
        match known {
            Some(known) if known == name => {}
            Some(known) => {
                let message = format!("this register's class was given as `{known}` before; use one class");
                self.report(Diagnostic::error(span(), message));
            }
            None => {
                info.class = RegClass::named(name);
                info.bank = info.class.is_none().then(|| name.into());
                if info.class.is_none() && !matches!(name, "_" | "sgpr" | "vgpr" | "agpr" | "vcc") {
                    let message = format!("LLVM 22 has no register class `{name}`, so this register's size is unknown");
                    self.report(Diagnostic::warning(span(), message));
                }
            }
        }
    }
}
