//! The directives that are no part of the macro language. Each is followed, known to be harmless, or reported.

use super::sections::Reach;
use super::{Role, Scanner};
use crate::ir::{Diagnostic, SourceLocation, Text};
use crate::syntax::asm::expand::Statement;
use crate::syntax::asm::expression::{WORD_BYTES, depth_after, evaluate, split_name};
use crate::syntax::asm::hints;
use crate::syntax::asm::instruction::mnemonic_of;
use crate::syntax::asm::line::{split_string, split_symbol};

/// The directives that open text that is no assembly, and those that close it.
const FOREIGN: [(&str, &str); 5] = [
    (".amdgpu_metadata", ".end_amdgpu_metadata"),
    (".amdgpu_pal_metadata", ".end_amdgpu_pal_metadata"),
    (".amd_amdgpu_hsa_metadata", ".end_amd_amdgpu_hsa_metadata"),
    (".amdgpu_code_object_metadata", ".end_amdgpu_code_object_metadata"),
    (".amd_kernel_code_t", ".end_amd_kernel_code_t"),
];

/// What `.amd_kernel_code_t` and PAL's metadata call `.amdhsa_memory_ordered`.
const MEM_ORDERED: [&str; 3] = ["enable_mem_ordered", "compute_pgm_rsrc1_mem_ordered", ".mem_ordered"];

/// These say something of symbols or for other tools, and put nothing among the code.
const HARMLESS: [&str; 29] = [
    ".addrsig",
    ".addrsig_sym",
    ".cg_profile",
    ".cold",
    ".comm",
    ".common",
    ".end_amdhsa_kernel",
    ".extern",
    ".global",
    ".globl",
    ".hidden",
    ".ident",
    ".internal",
    ".lcomm",
    ".line",
    ".loc_label",
    ".local",
    ".lto_discard",
    ".lto_set_conditional",
    ".memtag",
    ".no_dead_strip",
    ".protected",
    ".pseudoprobe",
    ".reloc",
    ".stabs",
    ".symver",
    ".version",
    ".weak",
    ".weakref",
];
const HARMLESS_PREFIXES: [&str; 6] = [".amdhsa_", ".amdgpu_", ".amd_amdgpu_", ".hsa_code_object_", ".cfi_", ".cv_"];

/// The words that assemblers and compilers pad code with: `s_nop 0` and `s_code_end`.
const PADDING: [i64; 2] = [0xbf80_0000, 0xbf9f_0000];

/// What a directive puts into its section.
struct Data {
    size: Option<i64>,
    is_padding: bool,
}

impl Scanner<'_> {
    /// `name` is in lower case.
    pub(super) fn directive(&mut self, statement: &Statement, name: &str, operands: &str) {
        if let Some((_, end)) = FOREIGN.iter().find(|(start, _)| *start == name) {
            return self.foreign_text(statement, end);
        }
        if let Some(data) = self.data(name, operands) {
            return self.place_data(statement, &data);
        }
        let (symbol, after) = split_symbol(operands);
        match name {
            ".text" | ".subsection" if !matches!(operands, "" | "0") => {
                self.gap(statement, "subsections are not put in order: the code is read as it is written");
            }
            _ if self.sections.follow(name, operands) => {}
            ".type" if after.contains("function") || after.contains("STT_FUNC") => {
                self.out.functions.insert(symbol.into());
            }
            ".type" => _ = self.objects.insert(symbol.into()),
            ".size" => self.location = None,
            ".amdhsa_kernel" | ".amdgpu_hsa_kernel" => {
                self.out.kernels.insert(symbol.into());
                self.described = Some(symbol.into());
            }
            ".amdhsa_memory_ordered" => self.order_memory(operands),
            ".amdhsa_wavefront_size32" => self.declared_wave64 = self.value(operands).map(|value| value == 0),
            ".amdgcn_target" | ".amd_amdgpu_isa" => match hints::target_gpu(operands) {
                Ok(gpu) => {
                    self.declare_gpu(gpu);
                    self.out.xnack = hints::target_xnack(operands);
                }
                Err(name) => {
                    let gpu = self.reader.subtarget.gpu();
                    self.gap(statement, format!("LLVM 22 knows no GPU `{name}`, so the code is read as for {gpu}"));
                }
            },
            ".file" => self.name_file(operands),
            ".loc" => self.location = self.source_location(operands),
            _ if HARMLESS.contains(&name) || HARMLESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => {}
            _ => {
                self.sections.advance(None);
                self.gap(statement, format!("`{name}` is no directive and no macro that is known, and is skipped"));
            }
        }
    }

    fn value(&self, text: &str) -> Option<i64> {
        evaluate(text, self.expander.symbols())
    }

    fn order_memory(&mut self, value: &str) {
        if value == "false" || self.value(value) == Some(0) {
            self.out.unordered.extend(self.described.clone());
        }
    }

    /// Passes over metadata, which can only swallow code if its end is missing.
    fn foreign_text(&mut self, opening: &Statement, end: &str) {
        self.sections.advance(None);
        while let Some(statement) = self.expander.next_verbatim() {
            self.record(&statement, Role::Other);
            let (word, rest) = split_name(statement.text.trim_start_matches(['-', ' ']));
            if word == end {
                return;
            } else if let (".wavefront_size", Some(size)) = (word, rest.strip_prefix(':')) {
                self.declared_wave64 = Some(size.trim_ascii() == "64");
            } else if let (".entry_point_symbol" | ".entry_point", Some(name)) = (word, rest.strip_prefix(':')) {
                self.described = Some(split_symbol(name.trim_ascii()).0.into());
            } else if MEM_ORDERED.contains(&word) {
                self.order_memory(rest.trim_ascii().trim_start_matches([':', '=', ' ', '\t']));
            } else if mnemonic_of(&statement.text).is_some() && !rest.trim_ascii_start().starts_with([':', '=']) {
                self.gap(
                    &statement,
                    format!("this instruction is inside metadata, and is skipped; add `{end}` above it"),
                );
            }
        }
        if !self.expander.is_refused() {
            self.say(Diagnostic::gap, opening, format!("this has no `{end}`, so nothing after it is read as code"));
        }
    }

    /// `None` for a directive that puts nothing into its section.
    fn data(&self, name: &str, operands: &str) -> Option<Data> {
        let field = |index: usize| fields(operands).nth(index).filter(|field| !field.trim_ascii().is_empty());
        let value = |index: usize| self.value(field(index)?);
        let is_padding = |field: &str| self.value(field).is_some_and(|word| PADDING.contains(&word));
        let each = |bytes: i64| Data { size: Some(bytes * fields(operands).count() as i64), is_padding: false };
        Some(match name {
            ".byte" => each(1),
            ".short" | ".value" | ".2byte" => each(2),
            ".long" | ".int" | ".4byte" => Data { is_padding: fields(operands).all(is_padding), ..each(WORD_BYTES) },
            ".single" | ".float" => each(WORD_BYTES),
            ".quad" | ".8byte" | ".double" => each(8),
            ".octa" => each(16),
            ".zero" | ".space" | ".skip" => Data { size: value(0), is_padding: value(0) == Some(0) },
            ".fill" => {
                let width = if field(1).is_some() { value(1) } else { Some(1) };
                let size = value(0).zip(width).and_then(|(count, width)| count.checked_mul(width));
                Data { size, is_padding: width == Some(WORD_BYTES) && field(2).is_some_and(is_padding) }
            }
            ".align" | ".align32" | ".balign" | ".balignw" | ".balignl" | ".p2align" | ".p2alignw" | ".p2alignl" => {
                // Instructions are whole words, so a smaller step adds nothing.
                let largest_idle = if name.starts_with(".p2") { WORD_BYTES.ilog2().into() } else { WORD_BYTES };
                let size = value(0).filter(|&step| step <= largest_idle).map(|_| 0);
                Data { size, is_padding: field(1).is_none_or(is_padding) || value(1) == Some(0) }
            }
            ".ascii" | ".asciz" | ".string" | ".sleb128" | ".uleb128" | ".incbin" | ".org" | "." => {
                Data { size: None, is_padding: false }
            }
            _ if matches!(name.split('.').nth(1), Some("dc" | "dcb" | "ds")) => Data { size: None, is_padding: false },
            _ => return None,
        })
    }

    fn place_data(&mut self, statement: &Statement, data: &Data) {
        self.sections.advance(data.size);
        let section = self.sections.current();
        let may_run = section.reach == Reach::Running || (section.is_executable && section.reach != Reach::Unreached);
        if !may_run || data.is_padding || self.expansion.is_some() {
            return;
        }
        // One message covers the words that follow each other.
        let position = self.out.item_count;
        if self.last_data.replace(position) != Some(position - 1) {
            let gpu = self.reader.subtarget.gpu().name();
            let message = format!(
                "the data here may be instructions, and is skipped; disassemble it: llvm-mc -triple=amdgcn-amd-amdhsa \
                 -mcpu={gpu} -filetype=obj FILE | llvm-objdump -d -"
            );
            self.gap(statement, message);
        }
    }

    /// `.file 1 "name"`, or with a folder before the name.
    fn name_file(&mut self, operands: &str) {
        let (number, rest) = split_name(operands);
        if let (Ok(number), Some((first, rest))) = (number.parse(), split_string(rest)) {
            self.files.insert(number, split_string(rest).map_or(first, |(name, _)| name).into());
        }
    }

    /// Line 0 marks code that belongs to no line.
    fn source_location(&self, operands: &str) -> Option<SourceLocation> {
        let mut numbers = operands.split_ascii_whitespace().map_while(|word| word.parse::<u32>().ok());
        let (file, line) = (numbers.next()?, numbers.next().filter(|&line| line != 0)?);
        let file = self.files.get(&file).cloned().unwrap_or_else(|| Text::from(format!("file {file}")));
        Some(SourceLocation { file, line, column: numbers.next().unwrap_or(0) })
    }
}

/// The parts between the commas that are outside brackets.
fn fields(operands: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    operands.split(move |character: char| {
        depth = depth_after(depth, u8::try_from(character).unwrap_or(0));
        character == ',' && depth == 0
    })
}
