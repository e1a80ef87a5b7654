//! Rewrites what LLVM 22 no longer reads, or does not read yet, in an embedded IR module.
//!
//! llc upgrades typed pointers, attributes and intrinsics by itself. The passes only look into the IR for pointers,
//! so a value that cannot be written any more becomes `poison`.

use crate::llvm_ir::facts::scan::{name_at, parenthesized};

/// The operations that were constant expressions once.
#[rustfmt::skip]
const RETIRED_EXPRESSIONS: &[&str] = &[
    "fadd", "fsub", "fmul", "fdiv", "frem", "fneg", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and",
    "or", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "icmp", "fcmp", "select",
    "extractvalue", "insertvalue",
];

/// The words that may stand between such an operation and its bracket, but for a comparison's predicate.
const EXPRESSION_FLAGS: [&str; 3] = ["nuw", "nsw", "exact"];

pub fn rewrite(module: &str) -> String {
    module.split_inclusive('\n').map(line).collect()
}

fn line(line: &str) -> String {
    let code = line.trim_start();
    if code.starts_with("attributes ") || code.starts_with("define ") || code.starts_with("declare ") {
        let line = line.replace("\"gfx940\"", "\"gfx942\"").replace("\"gfx941\"", "\"gfx942\"");
        without_attribute(&line, "denormal_fpenv")
    } else if code.starts_with('!') {
        if code.contains("!DISubprogram(") { line.replace(" variables: ", " retainedNodes: ") } else { line.to_owned() }
    } else if let Some(moved) = moved_alloca(line) {
        moved
    } else {
        without_retired_expressions(line)
    }
}

/// Puts an attribute that says nothing in the place of `name(...)`, since a group may not be empty.
fn without_attribute(line: &str, name: &str) -> String {
    let Some((before, rest)) = line.split_once(name) else { return line.to_owned() };
    match parenthesized(rest) {
        Some(inside) if rest.starts_with('(') && before.ends_with(' ') => {
            format!("{before}\"{name}\"{}", &rest[inside.len() + 2..])
        }
        _ => line.to_owned(),
    }
}

/// `definition` is what follows a value's `=`.
pub fn is_private_alloca(definition: &str) -> bool {
    definition.trim_start().starts_with("alloca ") && definition.contains(", addrspace(")
}

/// Up to LLVM 6 the stack was in address space 0. The uses of such an `alloca` get a cast of one in today's.
fn moved_alloca(line: &str) -> Option<String> {
    let (value, definition) = line.split_once(" = ")?;
    let (indent, name) = value.split_once('%').filter(|(indent, _)| indent.trim().is_empty())?;
    if !definition.starts_with("alloca ") || is_private_alloca(definition) {
        return None;
    }
    let private = format!("%\"private.{}\"", name_at(name).0);
    let definition = definition.split(" ;").next()?.split(", !").next()?.trim_end();
    Some(format!(
        "{indent}{private} = {definition}, addrspace(5)\n{value} = addrspacecast ptr addrspace(5) {private} to ptr\n"
    ))
}

fn without_retired_expressions(line: &str) -> String {
    let (mut out, mut rest) = (String::new(), line);
    while let Some(at) = rest.find(['(', '"', ';']) {
        let (before, from) = rest.split_at(at);
        let length = match from.as_bytes()[0] {
            b'(' if let Some(start) = operation_start(before) => {
                let Some(inside) = parenthesized(from) else { break };
                out.extend([&before[..start], "poison"]);
                rest = &from[inside.len() + 2..];
                continue;
            }
            b'"' => from[1..].find('"').map_or(from.len(), |end| end + 2),
            b';' => from.len(),
            _ => 1,
        };
        out += &rest[..at + length];
        rest = &rest[at + length..];
    }
    out + rest
}

/// Where the retired operation starts that ends `text`, with its flags or its predicate.
fn operation_start(text: &str) -> Option<usize> {
    let mut words = text.trim_end().rsplit(' ');
    let mut start = text.trim_end().len() + 1;
    while let Some(word) = words.next() {
        start -= word.len() + 1;
        if RETIRED_EXPRESSIONS.contains(&word) {
            return Some(start);
        }
        let is_predicate = matches!(words.clone().next(), Some("icmp" | "fcmp"));
        if !is_predicate && !EXPRESSION_FLAGS.contains(&word) {
            break;
        }
    }
    None
}

/// `ptr addrspace(1) undef` for `i32 addrspace(1)* undef`. `None` for an expression, which llc would fold.
pub fn opaque_constant(constant: &str) -> Option<String> {
    let (pointee, value) = constant.rsplit_once('*')?;
    if !matches!(value.trim(), "undef" | "null" | "poison") {
        return None;
    }
    let space = pointee.rsplit(' ').next().filter(|word| word.starts_with("addrspace(") && *word != "addrspace(0)");
    Some(space.map_or_else(|| format!("ptr{value}"), |space| format!("ptr {space}{value}")))
}
