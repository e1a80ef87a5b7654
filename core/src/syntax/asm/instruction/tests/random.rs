//! Random statements: most are valid or have one fault, and many are spelled in an unusual way.

use fastrand::Rng;

use super::super::{Parser, Tolerance, named, register};
use crate::syntax::asm::expression::Symbols;
use crate::target::Subtarget;
use crate::target::syntax::{Class, Dialect, Ending, Form, Group, Kind, Mnemonic, Named, Slot, Takes, Wrappers};

const INTEGERS: &str = "0 1 2 3 7 15 16 64 65 100 255 256 4095 4096 0x1234 0xffff 0x10000 0xfffff 0x100000 0x7fffff \
    0x800000 0x12345678 0x80000000 0xffffffff 0x123456789 -1 -16 -17 -100 -4096 -4097 -0x8000 -0x8001 -0x123456 0x3c00 \
    0x3f80 0x3118 0x3f800000 0x3e22f983 0x3ff0000000000000 010 0b101 1+2 (3*4) ~0 'a'";
const REALS: &str = "0.0 -0.0 0.5 -0.5 1.0 -2.0 4.0 1.5 3.14159 65504.0 1.0e5 1.0e-10 1.0e300 0.15915494 .5 2.";
const SYMBOLS: &str = "elsewhere elsewhere+4 elsewhere@rel32@lo+4";
const HINTS: &str = "TH_DEFAULT TH_LOAD_RT TH_LOAD_NT TH_LOAD_HT TH_LOAD_LU TH_LOAD_NT_RT TH_LOAD_NT_HT TH_LOAD_BYPASS \
    TH_STORE_NT TH_STORE_WB TH_STORE_RT_NT TH_STORE_NT_WB TH_STORE_BYPASS TH_STORE_LU TH_ATOMIC_RETURN TH_ATOMIC_NT \
    TH_ATOMIC_NT_RETURN TH_ATOMIC_RT_RETURN TH_ATOMIC_CASCADE_RT TH_ATOMIC_CASCADE_NT";
const STRAYS: &str =
    "glc clamp offen idxen lds tfe gds offset:4 mul:2 op_sel:[0,1] row_mirror dst_sel:WORD_0 d16 off done";

/// How often a statement is drawn again in search of a valid one.
const ATTEMPTS: usize = 40;

pub struct Statements<'a> {
    rng: &'a mut Rng,
    parser: Parser,
    dialect: Dialect,
    mnemonics: Vec<Mnemonic>,
}

impl<'a> Statements<'a> {
    pub fn new(rng: &'a mut Rng, subtarget: &Subtarget) -> Self {
        let dialect = Dialect::of(subtarget);
        let mut mnemonics: Vec<_> = Mnemonic::all().filter(|it| it.meaning(dialect).is_some()).collect();
        // An operand with a syntax of its own has many spellings, and few mnemonics.
        let special =
            mnemonics.iter().filter(|it| it.vocabulary().has_special_operand() || it.name().contains("swizzle"));
        mnemonics.extend(special.copied().collect::<Vec<_>>().repeat(8));
        Self { rng, parser: Parser::new(subtarget, Tolerance::Exact), dialect, mnemonics }
    }

    pub fn next(&mut self) -> String {
        let index = self.below(self.mnemonics.len());
        let mnemonic = self.mnemonics[index];
        let meant = mnemonic.meaning(self.dialect).unwrap_or(mnemonic);
        let forms: Vec<_> = meant.forms().iter().filter(|form| form.dialects.contains(self.dialect)).collect();
        let attempts = if self.one_in(5) { 1 } else { ATTEMPTS };
        let form = self.pick(&forms);
        let mut words = Vec::new();
        for _ in 0..attempts {
            words = form.slots().iter().filter_map(|slot| self.slot(slot)).collect();
            if self.parser.parse(&format!("{} {}", mnemonic.name(), words.join(" , ")), &Symbols::default()).is_ok() {
                break;
            }
        }
        let format = form.slots().iter().position(|slot| slot.name() == Some(Named::Format));
        if let Some(position) = format
            && self.one_in(2)
        {
            let formats = ["format:[UFMT]", "format:[DFMT]", "format:[NFMT, DFMT]", "format:[DFMT,NFMT]", "format:%*4"];
            words.insert(position + 1, self.fill(&formats));
        }
        if self.one_in(3) {
            self.spoil(&mut words, form);
        }
        self.spell(mnemonic, form, &words)
    }

    fn below(&mut self, count: usize) -> usize {
        self.rng.usize(..count)
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn word(&mut self, words: &str) -> String {
        self.pick(&words.split_whitespace().collect::<Vec<_>>()).to_owned()
    }

    fn spell(&mut self, mnemonic: Mnemonic, form: &Form, words: &[String]) -> String {
        let endings = [Ending::E32, Ending::E64, Ending::Sdwa, Ending::Dpp, Ending::E64Dpp];
        let ending = match self.below(20) {
            0 => self.pick(&endings),
            1..10 => form.printed_ending(),
            _ => Ending::None,
        };
        let mut text = format!("{}{}", mnemonic.name(), ending.text());
        if self.one_in(10) {
            text.make_ascii_uppercase();
        }
        let mut previous = "";
        for word in words {
            let is_glued = previous.is_empty() || previous == "[" || previous == "::" || previous.starts_with("v_dual");
            text += if is_glued || word == "]" { " " } else { self.pick(&[", ", ", ", ",", " , "]) };
            // Without its comma, a sign or a bracket would continue the operand before it.
            if word.starts_with(char::is_alphabetic) && !words.contains(&"[".to_owned()) && self.one_in(3) {
                text = format!("{} ", text.trim_end_matches([',', ' ']));
            }
            text += word;
            previous = word;
        }
        text
    }

    fn spoil(&mut self, words: &mut Vec<String>, form: &Form) {
        let at = self.below(words.len().max(1));
        match self.below(8) {
            _ if words.is_empty() => words.push(self.word(STRAYS)),
            0 => _ = words.remove(at),
            1 => words.insert(at, words[at].clone()),
            2 => words.push(self.word(STRAYS)),
            3 if at > 0 => words.swap(at - 1, at),
            4 => words[at] = self.any_value(),
            _ => {
                let slot = form.slots()[at.min(form.slots().len() - 1)];
                words[at] = self.slot(&slot).unwrap_or_else(|| self.any_value());
            }
        }
    }

    fn slot(&mut self, slot: &Slot) -> Option<String> {
        if slot.is_optional && slot.name() != Some(Named::Dim) && self.one_in(2) {
            return None;
        }
        Some(match slot.takes {
            Takes::Value { class, wrappers, .. } => {
                let value = self.value(Class::all_in(self.dialect)[usize::from(class)]);
                let wrapper = match wrappers {
                    _ if !self.one_in(3) => "$",
                    Wrappers::Float => {
                        self.pick(&["neg($)", "abs($)", "|$|", "-|$|", "-abs($)", "neg(abs($))", "neg(|$|)"])
                    }
                    Wrappers::Integer => "sext($)",
                    Wrappers::None => "$",
                };
                wrapper.replace('$', &value)
            }
            Takes::Word(word) => Form::word(word).to_owned(),
            Takes::List { name, elements } => {
                let length = if self.one_in(8) { 1 + self.below(4) } else { elements.iter().count() };
                format!("{}:{}", named::keyword(name), self.list(length, 2))
            }
            Takes::Named(Named::Channel) => return None,
            Takes::Named(Named::Format) if self.one_in(2) => return None,
            Takes::Named(name) => self.named(name),
        })
    }

    fn list(&mut self, length: usize, values: usize) -> String {
        let elements: Vec<_> = (0..length).map(|_| self.below(values).to_string()).collect();
        format!("[{}]", elements.join(self.pick(&[",", ", "])))
    }

    fn registers(&mut self, prefix: &str, count: usize, width: usize) -> String {
        let alignment = if self.one_in(10) {
            1
        } else if prefix == "v" || prefix == "a" {
            2
        } else {
            4
        };
        let alignment = alignment.min(width.next_power_of_two());
        let limit = if self.one_in(2) { count.min(12) } else { count };
        let first = self.below(limit) / alignment * alignment;
        let last = first + width - 1;
        match self.below(12) {
            0 if width <= 4 => {
                format!("[{}]", (first..=last).map(|it| format!("{prefix}{it}")).collect::<Vec<_>>().join(","))
            }
            1 => format!("{prefix} [ {first}+0 : {first}+{width}-1 ]"),
            2 if width == 1 => format!("{prefix}[{first}]"),
            _ if width == 1 => format!("{prefix}{first}"),
            _ => format!("{prefix}[{first}:{last}]"),
        }
    }

    fn constant(&mut self) -> String {
        match self.below(20) {
            0 => self.word(SYMBOLS),
            1 => format!("lit({})", self.word("0 1 100 0x1234 1.0 1.5")),
            2..7 => self.word(REALS),
            7..12 => self.below(65).to_string(),
            _ => self.word(INTEGERS),
        }
    }

    fn special(&mut self, is_wanted: impl Fn(Kind) -> bool) -> Option<String> {
        let choices: Vec<_> = register::specials(is_wanted).collect();
        let name = register::spell(*choices.get(self.below(choices.len().max(1)))?);
        Some(if self.one_in(3) { name.trim_start_matches("src_").to_owned() } else { name })
    }

    fn any_value(&mut self) -> String {
        let width = self.pick(&[1, 1, 1, 2, 2, 3, 4, 8]);
        match self.below(7) {
            0 | 1 => self.registers("v", 258, width),
            2 => self.registers("s", 108, width),
            3 => self.registers("a", 258, width),
            4 => self.special(|_| true).unwrap_or_default(),
            5 => self.word("-v1 |v2| sext(v3) v1.l v200.h -s2 neg(1.0) abs(-2) -|0.5|"),
            _ => self.constant(),
        }
    }

    fn value(&mut self, class: Class) -> String {
        let widths: Vec<_> = class.widths().map(|width| width as usize).collect();
        loop {
            let width = widths.get(self.below(widths.len().max(1))).copied().unwrap_or(1);
            return match self.below(12) {
                0..4 if class.has(Kind::Vgpr) => self.registers("v", 256, width),
                0..4 if class.has(Kind::Half) => format!("v{}.{}", self.below(160), self.word("l h")),
                4 if class.has(Kind::Agpr) => self.registers("a", 256, width),
                5 | 6 if class.has(Kind::Sgpr) => self.registers("s", 106, width),
                7 if class.has(Kind::Ttmp) => self.registers("ttmp", 16, width),
                8 if let Some(special) = self.special(|kind| class.has(kind)) => special,
                9 | 10 if class.has(Kind::Small) || class.has(Kind::Unsigned32) => self.constant(),
                11 if class.has(Kind::Off) && class.has(Kind::Vgpr) && !class.has(Kind::Small) => "off".to_owned(),
                _ => continue,
            };
        }
    }

    fn name_in(&mut self, group: Group) -> String {
        let dialect = if self.one_in(8) { self.pick(&Dialect::all().collect::<Vec<_>>()) } else { self.dialect };
        let names: Vec<_> = group.names(dialect).map(|(name, _)| name).chain(["1"]).collect();
        self.pick(&names).to_owned()
    }

    /// One of the patterns, in which `#` is a small number, `%` a larger one, `&&` any integer, and the rest have names.
    fn fill(&mut self, patterns: &[&str]) -> String {
        let mut text = self.pick(patterns).to_owned();
        for (mark, group) in [
            ("HWREG", Group::HardwareRegister),
            ("MESSAGE", Group::Message),
            ("GEOMETRY", Group::GeometryOperation),
            ("SYSTEM", Group::SystemOperation),
            ("DFMT", Group::DataFormat),
            ("NFMT", Group::NumberFormat),
            ("UFMT", Group::UnifiedFormat),
        ] {
            text = text.replace(mark, &self.name_in(group));
        }
        text = text.replace("HINT", &self.word(HINTS)).replace("&&", &self.word(INTEGERS));
        while let Some(at) = text.find(['#', '%']) {
            let limit = if text[at..].starts_with('#') { 5 } else { 34 };
            text.replace_range(at..=at, &self.below(limit).to_string());
        }
        text
    }

    fn named(&mut self, name: Named) -> String {
        let keyword = named::keyword(name.spelled_as());
        match name.spelled_as() {
            Named::Off => "off".to_owned(),
            Named::Target => self.name_in(Group::ExportTarget),
            Named::Dpp8 => format!("dpp8:{}", self.list(8, 8)),
            Named::DppCtrl if self.one_in(4) => format!("quad_perm:{}", self.list(4, 4)),
            Named::Dim => format!("dim:{}{}", self.pick(&["", "SQ_RSRC_IMG_"]), self.word(DIMENSIONS)),
            _ if name == Named::Swizzle => format!("offset:{}", self.fill(SWIZZLES)),
            _ if let Some(patterns) = patterns_of(name) => self.fill(patterns),
            _ if FLAGS.split(' ').any(|flag| flag == keyword) => {
                format!("{}{keyword}", if self.one_in(12) { "no" } else { "" })
            }
            _ => format!("{keyword}{}", self.fill(&[":0", ":1", ":1", ":#", " : #", ":%"])),
        }
    }
}

const DIMENSIONS: &str = "1D 2D 3D CUBE 1D_ARRAY 2D_ARRAY 2D_MSAA 2D_MSAA_ARRAY";
const FLAGS: &str = "gds offen idxen addr64 lds tfe unorm da a16 lwe d16 done row_en compr vm clamp high matrix_a_reuse \
    matrix_b_reuse";
const SWIZZLES: &[&str] = &[
    "&&",
    "% * 1000",
    "swizzle(QUAD_PERM,#,#,#,#)",
    "swizzle(SWAP,#)",
    "swizzle(REVERSE, %)",
    "swizzle(BROADCAST,4,#)",
    "swizzle(BITMASK_PERM,\"01pip\")",
    "swizzle(FFT,%)",
    "swizzle(ROTATE,#,%)",
];

fn patterns_of(name: Named) -> Option<&'static [&'static str]> {
    Some(match name.spelled_as() {
        Named::Counters => {
            &["&&", "vmcnt(%)", "lgkmcnt(%) & vmcnt(#)", "expcnt(%), vmcnt_sat(&&)", "vmcnt(#) vmcnt(&&)"]
        }
        Named::Dependencies => {
            &["&&", "depctr_va_vdst(%)", "depctr_sa_sdst(#) & depctr_vm_vsrc(#)", "depctr_hold_cnt(#)"]
        }
        Named::Delay => &["#", "instid0(VALU_DEP_#)", "instid1(SALU_CYCLE_#) | instskip(SKIP_#)|instid0(NO_DEP)"],
        Named::Hwreg => &["&&", "hwreg(HWREG)", "hwreg(HWREG, %, %)", "hwreg(%,#,#)", "{id: %, size: %}", "{offset:%}"],
        Named::Message => &[
            "&&",
            "%",
            "sendmsg(MESSAGE)",
            "sendmsg(MSG_GS, GEOMETRY, #)",
            "sendmsg(MSG_GS_DONE, GEOMETRY)",
            "sendmsg(MSG_SYSMSG, SYSTEM)",
            "sendmsg(%, #, #)",
        ],
        Named::IndexMode => &["%", "gpr_idx()", "gpr_idx(SRC#)", "gpr_idx(DST, SRC#,SRC#)"],
        Named::ExitCode => &["&&"],
        Named::Parameter => &["p0", "p10", "p20"],
        Named::Attribute => &["attr%.x", "attr#.w"],
        Named::Format => &["dfmt:%", "nfmt:#, dfmt:#", "dfmt:# nfmt:%", "format:%"],
        Named::Offset => &["offset:#", "offset:&&", "offset : 4*%", "inst_offset:%"],
        Named::Offset0 => &["offset0:%", "offset0:&&"],
        Named::Policy => &[
            "glc",
            "glc",
            "slc",
            "slc glc",
            "dlc",
            "glc dlc",
            "scc",
            "noglc slc",
            "sc0",
            "sc0 sc1",
            "nt sc1",
            "th:HINT",
            "th:HINT",
            "th:HINT scope:SCOPE_SYS",
            "scope:SCOPE_DEV th:HINT",
            "th:TH_ATOMIC_RETURN",
            "scope:#",
            "nv",
            "scale_offset",
        ],
        Named::Dmask => &["dmask:0x1", "dmask:3", "dmask:0xf", "dmask:7", "dmask:#"],
        Named::R128 => &["r128", "a16"],
        Named::Omod => &["mul:#", "div:#", "mul:2"],
        Named::Bitop3 => &["bitop3:%", "bitop3:&&"],
        Named::DppCtrl => &[
            "row_shl:%",
            "row_shr:#",
            "row_ror:#",
            "wave_shl:1",
            "wave_ror:#",
            "row_mirror",
            "row_half_mirror",
            "row_bcast:15",
            "row_bcast:31",
            "row_newbcast:#",
            "row_share:#",
            "row_xmask:%",
        ],
        Named::DstSel => &["dst_sel:BYTE_#", "dst_sel:WORD_1", "dst_sel:DWORD", "dst_sel:#"],
        Named::DstUnused => &["dst_unused:UNUSED_PAD", "dst_unused:UNUSED_SEXT", "dst_unused:#"],
        Named::Blgp => &["blgp:#", "blgp:%", "neg:[1,0,1]"],
        Named::MatrixAFmt => &["matrix_a_fmt:MATRIX_FMT_FP4", "matrix_a_fmt:MATRIX_FMT_BF6", "matrix_a_fmt:#"],
        _ => return None,
    })
}
