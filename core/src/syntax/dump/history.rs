//! The dumps of one function, each with the banner that names its pass.

use crate::syntax::paste::Line;

/// The dumps of one function, in order.
#[derive(Debug)]
pub struct History {
    /// Empty for a function that has none in the IR.
    pub name: String,
    pub dumps: Vec<Dump>,
}

#[derive(Debug)]
pub struct Dump {
    pub banner: Option<Banner>,
    /// `None` where the log only says that the pass changed nothing.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Banner {
    pub is_before: bool,
    pub title: String,
    /// The name that flags take, which old releases and the new pass manager do not print.
    pub name: Option<String>,
}

#[derive(Debug)]
pub struct Body {
    pub is_machine_code: bool,
    /// Whether lines of it may be missing.
    pub(super) is_partial: bool,
    /// With a space for each tab, and one blank line for a run of them.
    pub text: String,
    /// The number and shift of each line.
    origins: Vec<(u32, u32)>,
}

pub(super) const HEADER: &str = "# Machine code for function ";
pub(super) const FOOTER: &str = "# End machine code";

impl Body {
    pub(super) fn new<'a>(is_machine_code: bool, lines: impl Iterator<Item = Line<'a>>) -> Self {
        let mut body = Self { is_machine_code, is_partial: false, text: String::new(), origins: Vec::new() };
        for line in lines {
            if line.text.is_empty() && body.text.ends_with("\n\n") {
                continue;
            }
            let mut start = 0;
            for tab in memchr::memchr_iter(b'\t', line.text.as_bytes()) {
                body.text.extend([&line.text[std::mem::replace(&mut start, tab + 1)..tab], " "]);
            }
            body.text.extend([&line.text[start..], "\n"]);
            body.origins.push((line.number, line.shift));
        }
        body
    }

    /// One side of what `-print-changed=diff` prints: the lines that are not marked `absent`.
    pub(super) fn of_patch(is_machine_code: bool, lines: &[Line], absent: char) -> Self {
        let present = lines.iter().filter(|line| !line.code().starts_with(absent));
        Self::new(is_machine_code, present.map(|line| line.skip(line.indent() + usize::from(is_marked(line)))))
    }

    pub fn line(&self) -> u32 {
        self.origins.first().map_or(0, |&(number, _)| number)
    }

    pub(super) fn line_count(&self) -> usize {
        self.origins.len()
    }

    pub(super) fn raw_lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.text.lines().zip(&self.origins).map(|(text, &(number, shift))| Line { text, number, shift })
    }
}

impl History {
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = &Body> {
        self.dumps.iter().filter_map(|dump| dump.body.as_ref())
    }
}

/// Each dump under a banner has a copy of it.
const MAX_TITLE_BYTES: usize = 1000;
pub(super) const OMITTED: &str = " omitted because no change";

/// Reads a banner, and the name of the function if it gives one.
pub(super) fn banner(line: &str) -> Option<(Banner, &str)> {
    let line = line.trim_start_matches([';', ' ']);
    let rest = match line.trim_start_matches(['#', ' ']).strip_prefix("*** IR Dump ") {
        Some(rest) => rest.trim_end_matches([':', '*', ' ']),
        // What `-print-machineinstrs` and the verifier print.
        None => line.strip_prefix("# ")?.trim_end_matches(':'),
    };
    let (is_before, rest) = match rest.split_once(' ')? {
        ("Before", rest) => (true, rest),
        ("After", rest) => (false, rest),
        ("At", "Start") => (true, "the first pass"),
        _ => return None,
    };
    let rest = rest.trim_end_matches(OMITTED);
    // A title can hold " on " too, but a function's name follows the pass's name or is one word.
    let (pass, function) = match rest.rsplit_once(" on ") {
        Some((pass, function)) if pass.ends_with(')') || !pass.contains(' ') || pass.ends_with('>') => (pass, function),
        _ => (rest, ""),
    };
    let pass = &pass[..pass.floor_char_boundary(MAX_TITLE_BYTES)];
    let (title, name) = match pass.strip_suffix(')').and_then(|pass| pass.rsplit_once(" (")) {
        Some((title, name)) if !name.contains(' ') => (title, Some(name).filter(|name| !name.is_empty())),
        _ => (pass, None),
    };
    Some((Banner { is_before, title: title.to_owned(), name: name.map(str::to_owned) }, function))
}

/// Whether a patch adds or removes this line.
pub(super) fn is_marked(line: &Line) -> bool {
    line.code().starts_with(['+', '-'])
}
