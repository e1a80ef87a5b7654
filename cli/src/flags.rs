//! llc's flags beside our own. They have one dash and long names, which clap cannot parse.

use mirx_core::explore::{LlcCommand, Settings, passes};

use crate::Failure;

pub fn help() -> String {
    let passes = passes().into_iter().map(|pass| format!("\n  {:<34}as in LLVM's {}", pass.name, pass.llvm_file));
    format!("{FLAGS}\n\nPasses, in llc's order:{}", passes.collect::<String>())
}

const FLAGS: &str = "\
llc's flags, with one dash or two, and the value after `=` or as the next word:
  -mcpu=GPU             The GPU of functions that have no target-cpu attribute
  -mtriple=TRIPLE       Such as amdgcn-amd-amdhsa; -march is accepted too
  -mattr=+A,-B          Features to turn on or off
  -run-pass=PASS,...    Some of the passes below, or none
  -start-before=PASS, -start-after=PASS
                        Run llc's pipeline from si-memory-legalizer or later, to assembly
  -stop-before=PASS, -stop-after=PASS
                        End it early, and print MIR
  -stop-after=finalize-isel
                        Compile LLVM IR to MIR
  -amdgpu-expert-scheduling-mode
                        As in llc, for GFX12
  -simplify-mir         Leave out the successors that a reader would guess
  -verify-*             Accepted; nothing is checked

For assembly, as in llvm-mc:
  -I DIR                A folder in which .include looks
  --defsym NAME=VALUE   Define a symbol

Beyond llc:
  --preview-virtual     Place waits in code that still has virtual registers
  --alias-info          Use alias information for loads into LDS, as llc's whole pipeline does";

/// The hidden option that holds each word of llc's flags.
const WRAPPER: &str = "llc-word";

/// Flatten this into a subcommand's arguments to give it llc's flags.
#[derive(Clone, clap::Args)]
#[command(after_help = help())]
pub struct Flags {
    #[arg(long = WRAPPER, hide = true, allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Flags {
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Each flag's name and value, and the words that spell it.
    fn each(&self) -> impl Iterator<Item = (&str, &str, &[String])> {
        self.words.chunk_by(|flag, _| LlcCommand::takes_value(flag)).map(|words| {
            let attached = words[0].split_once('=').map_or("", |(_, value)| value);
            (name(&words[0]).unwrap_or_default(), words.get(1).map_or(attached, String::as_str), words)
        })
    }

    pub fn value(&self, wanted: &str) -> Option<&str> {
        self.each().filter(|&(name, ..)| name == wanted).last().map(|(_, value, _)| value)
    }

    fn those(&self, is_kept: impl Fn(&str) -> bool) -> Self {
        Self { words: self.each().filter(|(name, ..)| is_kept(name)).flat_map(|(.., words)| words).cloned().collect() }
    }

    pub fn set(&mut self, name: &str, value: &str) {
        *self = self.those(|other| other != name);
        self.words.push(format!("-{name}={value}"));
    }

    /// Those that say what the code is for. The others are only for the llc that compiles it.
    pub fn of_target(&self) -> Self {
        self.those(|name| ["mtriple", "march", "mcpu", "mattr", "amdgpu-expert-scheduling-mode", "o"].contains(&name))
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

/// Makes a command line fit for clap. If the subcommand has [`Flags`], each of llc's is wrapped as `--llc-word=WORD`, and
/// its own may have one dash too.
pub fn wrap(program: &clap::Command, words: Vec<String>) -> Vec<String> {
    let Some(subcommand) = words.first().and_then(|name| program.find_subcommand(name)) else { return words };
    match words.iter().take_while(|word| *word != "--").filter_map(|word| name(word)).find(|name| ASKS.contains(name)) {
        Some("version") => return vec!["--version".to_owned()],
        Some(_) => return vec![words[0].clone(), "--help".to_owned()],
        None => {}
    }
    let is_own = |name: &str| subcommand.get_arguments().any(|argument| argument.get_long() == Some(name));
    if !is_own(WRAPPER) {
        return words;
    }
    let mut wrapped = Vec::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        match name(&word) {
            _ if word == "--" => wrapped.extend([word].into_iter().chain(words.by_ref())),
            None => wrapped.push(word),
            Some(name) if is_own(name) => wrapped.push(format!("--{}", word.trim_start_matches('-'))),
            // clap refuses it, and suggests what may be meant.
            Some(name) if word.starts_with("--") && !is_llcs(name) => wrapped.push(word),
            Some(_) => {
                let value = LlcCommand::takes_value(&word).then(|| words.next()).flatten();
                wrapped.extend([word].into_iter().chain(value).map(|word| format!("--{WRAPPER}={word}")));
            }
        }
    }
    wrapped
}

/// As in llc, these are answered wherever they stand.
const ASKS: [&str; 3] = ["h", "help", "version"];

/// A flag without its dashes and its value. `None` for any other word.
fn name(word: &str) -> Option<&str> {
    word.strip_prefix('-')?.trim_start_matches('-').split('=').next().filter(|name| !name.is_empty())
}

fn is_llcs(name: &str) -> bool {
    let flag = format!("-{name}");
    LlcCommand::takes_value(&flag) || LlcCommand::parse(&[flag]).is_ok()
}
