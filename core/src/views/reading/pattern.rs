//! What a search looks for. The editor and the diff share it.

use std::ops::Range;

use crate::target::{Bank, PhysReg};

/// How assembly names each bank.
const PREFIXES: [(&str, Bank); 5] =
    [("v", Bank::Vgpr), ("s", Bank::Sgpr), ("acc", Bank::Agpr), ("a", Bank::Agpr), ("ttmp", Bank::Ttmp)];
/// The modifiers of assembly that put a register between parentheses.
const MODIFIERS: [&str; 3] = ["abs(", "neg(", "sext("];

/// What the user typed into a search box. Case does not matter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    text: String,
    /// Set if the text names a register, to its units. That finds each register that shares one, however it is spelled.
    register: Option<Range<u32>>,
}

impl Pattern {
    /// `None` for a text that is blank.
    pub fn new(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let whole = leading_register(&text).filter(|(_, rest)| rest.is_empty());
        // Without its sigil `exec` is a word, which opcodes have too.
        let is_meant = |units: &Range<u32>| text.starts_with('$') || units.start < Bank::Special.units().start.into();
        let register = whole.map(|(units, _)| units).filter(is_meant);
        (!text.is_empty()).then_some(Self { text, register })
    }

    pub(super) fn is_register(&self) -> bool {
        self.register.is_some()
    }

    /// The matches in a text, as ascending ranges of bytes.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let text = text.to_ascii_lowercase();
        if let Some(units) = &self.register {
            return overlapping(&text, units);
        }
        // `%10` is another register than `%103`, and `%bb.1` another block than `%bb.12`.
        let is_numbered = self.text.starts_with('%') && self.text.ends_with(|c: char| c.is_ascii_digit());
        let is_whole = |found: &Range<usize>| !is_numbered || !text[found.end..].starts_with(is_in_word);
        text.match_indices(&self.text).map(|(at, found)| at..at + found.len()).filter(is_whole).collect()
    }

    /// Whether a text has any match.
    pub fn is_in(&self, text: &str) -> bool {
        !self.find(text).is_empty()
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The registers of a text that have any of these units.
fn overlapping(text: &str, wanted: &Range<u32>) -> Vec<Range<usize>> {
    let (mut found, mut previous) = (Vec::new(), ' ');
    for (at, c) in text.char_indices() {
        let starts_word = !is_in_word(previous) && !matches!(previous, '$' | '%' | '.');
        previous = c;
        if starts_word
            && let Some((units, rest)) = leading_register(&text[at..])
            && units.start < wanted.end
            && wanted.start < units.end
            && !rest.starts_with(is_in_word)
            && !(c == 's' && is_type(&text[..at], rest))
        {
            found.push(at..text.len() - rest.len());
        }
    }
    found
}

/// Whether the word between two texts is where MIR has a type, as in `(s32)` and `<4 x s32>`.
fn is_type(before: &str, after: &str) -> bool {
    let is_enclosed = before.ends_with('(') && after.starts_with(')');
    after.starts_with('>') || (is_enclosed && !MODIFIERS.iter().any(|modifier| before.ends_with(modifier)))
}

/// The units of the register that starts a text, as MIR or as assembly spells it, and the rest of the text.
fn leading_register(text: &str) -> Option<(Range<u32>, &str)> {
    let name = text.strip_prefix(['$', '%']).unwrap_or(text);
    if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
        return None;
    }
    if let Some((register, rest)) = PhysReg::leading(name.as_bytes()) {
        let units = register.units();
        return Some((units.start.into()..units.end.into(), &name[name.len() - rest.len()..]));
    }
    PREFIXES.iter().find_map(|(prefix, bank)| {
        let (numbers, rest) = leading_numbers(text.strip_prefix(prefix)?)?;
        let unit = |number: u32| u32::from(bank.units().start) + 2 * number;
        (unit(numbers.end) <= bank.units().end.into()).then(|| (unit(numbers.start)..unit(numbers.end), rest))
    })
}

/// `4`, `[4]` or `[4:7]`.
fn leading_numbers(text: &str) -> Option<(Range<u32>, &str)> {
    let (first, rest) = leading_number(text.strip_prefix('[').unwrap_or(text))?;
    if !text.starts_with('[') {
        return Some((first..first + 1, rest));
    }
    let (last, rest) = rest.strip_prefix(':').map_or(Some((first, rest)), leading_number)?;
    (first <= last).then_some((first..last + 1, rest.strip_prefix(']')?))
}

fn leading_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse::<u16>().ok()?.into(), rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found<'a>(pattern: &str, text: &'a str) -> Vec<&'a str> {
        Pattern::new(pattern).unwrap().find(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn a_register_is_found_in_either_spelling_and_in_tuples() {
        let text = "v5 v50 v[4:7] v[6:7] -v5.l s5 $vgpr5 $vgpr55 $vgpr4_vgpr5 %vgpr5 $vgpr5_hi16 .Lv5 dev5 v5_x %v5";
        for pattern in ["v5", "V5", "v[5]", "$vgpr5", "vgpr5"] {
            assert_eq!(found(pattern, text), ["v5", "v[4:7]", "v5", "$vgpr5", "$vgpr4_vgpr5", "%vgpr5", "$vgpr5_hi16"]);
        }
        assert_eq!(found("a[2:20]", "a1 acc2 $agpr20_agpr21 a21 v2"), ["acc2", "$agpr20_agpr21"]);
    }

    #[test]
    fn a_type_is_no_register() {
        let text = "$sgpr32 :: (load (s32)), (store (<2 x s32>)) abs(s32) s32";
        assert_eq!(Pattern::new("s32").unwrap().find(text), [0..7, 49..52, 54..57]);
    }

    #[test]
    fn exec_is_a_register_only_with_its_sigil() {
        let text = "s_cbranch_execz exec_lo $exec";
        assert_eq!(found("exec", text), ["exec"; 3]);
        assert_eq!(found("$exec", text), ["exec_lo", "$exec"]);
    }

    #[test]
    fn a_virtual_register_is_found_whole() {
        assert_eq!(Pattern::new("%10").unwrap().find("%103 = COPY %10.sub0, %10"), [12..15, 22..25]);
    }

    proptest::proptest! {
        #[test]
        fn matches_are_parts_of_the_text_in_order(
            pattern in "[vsa$%é\\[:\\]0-9]{1,6}",
            text in "([vsaÉ $%(_\\[:\\]0-9]|vgpr){0,30}",
        ) {
            let found = Pattern::new(&pattern).unwrap().find(&text);
            assert!(found.iter().all(|range| text.get(range.clone()).is_some_and(|part| !part.is_empty())));
            assert!(found.windows(2).all(|pair| pair[0].end <= pair[1].start));
        }
    }
}
