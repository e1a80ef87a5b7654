//! Inputs that no reader takes. Each is refused with what it is, and a command that makes readable text of it.

use super::paste::{Line, is_mir};
use crate::ir::{Diagnostic, Span};

/// How much of a file is searched for the zero bytes that show that it is not text.
const SAMPLE_BYTES: usize = 1024;

/// Text may have a stray zero byte or two.
const MAX_ZEROS_IN_TEXT: usize = 2;

const DISASSEMBLE: &str = "llvm-objdump -d";

/// The error for a file that is not text. Bytes that are not UTF-8 have become U+FFFD by now.
pub fn binary(text: &str) -> Option<Diagnostic> {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let zeros = memchr::memchr_iter(0, sample).count();
    // `EI_OSABI`: HSA, PAL or Mesa.
    let is_amdgpu = matches!(sample.get(7), Some(64..=66));
    let message = if text.starts_with("\x7fELF") && is_amdgpu {
        format!("this is an ELF code object, not text; disassemble it: `{DISASSEMBLE} FILE > kernel.s`")
    } else if text.starts_with("\x7fELF") {
        format!(
            "this is an ELF file, not text; disassemble a code object with `{DISASSEMBLE} FILE > kernel.s`. \
             From a program for the host, first extract the code objects: `llvm-objdump --offloading FILE`"
        )
    } else if text.starts_with("__CLANG_OFFLOAD_BUNDLE__") || text.starts_with("CCOB") && zeros > 0 {
        format!(
            "this is a clang offload bundle, not text; list its targets with `clang-offload-bundler --list --type=o \
             --input=FILE`, then disassemble one: `clang-offload-bundler --unbundle --type=o --input=FILE \
             --targets=TARGET --output=kernel.o && {DISASSEMBLE} kernel.o > kernel.s`"
        )
    } else if text.starts_with("BC\u{fffd}") {
        "this is LLVM bitcode, not text; compile it to assembly: `llc -mcpu=GPU FILE -o kernel.s`, \
         or print its IR: `llvm-dis FILE -o kernel.ll`"
            .to_owned()
    } else if text.starts_with("\u{fffd}\u{fffd}") && 4 * zeros > sample.len() {
        "this is UTF-16 text; save it as UTF-8, or convert it: `iconv -f UTF-16 -t UTF-8 FILE > kernel.txt`".to_owned()
    } else if zeros > MAX_ZEROS_IN_TEXT {
        "this is a binary file, not text; mirx reads MIR, llc's dumps, AMDGPU assembly and LLVM IR".to_owned()
    } else {
        return None;
    };
    Some(Diagnostic::error(Span::default(), message))
}

struct Language {
    name: &'static str,
    /// One of these is in some line.
    marks: &'static [&'static str],
    remedy: &'static str,
}

/// The most specific first.
const LANGUAGES: [Language; 3] = [
    Language {
        name: "HIP source",
        marks: &["__global__", "__device__", "<hip/", "((global))", "threadIdx."],
        remedy: "compile it to assembly: `clang -x hip --offload-arch=GPU --cuda-device-only -O3 -S FILE -o kernel.s`",
    },
    Language {
        name: "OpenCL source",
        marks: &["__kernel", "kernel void", "get_global_id("],
        remedy: "compile it to assembly: \
                 `clang -x cl --target=amdgcn-amd-amdhsa -mcpu=GPU -nogpulib -O3 -S FILE -o kernel.s`",
    },
    Language {
        name: "C or C++ source",
        marks: &["#include", "template <", "template<", "extern \"C\"", "__builtin_amdgcn_", ") {", "){", "return "],
        remedy: "compile it to assembly: \
                 `clang -x c++ --target=amdgcn-amd-amdhsa -mcpu=GPU -nogpulib -O3 -S FILE -o kernel.s`",
    },
];

/// The error for a kernel's source. The caller has ruled out every form but MIR.
pub fn source(lines: &[Line]) -> Option<Diagnostic> {
    let is_of_mir = |code: &str| code.starts_with("body:") || code.starts_with("--- |") || is_mir(code);
    if lines.iter().any(|line| is_of_mir(line.code())) {
        return None;
    }
    LANGUAGES.iter().find_map(|language| {
        let mut code = lines.iter().filter(|line| !line.code().starts_with("# ") && !line.code().starts_with(';'));
        let line = code.find(|line| language.marks.iter().any(|mark| line.text.contains(mark)))?;
        let message = format!("this is {}, which mirx does not compile; {}", language.name, language.remedy);
        Some(Diagnostic::error(line.whole(), message))
    })
}
