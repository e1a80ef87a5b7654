//! Writes a test's CHECK lines from llc's output, in the style of LLVM's `update_mir_test_checks.py`.
//!
//! Each function's lines go at the top of its `body:`, or after its `define` in LLVM IR. Where several RUN lines
//! share a prefix, it is used for the functions on whose output they all agree.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::filecheck::Mention;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Match any numbering of the virtual registers.
    pub capture_registers: bool,
    /// Match any numbering of the metadata, which llc changes as it prints.
    pub any_metadata: bool,
    /// Also check that nothing follows the body's last line.
    pub check_end: bool,
}

/// What one RUN line's FileCheck reads.
pub struct Output<'a> {
    pub prefixes: Vec<&'a str>,
    pub text: &'a str,
}

/// Why no CHECK lines fit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unfit {
    /// RUN lines differ on this function, and have no prefixes of their own.
    Conflict(String),
    NoFunction,
}

/// `test` without the comment lines that are directives with these prefixes.
pub fn strip(test: &str, prefixes: &[&str]) -> String {
    let is_directive = |line: &str| {
        Mention::find(line, prefixes, &["COM", "RUN"])
            .is_some_and(|mention| mention.lead.trim_matches([' ', '\t', '#', ';', '/']).is_empty())
    };
    test.split_inclusive('\n').filter(|line| !is_directive(line)).collect()
}

/// Replaces the CHECK lines of `test` that have the outputs' prefixes.
pub fn rewrite(test: &str, outputs: &[Output<'_>], style: Style) -> Result<String, Unfit> {
    let prefixes: Vec<&str> = outputs.iter().flat_map(|output| output.prefixes.iter().copied()).collect();
    let bodies: Vec<_> = outputs.iter().map(|output| bodies(output.text)).collect();
    let test = strip(test, &prefixes);
    let is_mir = test.lines().any(is_body_key);

    let mut written = String::new();
    let mut name = None;
    let mut has_function = false;
    let mut lines = test.split_inclusive('\n');
    while let Some(line) = lines.next() {
        written += line;
        name = if is_mir { function_name(line) } else { defined_name(line) }.or(name);
        let opens_body = if is_mir { is_body_key(line) } else { line.trim_end().ends_with('{') };
        let Some(name) = name.take_if(|_| opens_body) else { continue };
        // YAML takes a block's indentation from its first line, which is about to be ours.
        let code = if is_mir { lines.clone().find(|line| !line.trim().is_empty()) } else { None };
        let indent = code.map(|line| &line[..line.len() - line.trim_start().len()]).filter(|blank| !blank.is_empty());
        let versions: Vec<_> = bodies.iter().map(|bodies| bodies.get(name)).collect();
        for (prefix, body) in choose_prefixes(outputs, &versions).ok_or_else(|| Unfit::Conflict(name.into()))? {
            has_function = true;
            write_checks(&mut written, &format!("{}; {prefix}", indent.unwrap_or("  ")), body, style);
        }
    }
    if has_function { Ok(written) } else { Err(Unfit::NoFunction) }
}

fn is_body_key(line: &str) -> bool {
    line.strip_prefix("body:").is_some_and(|rest| rest.trim_start().starts_with('|'))
}

fn function_name(line: &str) -> Option<&str> {
    let value = line.strip_prefix("name:")?;
    Some(value.split(" #").next().unwrap_or(value).trim().trim_matches(['\'', '"']))
}

fn defined_name(line: &str) -> Option<&str> {
    let (_, rest) = line.trim_start().strip_prefix("define ")?.split_once('@')?;
    rest.strip_prefix('"').map_or(rest.split('(').next(), |quoted| quoted.split('"').next())
}

/// A function in llc's output.
#[derive(PartialEq)]
struct Body<'a> {
    /// The name as printed, with any quotes.
    name: &'a str,
    lines: Vec<&'a str>,
}

fn bodies(output: &str) -> FxHashMap<&str, Body<'_>> {
    let mut bodies = FxHashMap::default();
    let mut lines = output.lines();
    let mut header = None;
    while let Some(line) = lines.next() {
        if let Some(name) = function_name(line) {
            header = Some((name, line["name:".len()..].trim()));
        } else if let Some((key, name)) = header.take_if(|_| is_body_key(line)) {
            let lines = lines.by_ref().take_while(|line| line.is_empty() || line.starts_with(' ')).collect();
            bodies.insert(key, Body { name, lines });
        }
    }
    bodies
}

/// Gives each RUN line that prints the function the first of its prefixes that is true of all who share it.
fn choose_prefixes<'a, 'b>(
    outputs: &[Output<'a>],
    versions: &[Option<&'b Body<'b>>],
) -> Option<Vec<(&'a str, &'b Body<'b>)>> {
    let mut chosen: Vec<(&str, &Body<'_>)> = Vec::new();
    let is_served = |output: &Output<'_>, chosen: &[(&str, _)]| chosen.iter().any(|(p, _)| output.prefixes.contains(p));
    for (output, version) in outputs.iter().zip(versions) {
        let (Some(body), false) = (*version, is_served(output, &chosen)) else { continue };
        let fits = |prefix: &&&str| {
            let mut sharers = outputs.iter().zip(versions).filter(|(other, _)| other.prefixes.contains(prefix));
            sharers.all(|(other, theirs)| theirs == version && !is_served(other, &chosen))
        };
        chosen.push((output.prefixes.iter().find(fits)?, body));
    }
    Some(chosen)
}

fn write_checks(out: &mut String, lead: &str, body: &Body<'_>, style: Style) {
    _ = writeln!(out, "{lead}-LABEL: name: {}", escape(body.name));
    let mut captures = Captures::default();
    let length = body.lines.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
    for (index, line) in body.lines[..length].iter().enumerate() {
        let pattern = escape(line.strip_prefix("  ").unwrap_or(line).trim_end());
        let pattern = if style.capture_registers { captures.apply(&pattern) } else { pattern };
        let pattern = if style.any_metadata { unnumbered(&pattern) } else { pattern };
        _ = match (index, pattern.as_str()) {
            _ if line.is_empty() => writeln!(out, "{lead}-EMPTY:"),
            (_, "") => writeln!(out, "{lead}-NEXT: {{{{  $}}}}"),
            (0, _) => writeln!(out, "{lead}: {pattern}"),
            _ => writeln!(out, "{lead}-NEXT: {pattern}"),
        };
    }
    if style.check_end && length > 0 {
        // The next line with anything on it is no longer indented.
        _ = writeln!(out, "{lead}-NOT: {{{{^ +[^ ]}}}}\n{lead}: ...");
    }
}

/// Makes FileCheck, and lit, take the text literally.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let doubled = text[at + c.len_utf8()..].starts_with(c);
        let ends_keyword = ["RUN:", "DEFINE:", "XFAIL:", "END.", "REQUIRES:", "UNSUPPORTED:"]
            .iter()
            .any(|keyword| text[..at + c.len_utf8()].ends_with(keyword));
        if matches!(c, '[' | '{') && doubled || ends_keyword {
            _ = write!(escaped, "{{{{\\{c}}}}}");
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// llc prints a node that only the MIR names as its address, or in full if it is a location.
fn unnumbered(pattern: &str) -> String {
    let mut parts = pattern.split('!');
    let mut out = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        out += if rest.len() == part.len() {
            "!"
        } else if out.ends_with("debug-location ") {
            "!{{.+}}"
        } else {
            "{{![0-9]+|<0x[0-9a-f]+>}}"
        };
        out += rest;
    }
    out
}

/// Gives each virtual register a variable, named after the instruction that first mentions it.
#[derive(Default)]
struct Captures {
    names: FxHashMap<String, String>,
    uses_of_stem: FxHashMap<String, usize>,
}

impl Captures {
    fn apply(&mut self, line: &str) -> String {
        // Inside quotes and memory operands, `%1` is not a register.
        let (code, memory) = line.split_at(line.find(" :: ").unwrap_or(line.len()));
        let is_name = |word: &&str| word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let mut words = code.split_whitespace().filter(is_name);
        let stem = words.find(|word| word.starts_with(|c: char| c.is_ascii_uppercase())).unwrap_or("REG");

        let mut out = String::new();
        let mut quoted = false;
        for (index, part) in code.split('%').enumerate() {
            let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
            let number = &part[..part.len() - rest.len()];
            if index == 0 || quoted || number.is_empty() {
                out += if index == 0 { "" } else { "%" };
                out += part;
            } else if let Some(name) = self.names.get(number) {
                _ = write!(out, "[[{name}]]{rest}");
            } else {
                let name = self.fresh(stem);
                _ = write!(out, "[[{name}:%[0-9]+]]{rest}");
                self.names.insert(number.into(), name);
            }
            quoted ^= part.matches('"').count() % 2 == 1;
        }
        out + memory
    }

    fn fresh(&mut self, stem: &str) -> String {
        let stem = if stem.ends_with(|c: char| c.is_ascii_digit()) { format!("{stem}_") } else { stem.into() };
        let uses = self.uses_of_stem.entry(stem.clone()).or_default();
        *uses += 1;
        if *uses == 1 { stem } else { format!("{stem}{}", *uses - 1) }
    }
}
