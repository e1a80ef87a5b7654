//! The sections, and how far the code of each has come.

use rustc_hash::FxHashMap;

use crate::syntax::asm::expression::Address;
use crate::syntax::asm::line::split_string;

/// Whether control may come to the end of a section as it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The section is still empty.
    Start,
    /// Only a label is there, which may be called or jumped to.
    Labelled,
    /// The last instruction runs on.
    Running,
    Unreached,
}

pub struct Section {
    pub is_executable: bool,
    pub here: Address,
    pub reach: Reach,
    /// The position of its last instruction.
    pub last: Option<usize>,
    /// The positions of the labels since then.
    pub labels: Vec<usize>,
}

/// The sections that `.previous` switches between.
#[derive(Clone, Copy, Default)]
struct Choice {
    current: usize,
    previous: usize,
}

pub struct Sections {
    all: Vec<Section>,
    named: FxHashMap<String, usize>,
    choice: Choice,
    pushed: Vec<Choice>,
    fragments: u32,
}

impl Sections {
    pub fn new() -> Self {
        let named = FxHashMap::default();
        let mut sections = Self { all: Vec::new(), named, choice: Choice::default(), pushed: Vec::new(), fragments: 0 };
        sections.switch(".text", false);
        sections
    }

    pub fn current(&mut self) -> &mut Section {
        &mut self.all[self.choice.current]
    }

    pub fn all(&self) -> &[Section] {
        &self.all
    }

    /// Moves on by `size` bytes. After an unknown size, the distances to what came before are unknown.
    pub fn advance(&mut self, size: Option<i64>) {
        let here = self.current().here;
        self.current().here = match size.and_then(|size| here.offset.checked_add(size)) {
            Some(offset) => Address { offset, ..here },
            None => self.new_fragment(),
        };
    }

    fn new_fragment(&mut self) -> Address {
        self.fragments += 1;
        Address { fragment: self.fragments, offset: 0 }
    }

    /// Returns whether the directive is one that chooses a section.
    pub fn follow(&mut self, directive: &str, operands: &str) -> bool {
        match directive {
            ".text" | ".data" | ".rodata" | ".bss" | ".tdata" | ".tbss" | ".hsatext" => self.switch(directive, false),
            ".section" | ".pushsection" => {
                if directive == ".pushsection" {
                    self.pushed.push(self.choice);
                }
                let (name, flags) = operands.split_once(',').unwrap_or((operands, ""));
                let has_flag = split_string(flags).is_some_and(|(flags, _)| flags.contains('x'));
                self.switch(name.trim_ascii().trim_matches('"'), has_flag || flags.contains("#execinstr"));
            }
            ".popsection" => self.choice = self.pushed.pop().unwrap_or(self.choice),
            ".previous" => self.choice = Choice { current: self.choice.previous, previous: self.choice.current },
            _ => return false,
        }
        true
    }

    fn switch(&mut self, name: &str, is_marked_executable: bool) {
        let index = *self.named.entry(name.to_owned()).or_insert(self.all.len());
        if index == self.all.len() {
            let is_executable = is_marked_executable || name.starts_with(".text") || name == ".hsatext";
            let here = self.new_fragment();
            self.all.push(Section { is_executable, here, reach: Reach::Start, last: None, labels: Vec::new() });
        }
        self.choice = Choice { current: index, previous: self.choice.current };
    }
}
