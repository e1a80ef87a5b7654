//! llc's flags beside our own. They have one dash and long names, which clap cannot parse.

use mirx_core::explore::{LlcCommand, Settings};

use crate::Failure;

pub const HELP: &str = "\
llc's flags, with one dash or two, and the value after `=` or as the next word:
  -mcpu=GPU             The GPU of functions that have no target-cpu attribute
  -mtriple=TRIPLE       Such as amdgcn-amd-amdhsa; -march is accepted too
  -mattr=+A,-B          Features to turn on or off
  -run-pass=PASS,...    machine-scheduler, si-optimize-exec-masking-pre-ra,
                        si-memory-legalizer, si-insert-waitcnts, or none
  -stop-after=finalize-isel
                        Compile LLVM IR to MIR
  -amdgpu-expert-scheduling-mode
                        As in llc, for GFX12
  -verify-*             Accepted; nothing is checked

Beyond llc:
  --preview-virtual     Place waits in code that still has virtual registers
  --alias-info          Use alias information for loads into LDS, as llc's whole pipeline does";

/// Flatten this into a subcommand's arguments to give it llc's flags.
#[derive(clap::Args)]
#[command(after_help = HELP)]
pub struct Flags {
    #[arg(long = "llc", hide = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Flags {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Settings that mean these flags and no others: the input's RUN lines play no part.
    pub fn settings(&self) -> Result<Settings, Failure> {
        if LlcCommand::parse(&self.words)?.output.is_some_and(|path| path != "-") {
            return Err(Failure::Usage("only `mirx run` takes -o; redirect the output instead".to_owned()));
        }
        let mut settings = Settings::default();
        settings.flags = Some(self.words.clone());
        Ok(settings)
    }
}

/// Wraps each of llc's flags as `--llc=WORD`, if the subcommand has [`Flags`]. Any flag that it lacks is llc's.
pub fn wrap(program: &clap::Command, words: Vec<String>) -> Vec<String> {
    let subcommand = words.first().and_then(|name| program.find_subcommand(name));
    let find = |long: &str| subcommand?.get_arguments().find(|argument| argument.get_long() == Some(long));
    if find("llc").is_none() {
        return words;
    }
    let mut wrapped = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let own = word.strip_prefix("--").and_then(|flag| find(flag.split('=').next()?));
        if word == "--" {
            wrapped.extend([word].into_iter().chain(words.by_ref()));
        } else if own.is_some() || !word.starts_with('-') || ["-", "-h", "--help"].contains(&word.as_str()) {
            wrapped.push(word);
        } else {
            let value = LlcCommand::takes_value(&word).then(|| words.next()).flatten();
            wrapped.extend([word].into_iter().chain(value).map(|word| format!("--llc={word}")));
        }
    }
    wrapped
}
