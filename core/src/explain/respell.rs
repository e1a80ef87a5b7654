//! Puts what is said of MIR into the words of assembly, for a diff that is shown as that: `$vgpr2_vgpr3` becomes
//! `v[2:3]`, and `S_NOP` becomes `s_nop`. Rows that are referred to have their names from the diff.

use super::Doc;
use crate::records::{Arrow, Finding, Inline, Part, Section, Text};
use crate::syntax::asm::spell_register;
use crate::target::PhysReg;

/// Respells each register. Old releases write `%` for `$`.
pub fn registers(text: &str) -> String {
    let (mut out, mut rest) = (String::new(), text);
    while let Some(at) = rest.find(['$', '%']) {
        let after = &rest[at + 1..];
        let end = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
        match PhysReg::named(&after[..end]) {
            Some(PhysReg::SCC) => out.extend([&rest[..at], "scc"]),
            Some(reg) => out.extend([&rest[..at], spell_register(reg).trim_start_matches('$')]),
            None => out.push_str(&rest[..=at + end]),
        }
        rest = &after[end..];
    }
    out + rest
}

fn text(text: &mut Text) {
    let is_mnemonic = |code: &str| {
        ["S_", "V_"].iter().any(|unit| code.starts_with(unit))
            && code.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
    };
    for inline in text {
        match inline {
            Inline::Code(code) if is_mnemonic(code) => code.make_ascii_lowercase(),
            Inline::Code(words) | Inline::Words(words) => *words = registers(words),
            Inline::Row(_) | Inline::Manual { .. } => {}
        }
    }
}

pub fn section(section: &mut Section, arrows: &mut [Arrow]) {
    text(&mut section.headline);
    for part in &mut section.parts {
        match part {
            Part::Paragraph(words) | Part::Callout(_, words) => text(words),
            Part::List { title, items } | Part::Story { title, events: items } => {
                *title = registers(title);
                items.iter_mut().for_each(text);
            }
            Part::Queue(queue) => queue.entries.iter_mut().for_each(|entry| entry.label = registers(&entry.label)),
            _ => {}
        }
    }
    arrows.iter_mut().for_each(|arrow| arrow.label = registers(&arrow.label));
}

pub fn doc(doc: &mut Doc) {
    section(&mut doc.section, &mut doc.arrows);
    for scene in &mut doc.scenes {
        text(&mut scene.caption);
        let entries = scene.queues.iter_mut().flat_map(|queue| &mut queue.entries).map(|entry| &mut entry.label);
        entries
            .chain(scene.arrows.iter_mut().map(|arrow| &mut arrow.label))
            .for_each(|label| *label = registers(label));
    }
}

/// Its message and its fix stay as they are: they go with the text, which is MIR.
pub fn finding(finding: &mut Finding) {
    section(&mut finding.section, &mut finding.arrows);
}
