//! Finds the dumps in what llc writes to standard error, without reading their instructions.
//!
//! A dump is a banner, which names the pass, and then a machine function, or some LLVM IR in which each
//! `define` is a dump. Whatever else the log holds is passed over, with a gap where that is machine code.

use rustc_hash::FxHashMap;

use super::cuts::{self, Ending};
use super::history::{Banner, Body, Dump, FOOTER, HEADER, History, OMITTED, banner, is_marked};
use crate::ir::Diagnostic;
use crate::syntax::paste::{Line, is_mir};

#[derive(Debug, Default)]
pub struct Log {
    pub functions: Vec<History>,
    /// Where the log is cut off, and the code that is in no dump.
    pub gaps: Vec<Diagnostic>,
    /// From the last dump of the whole IR module: its triple, its attributes and its functions without their code.
    pub(super) outline: Vec<String>,
}

impl Log {
    pub fn index(lines: &[Line]) -> Self {
        let mut indexer = Indexer { lines, ..Indexer::default() };
        (0..lines.len()).for_each(|at| indexer.read(at));
        let is_between_dumps = indexer.open.is_none();
        indexer.close(lines.len(), Ending::Missing);
        let Indexer { mut log, mut strays, .. } = indexer;
        if is_between_dumps {
            log.gaps.extend(cuts::before_a_dump(lines));
        }
        log.functions.iter_mut().for_each(cuts::drop_partial_dumps);
        if log.functions.len() > 1 {
            // A header that is cut in its name is no function of its own.
            log.functions.pop_if(|last| last.bodies().all(|body| body.is_partial && body.missing_code().is_some()));
        }
        if !log.functions.is_empty() {
            log.gaps.append(&mut strays);
        } else {
            log.gaps.extend(cuts::elisions(lines));
            // An excerpt from the middle of a dump.
            let code = lines.iter().copied().filter(|line| banner(line.code()).is_none());
            let dump = Dump { banner: None, body: Some(Body::new(true, code)) };
            log.functions.push(History { name: String::new(), dumps: vec![dump] });
        }
        log
    }

    /// Whether some function is dumped more than once.
    pub fn is_timeline(&self) -> bool {
        self.functions.iter().any(|function| function.dumps.len() > 1)
    }
}

#[derive(Default)]
struct Indexer<'a> {
    lines: &'a [Line<'a>],
    log: Log,
    by_name: FxHashMap<&'a str, usize>,
    banner: Option<Banner>,
    /// Whether the banner is in the style of `-print-changed`, which can print a patch.
    names_function: bool,
    in_module: bool,
    open: Option<Open<'a>>,
    /// The first line of each run of machine code that is in no dump.
    strays: Vec<Diagnostic>,
    in_stray_code: bool,
}

/// The body that is being passed over.
struct Open<'a> {
    name: &'a str,
    start: usize,
    is_machine_code: bool,
}

impl<'a> Indexer<'a> {
    fn read(&mut self, at: usize) {
        let line = &self.lines[at];
        let bare = line.text.trim_start_matches(['+', '-', ' ', '\t']);
        if self.open.is_none() && !self.in_stray_code && is_mir(bare) {
            let message = "this code is in no dump, and is skipped; a dump starts with `# Machine code for function`";
            self.strays.push(Diagnostic::gap(line.whole(), message));
            self.in_stray_code = true;
        }
        if !bare.starts_with(['#', '*', ';', '}', 'd', 't', 'a']) {
            return;
        }
        if let Some(header) = bare.strip_prefix(HEADER) {
            // A patch has two headers where the function's properties change.
            if !is_marked(line) || self.open.as_ref().is_none_or(|open| open.start + 1 != at) {
                self.close(at, Ending::Missing);
                let name = header.split_once(": ").map_or(header.trim_end_matches(':'), |(name, _)| name);
                self.open = Some(Open { name, start: at, is_machine_code: true });
            }
        } else if let Some(footer) = bare.strip_prefix(FOOTER) {
            let name = footer.trim_start().trim_start_matches("for function").trim_start().trim_end_matches('.');
            let is_own = self.open.as_ref().is_some_and(|open| open.is_machine_code && open.name.starts_with(name));
            if self.open.is_none() {
                let message = "this ends a dump whose start is cut off; include its `# Machine code for function` line";
                self.log.gaps.push(Diagnostic::gap(line.whole(), message));
            }
            self.close(at, if is_own { Ending::Present } else { Ending::OfAnother });
            self.banner = None;
        } else if let Some((banner, subject)) = banner(bare) {
            self.close(at, Ending::Missing);
            if bare.contains(OMITTED)
                && let Some(&function) = self.by_name.get(subject)
            {
                self.log.functions[function].dumps.push(Dump { banner: Some(banner.clone()), body: None });
            }
            (self.banner, self.names_function, self.in_module) = (Some(banner), !subject.is_empty(), false);
        } else if self.open.is_none() && self.banner.is_some() {
            self.read_ir(bare, at);
        } else if bare == "}" && self.open.as_ref().is_some_and(|open| !open.is_machine_code) {
            self.close(at, Ending::Present);
        }
    }

    /// A line of LLVM IR that is outside any function.
    fn read_ir(&mut self, line: &'a str, at: usize) {
        if line.starts_with("; ModuleID") {
            self.in_module = true;
            self.log.outline.clear();
        } else if line.starts_with("define ") || line.starts_with("define\t") {
            self.open = defined_name(line).map(|name| Open { name, start: at, is_machine_code: false });
            if self.in_module {
                self.log.outline.extend([line, "unreachable", "}"].map(str::to_owned));
            }
        } else if self.in_module && (line.starts_with("target triple") || line.starts_with("attributes #")) {
            self.log.outline.push(line.to_owned());
        }
    }

    fn close(&mut self, end: usize, ending: Ending) {
        self.in_stray_code = false;
        let Some(Open { name, start, is_machine_code }) = self.open.take() else { return };
        let (lines, banner, functions) = (&self.lines[start..end], self.banner.clone(), &mut self.log.functions);
        let known = self.by_name.get(name).copied().filter(|&at| !is_another_function(&functions[at], &banner));
        let at = known.unwrap_or_else(|| {
            self.by_name.insert(name, functions.len());
            functions.push(History { name: name.to_owned(), dumps: Vec::new() });
            functions.len() - 1
        });
        let dumps = &mut functions[at].dumps;
        let earlier = dumps.len();
        if self.names_function && lines.iter().any(is_marked) {
            let before = banner.clone().map(|banner| Banner { is_before: true, ..banner });
            dumps.push(Dump { banner: before, body: Some(Body::of_patch(is_machine_code, lines, '+')) });
            dumps.push(Dump { banner, body: Some(Body::of_patch(is_machine_code, lines, '-')) });
        } else {
            dumps.push(Dump { banner, body: Some(Body::new(is_machine_code, lines.iter().copied())) });
        }
        let elisions: Vec<_> = cuts::elisions(lines).collect();
        for body in dumps[earlier..].iter_mut().filter_map(|dump| dump.body.as_mut()) {
            body.is_partial = !elisions.is_empty() || !cuts::has_all_its_code(body, ending);
        }
        self.log.gaps.extend(elisions);
        if ending != Ending::Present {
            self.log.gaps.extend(cuts::in_a_dump(lines));
        }
    }
}

/// Functions without a name can only be told apart by the log starting over with its first pass.
fn is_another_function(known: &History, banner: &Option<Banner>) -> bool {
    known.name.is_empty() && known.dumps.first().is_some_and(|first| first.banner == *banner)
}

fn defined_name(define: &str) -> Option<&str> {
    let (_, rest) = define.split_once('@')?;
    match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => rest.split('(').next(),
    }
}
