//! What the flags mean for the reading of assembly.

use super::Options;
use super::gpu::assumption;
use crate::ir::{Diagnostic, Span, Text};
use crate::syntax::asm::{self, Environment, Include};
use crate::syntax::{self, Form, Source};
use crate::target::Subtarget;

impl Options {
    pub fn environment(&self) -> Environment {
        Environment {
            gpu_override: self.gpu_override,
            gpu: self.gpu.or(self.triple.as_ref().and_then(|triple| triple.gpu)),
            os: self.triple.as_ref().map(|triple| triple.os),
            features: Subtarget::features_of_mattr(&self.features),
            symbols: self.symbols.clone(),
            includes: self.includes.clone(),
            monitor: self.monitor.clone(),
        }
    }
}

/// The text with no macro, conditional or include left.
pub fn expand(text: &str, options: &Options) -> (String, Vec<Diagnostic>) {
    options.monitor.start_reading(text);
    let mut expanded = String::new();
    let source = syntax::read_lines(text, |lines| {
        if syntax::is_compiler_text(lines) {
            return Source::refused(Form::Mir, Diagnostic::error(Span::default(), "only assembly can be expanded"));
        }
        asm::expand(lines, text, &options.environment(), &mut expanded)
    });
    let mut diagnostics = source.diagnostics;
    diagnostics.extend(source.assumption.map(|assumed| assumption(assumed.gpu, assumed.mentioned)));
    (expanded, diagnostics)
}

/// The files that the text includes. As in llvm-mc, a name is tried as it is, and then in each folder of `-I`.
pub fn find_includes(text: &str, options: &Options, read: &dyn Fn(&str) -> Option<String>) -> Vec<Include> {
    let find = |name: &str| {
        let in_folders = options.include_folders.iter().map(|folder| format!("{folder}/{name}"));
        [name.to_owned()].into_iter().chain(in_folders).find_map(|path| read(&path)).map(Text::from)
    };
    let mut found = Vec::new();
    if [".include", ".INCLUDE"].iter().any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some()) {
        options.monitor.start_reading(text);
        syntax::read_lines(text, |lines| {
            if asm::detect(lines) {
                found = asm::includes(lines, text, &options.environment(), &find);
            }
            Source::default()
        });
    }
    found
}
