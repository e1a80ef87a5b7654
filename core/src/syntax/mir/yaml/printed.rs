//! Fields in the very layout that llc prints. They can be half of a large file, and knowing the layout makes reading
//! them about ten times as fast as parsing YAML.

use super::{Flat, Key, MAX_PATH_BYTES, Place, Scalar, known_key, path};
use crate::syntax::mir::cursor::ascii_set;

/// `None` at the first thing that llc would have written otherwise.
pub fn flatten<'t>(text: &'t str, flat: &mut Flat<'t>) -> Option<()> {
    let colons = memchr::memchr_iter(b':', text.as_bytes()).count();
    flat.keys.reserve(colons);
    flat.scalars.reserve(colons.max(memchr::memchr_iter(b'\n', text.as_bytes()).count()));
    let mut reader = Reader { text, at: 0, line: 1, line_start: 0, section: "", item: None, keys: Vec::new(), flat };
    // For each level of indentation that is open, whether it is a list.
    let mut lists = vec![false];
    let mut opens = false;
    while reader.at < text.len() {
        let indent = reader.run(|byte| byte == b' ').len();
        let (depth, is_item) = (indent / 2, reader.eat("- "));
        if opens {
            lists.push(is_item);
        } else {
            lists.truncate(depth + 1);
        }
        if indent != 2 * (lists.len() - 1) || lists[depth] != is_item {
            return None;
        }
        reader.keys.truncate(depth);
        if !is_item {
            let key = reader.key(false)?;
            if depth == 0 {
                (reader.section, reader.item) = (known_key(key).unwrap_or(""), None);
            }
        } else if depth == 1 {
            reader.item = Some(reader.item.map_or(0, |item| item + 1));
        }
        opens = !is_item && depth < 3 && reader.end_line();
        if !opens {
            reader.value(is_item)?;
            reader.end_line().then_some(())?;
        }
    }
    (!opens).then_some(())
}

struct Reader<'t, 's> {
    text: &'t str,
    at: usize,
    line: usize,
    line_start: usize,
    section: &'static str,
    item: Option<u32>,
    keys: Vec<&'t str>,
    flat: &'s mut Flat<'t>,
}

impl<'t> Reader<'t, '_> {
    fn run(&mut self, takes: impl Fn(u8) -> bool) -> &'t str {
        let start = self.at;
        self.at += self.text.as_bytes()[start..].iter().take_while(|&&byte| takes(byte)).count();
        &self.text[start..self.at]
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn eat(&mut self, text: &str) -> bool {
        let found = self.text.as_bytes()[self.at..].starts_with(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn end_line(&mut self) -> bool {
        let ends = self.eat("\n");
        if ends {
            (self.line, self.line_start) = (self.line + 1, self.at);
        }
        ends
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn word(&mut self) -> Option<&'t str> {
        static WORD: [bool; 256] = ascii_set(b"_-.");
        Some(self.run(|byte| WORD[usize::from(byte)]))
            .filter(|word| word.bytes().any(|byte| byte.is_ascii_alphanumeric()))
    }

    fn key(&mut self, starts_item: bool) -> Option<&'t str> {
        let start = Place { line: self.line, column: self.at - self.line_start };
        let key = self.word()?;
        self.eat(":").then_some(())?;
        let (depth, scalars_before) = (self.keys.len(), self.flat.scalars.len());
        self.flat.keys.push(Key { name: key.into(), depth, starts_item, scalars_before, start });
        self.keys.push(key);
        (!self.run(|byte| byte == b' ').is_empty() || self.text[self.at..].starts_with('\n')).then_some(key)
    }

    /// A scalar, or `{ key: scalar, key: scalar }`, which may be broken after a comma.
    fn value(&mut self, mut starts_item: bool) -> Option<()> {
        if !self.eat("{ ") {
            return self.scalar();
        }
        loop {
            self.key(std::mem::take(&mut starts_item))?;
            self.scalar()?;
            self.keys.pop();
            if self.eat(" }") {
                return Some(());
            }
            (self.eat(",") && (self.eat(" ") || self.end_line() && self.eat("      "))).then_some(())?;
            self.run(|byte| byte == b' ');
        }
    }

    /// Also an empty list, which has no scalar.
    fn scalar(&mut self) -> Option<()> {
        if self.eat("[]") || self.eat("[  ]") {
            return Some(());
        }
        let start = Place { line: self.line, column: self.at - self.line_start };
        let value = if self.eat("'") {
            let quoted = self.run(|byte| byte != b'\'' && (b' '..=b'~').contains(&byte));
            self.eat("'").then_some(quoted)?
        } else {
            self.word()?
        };
        let path = path(self.keys[1..].iter().map(|&key| key.into()));
        if path.len() > MAX_PATH_BYTES {
            return None;
        }
        self.flat.scalars.push(Scalar { section: self.section, item: self.item, path, value: value.into(), start });
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    const FIELDS: &str = "\
name:            kernel.1
registers:
  - { id: 0, class: vgpr_32, preferred-register: '$vgpr0', flags: [  ] }
  - { id: 1, class: sreg_32_xm0_xexec, preferred-register: '',
      flags: [  ] }
stack:           []
frameInfo:
  offsetAdjustment: -4
machineFunctionInfo:
  argumentInfo:
    workItemIDY:     { reg: '$vgpr31', mask: 1047552 }
  wwmReservedRegs:
    - '$vgpr40'
  mode:
    ieee:            true
  occupancy:       10
";

    /// Whether the text was read here. If so, it was read as the YAML parser reads it.
    fn is_read_alike(text: &str) -> bool {
        let (mut quick, mut parsed) = (super::Flat::default(), super::Flat::default());
        let is_read = super::flatten(text, &mut quick).is_some();
        if is_read {
            assert_eq!(super::super::parse(text, &mut parsed), Ok(()), "{text}");
            assert_eq!(quick, parsed, "{text}");
        }
        is_read
    }

    #[test]
    fn reads_what_llc_prints() {
        assert!(is_read_alike(FIELDS));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]
        #[test]
        fn leaves_all_else_to_the_parser(at in 0..FIELDS.len(), cut in 0..12usize, put in "[- \n:,'{}a.]{0,3}") {
            is_read_alike(&[&FIELDS[..at], &put, FIELDS.get(at + cut..).unwrap_or("")].concat());
        }
    }
}
