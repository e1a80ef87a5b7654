//! What libFuzzer and the seeded tests share: for each [`Reader`], valid texts to start from, a way to [`mutate`] them,
//! and a drive through all that the page and the terminal would do with the result.

mod drive;
mod mutate;
mod questions;
mod seeds;

pub use mutate::mutate;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Mir,
    Dump,
    Asm,
    /// The assembler's macro language.
    Macros,
    Ir,
    /// RUN and CHECK lines.
    Check,
    /// A unified diff of code or of CHECK lines.
    Patch,
    /// A link, or the state that one inflates to.
    Permalink,
}

impl Reader {
    pub const ALL: [Self; 8] =
        [Self::Mir, Self::Dump, Self::Asm, Self::Macros, Self::Ir, Self::Check, Self::Patch, Self::Permalink];

    /// The name of its fuzz target, and of its folders.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// Makes a binary the libFuzzer target of a [`Reader`].
#[macro_export]
macro_rules! target {
    ($reader:ident) => {
        use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target, fuzzer_mutate};

        fuzz_target!(|data: &[u8]| -> Corpus {
            let text = String::from_utf8_lossy(data);
            // A text that has become another reader's is left to that reader's target.
            if $crate::Reader::$reader.drive(&text, text.len()) { Corpus::Keep } else { Corpus::Reject }
        });

        // libFuzzer's changes to bytes seldom get past a reader, so every other change is to words and lines.
        fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
            if seed % 2 == 0 {
                return fuzzer_mutate(data, size, most);
            }
            let text = $crate::mutate(&String::from_utf8_lossy(&data[..size]), seed.into());
            let size = text.len().min(most);
            data[..size].copy_from_slice(&text.as_bytes()[..size]);
            size
        });
    };
}
