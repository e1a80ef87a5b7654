//! Rewrites the lines of a dump as MIR spells them.

use super::line::{LineKind, without_comment};
use crate::target::RegClass;

pub fn respell(kind: LineKind, text: &str) -> String {
    match kind {
        LineKind::Preamble => String::new(),
        LineKind::Label => label(text),
        LineKind::Successors => successors(text),
        LineKind::LiveIns => match text.strip_prefix("Live Ins:") {
            Some(list) => format!("liveins: {}", list.split_whitespace().collect::<Vec<_>>().join(", ")),
            None => text.to_owned(),
        },
        LineKind::Instruction => instruction(text),
    }
}

/// `bb.1.any name (align 4):`, or up to LLVM 6 `%bb.1: derived from LLVM BB %name`.
fn label(text: &str) -> String {
    let (number, name, attributes) = match text.strip_prefix("%bb.").and_then(|old| old.split_once(':')) {
        Some((number, rest)) => {
            let name = rest.split_once("LLVM BB %").and_then(|(_, name)| name.split(',').next());
            (number, name.filter(|name| name.parse::<u32>().is_err()), None)
        }
        None => {
            let text = without_comment(text).trim_start_matches("bb.").trim_end_matches(':');
            let (head, attributes) = text.rsplit_once(" (").map_or((text, None), |(head, rest)| (head, Some(rest)));
            let (number, name) = head.split_once('.').map_or((head, None), |(number, name)| (number, Some(name)));
            (number, name, attributes)
        }
    };
    let is_plain = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.$".contains(&byte));
    let name =
        name.map(|name| if is_plain(name) { format!(".{name}") } else { format!(".\"{}\"", name.replace('"', "")) });
    let attributes = attributes.map(|rest| format!(" ({rest}"));
    format!("bb.{number}{}{}:", name.unwrap_or_default(), attributes.unwrap_or_default())
}

fn successors(text: &str) -> String {
    let Some(old) = text.strip_prefix("Successors according to CFG:") else { return without_comment(text).to_owned() };
    let successor = |item: &str| {
        let (number, rest) = item.split_once('(').unwrap_or((item.trim(), ""));
        match rest.split_once(" / ") {
            Some((weight, _)) => format!("%bb.{number}({weight})"),
            None => format!("%bb.{number}"),
        }
    };
    format!("successors: {}", old.split("%bb.").skip(1).map(successor).collect::<Vec<_>>().join(", "))
}

fn instruction(text: &str) -> String {
    let text = text.trim_end_matches(" {");
    let code = without_comment(text);
    let mut spelled = if code.starts_with("INLINEASM") {
        inline_asm(code)
    } else if let Some(rest) = code.strip_prefix("DBG_LABEL \"") {
        format!("DBG_LABEL !\"{rest}")
    } else if let Some((head, rest)) = code.split_once("<regmask") {
        let (preserved, tail) = rest.split_once('>').unwrap_or((rest, ""));
        format!("{head}{}{tail}", register_mask(preserved))
    } else {
        code.to_owned()
    };
    if let Some(accesses) = text[code.len()..].strip_prefix("; mem:") {
        spelled += &old_memory_operands(accesses);
    }
    spelled
}

/// A dump lists the registers that a call preserves. Where it cuts the list short, the usual mask is taken.
fn register_mask(preserved: &str) -> String {
    if preserved.ends_with("...") {
        return "csr_amdgpu".to_owned();
    }
    format!("CustomRegMask({})", preserved.split_whitespace().collect::<Vec<_>>().join(","))
}

/// `&"..." [sideeffect] [attdialect], $0:[regdef:VGPR_32], ...` in the named spelling, which MIR has after LLVM 22.
fn inline_asm(code: &str) -> String {
    let text_end = code.rfind("\" [").map(|at| at + 1).or_else(|| code.find(" [")).unwrap_or(code.len());
    let (head, rest) = code.split_at(text_end);
    let mut operands = rest.split(", ");
    let effects = operands.next().unwrap_or_default().replace(['[', ']'], "");
    let mut spelled = format!("{},{effects}", head.replacen(" $", " &", 1));
    for operand in operands {
        let group = operand.split_once(":[").map(|(_, group)| group.trim_end_matches(']'));
        // A class that LLVM 22 lacks only says what the operand's register already does.
        let lacks = |class: &str| class.len() > 2 && RegClass::named(&class.to_ascii_lowercase()).is_none();
        let known = group.map(|group| match group.split_once(':') {
            Some((kind, class)) if !group.contains(' ') && lacks(class) => kind,
            _ => group,
        });
        spelled.extend([", ", known.unwrap_or(operand)]);
    }
    spelled
}

/// Up to LLVM 6: `Volatile ST4[@g(addrspace=1)] LD8[%p](invariant)`. The address itself is dropped.
fn old_memory_operands(text: &str) -> String {
    let mut operands = Vec::new();
    let mut rest = text;
    while let Some((head, tail)) = rest.split_once('[') {
        let Some((address, tail)) = tail.split_once(']') else { break };
        let (flags, tail) = tail.split_once(' ').unwrap_or((tail, ""));
        let access = head.trim_start_matches("Volatile ");
        let size = access.trim_start_matches("LD").trim_start_matches("ST");
        if size.parse::<u32>().is_err() {
            break;
        }
        let words = [
            (head.starts_with("Volatile"), "volatile "),
            (flags.contains("(nontemporal)"), "non-temporal "),
            (flags.contains("(dereferenceable)"), "dereferenceable "),
            (flags.contains("(invariant)"), "invariant "),
            (access.starts_with("LD"), "load "),
            (access.contains("ST"), "store "),
        ];
        let words: String = words.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect();
        let space = address.split_once("(addrspace=").and_then(|(_, rest)| rest.split(')').next());
        operands
            .push(format!("({words}{size}{})", space.map(|space| format!(", addrspace {space}")).unwrap_or_default()));
        rest = tail;
    }
    if operands.is_empty() { String::new() } else { format!(" :: {}", operands.join(", ")) }
}
