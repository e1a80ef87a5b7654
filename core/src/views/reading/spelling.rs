//! Tuples written short, and where a function needs that.

use crate::diff::{Language, Versions, opcode};
use crate::ir::Inst;
use crate::syntax::asm::spell_register;
use crate::target::{Bank, Opcode, PhysReg, Prop};
use crate::versions::window::{Code, View};

const MATRIX: Prop = Prop::MAI.union(Prop::WMMA).union(Prop::SWMMAC);

/// Writes each tuple of MIR as assembly does: `$vgpr2_vgpr3` becomes `v[2:3]`. Old releases write `%` for `$`.
pub fn short_tuples(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['$', '%']) {
        let name = &rest[at + 1..];
        let end = name.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(name.len());
        match PhysReg::named(&name[..end]).filter(|reg| reg.bank() != Bank::Special && reg.dwords() > 1) {
            Some(tuple) => out.extend([&rest[..at], &spell_register(tuple)]),
            None => out.push_str(&rest[..=at + end]),
        }
        rest = &name[end..];
    }
    out + rest
}

/// The furthest column at which the opcode of a matrix instruction ends after a tuple. 0 if the function has none.
pub fn matrix_opcode_end(view: View) -> u32 {
    let end = |text: &str| {
        let (result, _) = text.split_once(" = ").filter(|(result, _)| result.contains("gpr"))?;
        let name = opcode(text, Language::Mir).filter(|&name| Opcode::named(name).is_some_and(|it| it.has(MATRIX)))?;
        (short_tuples(result) != result).then_some((text.find(name)? + name.len()) as u32)
    };
    let furthest = match view.code {
        Code::Machine(machine) => {
            let function = &machine.run.input;
            let size = |inst: &Inst| Some(inst.defs().next()?.reg.phys()?).map(|reg| (reg.dwords(), reg.index()));
            let widest =
                function.all_insts().filter(|&id| function[id].has(MATRIX)).max_by_key(|&id| size(&function[id]));
            widest.and_then(|id| end(&view.line(0, id.into())?.text))
        }
        Code::Texts(texts) => {
            let listing = &texts.versions[view.window.stages.end];
            listing.entries().iter().filter_map(|entry| end(&listing.line(entry.key)?.text)).max()
        }
    };
    furthest.unwrap_or(0)
}
