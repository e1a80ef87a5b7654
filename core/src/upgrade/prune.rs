//! Cuts an embedded IR module down to what one function needs.
//!
//! The module is a list of entities, each one line or one `define`. An entity is kept if the function's MIR, or an
//! entity that is kept, names it. Other functions that are named become declarations.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Function, Operand, Pointer, RegFlags};
use crate::llvm_ir::Facts;
use crate::syntax::Source;
use crate::target::op;

/// What becomes of the function's own IR.
#[derive(Clone, Copy, PartialEq)]
pub enum OwnBody {
    Keep,
    /// Only its attributes, and the synchronisation scopes in their order, which numbers them for `ATOMIC_FENCE`.
    Stub,
}

/// The YAML document of the module that `document`, the MIR of `function`, needs.
pub fn module(facts: &Facts, function: &Function, document: &str, own_body: OwnBody) -> String {
    let entities = entities(facts.module());
    let own_name = format!("@{}", quoted(&function.name));
    let by_name: FxHashMap<&str, &str> = entities.iter().filter_map(|text| Some((name_of(text)?, *text))).collect();
    let own = match (by_name.get(own_name.as_str()), own_body) {
        (Some(&text), OwnBody::Keep) => text.to_owned(),
        (text, _) => stub(text.copied(), &own_name, function, facts),
    };

    let mut needed = FxHashSet::from_iter([own_name.as_str()]);
    let mut declared = Vec::new();
    let mut pending = vec![own.as_str(), document];
    while let Some(text) = pending.pop() {
        let implied =
            ["!llvm.module.flags"].into_iter().chain(text.contains("!DICompileUnit").then_some("!llvm.dbg.cu"));
        for name in names_in(text).chain(implied).filter(|name| needed.insert(name)) {
            match by_name.get(name) {
                Some(entity) if !entity.trim_start().starts_with("define ") => pending.push(entity),
                _ if name.starts_with('@') => declared.push(name),
                _ => {}
            }
        }
    }

    let is_kept = |text: &str| {
        name_of(text).is_none_or(|name| needed.contains(name)) && !text.trim_start().starts_with("define ")
    };
    let (before, after): (Vec<&str>, Vec<&str>) =
        entities.iter().filter(|text| is_kept(text)).partition(|text| !text.trim_start().starts_with(['!', 'a']));
    let declarations: String = declared.iter().map(|name| format!("  declare void {name}()\n")).collect();
    ["--- |\n", &before.concat(), &own, &declarations, &after.concat(), "...\n"].concat()
}

/// `module` with a stub for each function of `source` that it lacks, and a declaration of each other global that
/// their `documents` name and it lacks.
pub fn with_missing_symbols(module: &str, source: &Source, documents: &str) -> String {
    let entities = entities(module);
    let mut known: FxHashSet<String> = entities.iter().filter_map(|text| name_of(text)).map(str::to_owned).collect();
    let mut added = String::new();
    for function in source.functions.iter().filter(|function| source.ir.function(&function.name).is_none()) {
        let name = format!("@{}", quoted(&function.name));
        added += &stub(None, &name, function, &source.ir);
        known.insert(name);
    }
    for name in names_in(documents).filter(|name| name.starts_with('@') && known.insert((*name).to_owned())) {
        added += &format!("  declare void {name}()\n");
    }
    [module.strip_suffix("...\n").unwrap_or("--- |\n"), &added, "...\n"].concat()
}

/// `module` with a declaration in place of each definition that has no MIR in `source`: llc would run its passes on an
/// empty function, and crash. One that names a synchronisation scope stays, since it numbers them.
pub fn without_spare_definitions(module: &str, source: &Source) -> String {
    let names = source.functions.iter().map(|function| &function.name).chain(source.unread.iter().map(|it| &it.name));
    let with_mir: FxHashSet<&str> = names.map(String::as_str).collect();
    let (mut out, mut rest) = (String::new(), module);
    for entity in entities(module).into_iter().filter(|entity| entity.trim_start().starts_with("define ")) {
        let is_spare = |name: &&str| !with_mir.contains(name[1..].trim_matches('"')) && !entity.contains("syncscope(");
        if let Some(name) = name_of(entity).filter(is_spare)
            && let Some((before, after)) = rest.split_once(entity)
        {
            out.extend([before, "  declare void ", name, "()\n"]);
            rest = after;
        }
    }
    out + rest
}

/// Each entity with its indentation and line break. Comments and blank lines are left out.
fn entities(module: &str) -> Vec<&str> {
    let mut entities = Vec::new();
    let (mut start, mut end, mut in_function) = (0, 0, false);
    for line in module.split_inclusive('\n') {
        let code = line.split(" ;").next().unwrap_or_default().trim();
        if !in_function {
            start = end;
        }
        end += line.len();
        in_function = (in_function || code.starts_with("define ")) && !ends_function(code);
        if !in_function && line.starts_with(' ') && !code.is_empty() && !code.starts_with("source_filename") {
            entities.push(&module[start..end]);
        }
    }
    entities
}

fn ends_function(code: &str) -> bool {
    code.starts_with('}') || code.ends_with('}') && (code.starts_with("define ") || code.starts_with("ret void"))
}

/// `@name`, `#0` or `!name`. Types, comdats and the target have none, and are always kept.
fn name_of(entity: &str) -> Option<&str> {
    let text = entity.trim_start();
    if text.starts_with("define ") || text.starts_with("declare ") {
        names_in(text).find(|name| name.starts_with('@'))
    } else if text.starts_with('!') {
        text.split([' ', '=']).next()
    } else {
        text.starts_with(['@', 'a']).then(|| names_in(text).next()).flatten()
    }
}

/// The globals, attribute groups and numbered metadata that a text mentions outside its strings and comments.
pub fn names_in(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            text = &text[text.find(['@', '#', '!', '"', ';'])?..];
            let until = |from: usize, end: char| text[from..].find([end, '\n']).map_or(text.len(), |at| from + at + 1);
            let word = |is_part: fn(char) -> bool| text[1..].find(|c| !is_part(c)).map_or(text.len(), |at| at + 1);
            let (length, is_name) = match text.as_bytes() {
                [b';', ..] => (until(1, '\n'), false),
                [b'"', ..] => (until(1, '"'), false),
                [b'@', b'"', ..] => (until(2, '"'), true),
                [b'@', ..] => (word(is_in_name), true),
                _ => (word(|c| c.is_ascii_digit()), true),
            };
            let token;
            (token, text) = text.split_at(length);
            if is_name && length > 1 {
                return Some(token);
            }
        }
    })
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-$._".contains(c)
}

fn quoted(name: &str) -> String {
    if name.chars().all(is_in_name) { name.into() } else { format!("\"{name}\"") }
}

fn stub(definition: Option<&str>, name: &str, function: &Function, facts: &Facts) -> String {
    let convention = if function.is_entry_function() { "amdgpu_kernel " } else { "" };
    let written = definition.and_then(|text| text.lines().next()?.trim_end().strip_suffix('{'));
    let header = written.map_or_else(|| format!("  define {convention}void {name}()"), str::to_owned);
    let header = header.split(" !").next().unwrap_or_default().trim_end();
    let has_fence = function.all_insts().any(|id| function[id].opcode == op::ATOMIC_FENCE);
    let scopes = if has_fence { facts.sync_scopes() } else { &[] };
    let fences: String = scopes.iter().map(|scope| format!("    fence syncscope(\"{scope}\") seq_cst\n")).collect();
    format!("{header} {{\n{fences}    unreachable\n  }}\n")
}

/// Lets `-mcpu` decide, by taking away the attributes that would.
pub fn without_target(text: &str) -> String {
    let mut text = text.to_owned();
    for key in ["\"target-cpu\"=\"", "\"target-features\"=\""] {
        let mut parts = text.split(key);
        let first = parts.next().unwrap_or_default();
        // A group of attributes may not be empty.
        let others = parts.flat_map(|part| ["nounwind", part.split_once('"').map_or("", |(_, rest)| rest)]);
        text = [first].into_iter().chain(others).collect();
    }
    text
}

/// Takes away what names the IR function's blocks, values or metadata, but for debug instructions.
pub fn forget_ir(function: &mut Function) {
    for block in function.blocks() {
        function[block].name = None;
        function[block].attributes.retain(|attribute| !attribute.contains("ir-block"));
    }
    for id in function.all_insts().collect::<Vec<_>>() {
        let inst = &mut function[id];
        inst.debug_location = None;
        // Attributes decide which registers are reserved, and a reserved one may not be renamable.
        inst.regs_mut().for_each(|operand| operand.flags -= RegFlags::RENAMABLE);
        if let Some(rare) = inst.rare_if_any_mut() {
            rare.mmra = None;
            rare.attachments.clear();
        }
        if inst.is_inline_asm() {
            inst.operands.retain(|operand| !matches!(operand, Operand::Metadata(_)));
        }
        for memory in &mut inst.memory {
            memory.metadata.clear();
            if memory.pointer.take_if(|pointer| !matches!(pointer, Pointer::Frame(_) | Pointer::Pseudo(_))).is_some() {
                (memory.base_align, memory.offset) = (memory.align(), 0);
            }
        }
    }
}
