//! llc's flags, in each spelling that llc takes: one dash or two, and the value after `=` or as the next word.

use super::{Pass, Triple, gpu_named};
use crate::ir::Function;
use crate::progress::Monitor;
use crate::syntax::asm::{Include, signed_integer};
use crate::target::Gpu;
use FlagError::{Malformed, Unsupported};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub triple: Option<Triple>,
    /// `-mcpu`.
    pub gpu: Option<Gpu>,
    /// Whether `-mcpu` named a GPU that LLVM 22 no longer has, for which `gpu` stands in.
    pub gpu_is_retired: bool,
    /// A GPU that overrides the functions' attributes too. No flag sets it; the page's picker does.
    pub gpu_override: Option<Gpu>,
    /// Each `-mattr`, joined by commas.
    pub features: String,
    /// In the order given. `None` if no flag names any; empty for `-run-pass=none`.
    pub passes: Option<Vec<Pass>>,
    /// With no `passes`, each function gets those of these that suit it. No flag sets it; llc would run none.
    pub candidates: Vec<Pass>,
    /// `-stop-after=finalize-isel`.
    pub select: bool,
    /// Whether the passes run to the end of llc's pipeline, which prints assembly.
    pub emits_assembly: bool,
    /// Whether allocated MIR is listed as assembly. No flag sets it.
    pub shows_assembly: bool,
    pub simplify_mir: bool,
    pub preview_virtual: bool,
    pub alias_info: bool,
    /// `-amdgpu-expert-scheduling-mode`. A dump does not show the attribute that usually sets this.
    pub expert_scheduling: Option<bool>,
    /// Each `--defsym`.
    pub symbols: Vec<(String, i64)>,
    /// Each `-I`.
    pub include_folders: Vec<String>,
    /// The files that assembly may include. No flag sets them: the caller reads them.
    pub includes: Vec<Include>,
    pub monitor: Monitor,
}

/// The files that a command line names. `-` is a standard stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Files {
    pub input: Option<String>,
    pub output: Option<String>,
}

const KNOWN: &str = "-mtriple, -march, -mcpu, -mattr, -run-pass, -start-*, -stop-*, -simplify-mir, -verify-*, \
                     -amdgpu-expert-scheduling-mode, -o, -I, --defsym, --preview-virtual and --alias-info";

/// Why a flag was refused. The text says which word is wrong and what would be right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagError {
    /// llc may know this pass, flag or target; mirx does not.
    Unsupported(String),
    Malformed(String),
}

impl std::fmt::Display for FlagError {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (Self::Unsupported(message) | Self::Malformed(message)) = self;
        out.write_str(message)
    }
}

impl Options {
    pub fn parse(words: &[impl AsRef<str>]) -> Result<(Self, Files), FlagError> {
        let (options, files, errors) = Self::parse_leniently(words);
        errors.into_iter().next().map_or(Ok((options, files)), Err)
    }

    /// Keeps the flags that are right, and lists the others.
    pub fn parse_leniently(words: &[impl AsRef<str>]) -> (Self, Files, Vec<FlagError>) {
        let (mut options, mut files, mut errors) = (Self::default(), Files::default(), Vec::new());
        let mut stretch = Stretch::default();
        let mut words = words.iter().map(AsRef::as_ref);
        while let Some(word) = words.next() {
            let Some(flag) = flag(word) else {
                if let Some(first) = files.input.replace(word.to_owned()) {
                    errors.push(Malformed(format!("there are two input files, `{first}` and `{word}`; give one")));
                }
                continue;
            };
            let (name, mut value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            if Self::takes_value(word) {
                value = words.next();
                errors.extend(value.is_none().then(|| Malformed(format!("`{word}` needs a value"))));
            }
            match (name, value) {
                ("o", _) => files.output = value.map(str::to_owned),
                ("run-pass" | "passes", Some(list)) => {
                    let passes = options.passes.get_or_insert_default();
                    for name in list.split(',').filter(|&name| name != "none") {
                        errors.extend(Pass::named(name).map(|pass| passes.push(pass)).err().map(Unsupported));
                    }
                }
                ("stop-after", Some("finalize-isel")) => options.select = true,
                ("start-before" | "start-after" | "stop-before" | "stop-after", Some(pass)) => {
                    errors.extend(stretch.set(name, pass).err());
                }
                (_, None) if Self::takes_value(word) => {}
                _ => errors.extend(options.set(name, value).err()),
            }
        }
        errors.extend(stretch.apply(&mut options).err());
        (options, files, errors)
    }

    /// Whether `word` is a flag whose value is the next word.
    pub fn takes_value(word: &str) -> bool {
        #[rustfmt::skip]
        const WITH_VALUE: [&str; 14] = [
            "mtriple", "march", "mcpu", "mattr", "run-pass", "passes", "o", "x", "I", "defsym", "stop-after",
            "stop-before", "start-after", "start-before",
        ];
        flag(word).is_some_and(|name| WITH_VALUE.contains(&name))
    }

    fn set(&mut self, name: &str, value: Option<&str>) -> Result<(), FlagError> {
        let switch = || match value {
            None | Some("1" | "true" | "True" | "TRUE") => Ok(true),
            Some("0" | "false" | "False" | "FALSE") => Ok(false),
            Some(other) => Err(Malformed(format!("`-{name}` is true or false, not `{other}`"))),
        };
        match (name, value.unwrap_or("")) {
            ("mtriple", triple) => self.triple = Some(Triple::parse(triple).map_err(Unsupported)?),
            ("march", arch) => _ = Triple::parse(arch).map_err(Unsupported)?,
            ("mcpu", "") => self.gpu = None,
            ("mcpu", target_id) => {
                let (name, features) = super::gpu::split_target_id(target_id).map_err(Malformed)?;
                // `-mattr` has the last word, wherever it stands.
                self.features = [&*features, &self.features].join(",").trim_matches(',').to_owned();
                self.gpu = Some(gpu_named(name).map_err(Unsupported)?);
                self.gpu_is_retired = super::gpu::is_retired(name);
            }
            ("mattr", list) => self.features = [&self.features, list].join(",").trim_matches(',').to_owned(),
            ("I", folder) => self.include_folders.push(folder.to_owned()),
            (_, "") if let Some(folder) = name.strip_prefix('I') => self.include_folders.push(folder.to_owned()),
            ("defsym", definition) => {
                let (symbol, number) = definition.split_once('=').unwrap_or((definition, ""));
                let (Some(number), false) = (signed_integer(number), symbol.is_empty()) else {
                    return Err(Malformed(format!(
                        "`--defsym` takes a name and a number, as in `N=4`, not `{definition}`"
                    )));
                };
                self.symbols.push((symbol.to_owned(), number));
            }
            // The form of the input is detected.
            ("x", _) => {}
            ("simplify-mir", _) => self.simplify_mir = switch()?,
            ("preview-virtual", _) => self.preview_virtual = switch()?,
            ("amdgpu-expert-scheduling-mode", _) => self.expert_scheduling = Some(switch()?),
            ("alias-info", _) => self.alias_info = switch()?,
            _ if name.starts_with("verify-") => {}
            _ => return Err(Unsupported(format!("unknown flag `-{name}`; the known flags are {KNOWN}"))),
        }
        Ok(())
    }

    /// The passes to run on this function.
    pub fn passes_for(&self, function: &Function) -> Vec<Pass> {
        let suits = |pass: &Pass| function.assembly.is_none() && (pass.suits)(function, self.preview_virtual);
        self.passes.clone().unwrap_or_else(|| self.candidates.iter().copied().filter(suits).collect())
    }

    pub fn passes(&self) -> &[Pass] {
        self.passes.as_deref().unwrap_or_default()
    }
}

/// A stretch of llc's pipeline, as the numbers of the passes that come before each of its ends.
#[derive(Default)]
struct Stretch {
    start: Option<usize>,
    stop: Option<usize>,
}

impl Stretch {
    fn set(&mut self, flag: &str, name: &str) -> Result<(), FlagError> {
        let place = Pass::last_stages().position(|pass| pass.name == name).ok_or_else(|| {
            let lacking =
                Pass::named(name).ok().zip(Pass::last_stages().next()).map(|(from, to)| from.lacking_until(to));
            let such_as = lacking.and_then(|names| Some(format!(", such as {}", names.last()?))).unwrap_or_default();
            Unsupported(format!("`-{flag}={name}` needs passes that mirx lacks{such_as}; name passes with -run-pass"))
        })?;
        let end = if flag.starts_with("start") { &mut self.start } else { &mut self.stop };
        *end = Some(place + usize::from(flag.ends_with("after")));
        Ok(())
    }

    fn apply(self, options: &mut Options) -> Result<(), FlagError> {
        let start = match (self.start, self.stop) {
            (None, None) => return Ok(()),
            (None, Some(_)) => return Err(Unsupported("mirx lacks llc's first passes; add -start-before".into())),
            (Some(start), stop) if stop.is_some_and(|stop| stop < start) => {
                return Err(Malformed("the pass to stop at comes before the one to start at".into()));
            }
            _ if options.passes.is_some() => return Err(Malformed("give -run-pass or -start-*, not both".into())),
            (Some(start), _) => start,
        };
        options.passes = Some(Pass::last_stages().take(self.stop.unwrap_or(usize::MAX)).skip(start).collect());
        options.emits_assembly = self.stop.is_none();
        Ok(())
    }
}

/// A flag without its dashes; `None` for a file.
fn flag(word: &str) -> Option<&str> {
    if word == "-" { None } else { word.strip_prefix("--").or_else(|| word.strip_prefix('-')) }
}
