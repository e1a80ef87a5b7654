//! From settings to what the engine runs, and from that to words: the GPU and why, the passes, llc's command.

use crate::explain::{listed, plain};
use crate::ir::{Diagnostic, Function, Span};
use crate::lit::Script;
use crate::pipeline::{Basis, Options, Pass, Target, Trait, agreement, gpu_named, known_gpus, numbered, unnumbered};
use crate::records::{GpuChoice, GpuInfo, KnownPass, Pass as PassInfo, Settings};
use crate::syntax::asm::signed_integer;
use crate::target::Gpu;

/// The passes that mirx has, in llc's order.
pub fn passes() -> Vec<KnownPass> {
    let known = |pass: Pass| KnownPass {
        name: pass.name,
        llvm_file: pass.llvm_file,
        is_before_allocation: pass.is_before_allocation,
    };
    Pass::all().map(known).collect()
}

/// The GPUs that can be picked, oldest first.
pub fn gpus() -> Vec<GpuInfo> {
    let info = |gpu: Gpu| GpuInfo { name: gpu.name().to_owned(), generation: format!("GFX{}", gpu.isa().major) };
    let mut gpus: Vec<_> = known_gpus().filter_map(Gpu::named).collect();
    gpus.sort_by_key(|gpu| gpu.isa().major);
    gpus.into_iter().map(info).collect()
}

#[derive(Clone)]
pub struct Plan {
    pub options: Options,
    /// The RUN line that gave the flags, if one did.
    preset_line: Option<u32>,
    /// Those of the flags, which the settings may have overridden in `options`.
    pub preset_symbols: Vec<(String, i64)>,
    /// Why llc 22 will not read the input as it stands, as a clause.
    pub obstacle: Option<String>,
}

impl Plan {
    /// What is wrong with the settings is added to `diagnostics`, and left out.
    pub fn new(settings: &Settings, script: &Script, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let run = if settings.flags.is_some() { None } else { script.runs.get(settings.run_line as usize) };
        let preset = run.and_then(|run| Some((run.llc_flags()?, run.line as u32)));
        let preset_line = preset.as_ref().map(|&(_, line)| line);
        let flags = settings.flags.clone().or(preset.map(|(flags, _)| flags)).unwrap_or_default();
        let (mut options, _, errors) = Options::parse_leniently(&flags);
        let refused = |message: String| Diagnostic::error(Span::default(), message);
        diagnostics.extend(errors.iter().map(|error| match preset_line {
            Some(line) => Diagnostic::warning(Span::line(line), format!("part of this RUN line is left out: {error}")),
            None => refused(error.to_string()),
        }));
        let is_known =
            |pass: &Pass| settings.known_passes.as_ref().is_none_or(|known| known.iter().any(|it| it == pass.name));
        let is_wanted = |pass: &Pass| settings.late_passes || Pass::FIRST.contains(&pass.name);
        options.candidates = Pass::all().filter(is_known).filter(is_wanted).collect();
        if let Some(passes) = &mut options.passes {
            passes.retain(is_known);
        }
        options.preview_virtual |= settings.preview_virtual;
        options.alias_info |= settings.alias_info;
        options.shows_assembly = settings.assembly;
        options.gpu_override =
            settings.gpu.as_deref().and_then(|name| gpu_named(name).map_err(|why| diagnostics.push(refused(why))).ok());
        if let Some(ids) = &settings.passes {
            let names = ids.iter().map(|id| unnumbered(id));
            options.passes = Some(
                names.filter_map(|name| Pass::named(name).map_err(|why| diagnostics.push(refused(why))).ok()).collect(),
            );
        }
        let preset_symbols = options.symbols.clone();
        options.symbols.retain(|(name, _)| !settings.symbols.contains_key(name));
        for (name, value) in settings.symbols.iter().filter(|(_, value)| !value.is_empty()) {
            match signed_integer(value) {
                Some(number) => options.symbols.push((name.clone(), number)),
                None => diagnostics.push(refused(format!("`{name}` needs a number such as 4 or 0x10, not `{value}`"))),
            }
        }
        Self { options, preset_line, preset_symbols, obstacle: None }
    }

    /// Unless passes were asked for, chooses those that llc has yet to run on such code.
    pub fn suit(&mut self, function: &Function) {
        self.options.passes = Some(self.options.passes_for(function));
    }

    /// Unless passes were asked for, shows what the atomics of LLVM IR cost. Its MIR has only virtual registers.
    pub fn suit_llvm_ir(&mut self) {
        self.options.preview_virtual = true;
        let following = self.options.candidates.iter().copied().filter(|pass| pass.has(Trait::FollowsSelection));
        self.options.passes.get_or_insert(following.collect());
    }

    pub fn gpu(&self, target: &Target, function: &Function) -> GpuChoice {
        let source = |basis| match (basis, self.preset_line) {
            (Basis::Override, _) => "your choice".to_owned(),
            (Basis::Attribute, _) => "the function's target-cpu attribute".to_owned(),
            (Basis::Flag, Some(line)) => format!("-mcpu in the RUN line at line {line}"),
            (Basis::Flag, None) => "-mcpu".to_owned(),
            (Basis::Directive, _) => "the .amdgcn_target directive".to_owned(),
            (Basis::Mention, _) => "the text, which mentions it".to_owned(),
            (Basis::Triple, _) => "the triple".to_owned(),
            (Basis::Default, _) => match function.assembly.map(|assembly| assembly.mentioned) {
                Some(Some(mentioned)) => format!("a guess by its mnemonics, some of which {mentioned} lacks"),
                Some(None) => "a guess by its mnemonics, as nothing names a GPU".to_owned(),
                None => "llc's default, as nothing names a GPU".to_owned(),
            },
        };
        let overruled = target.overruled.map(|(gpu, basis)| format!(", which overrides {gpu} from {}", source(basis)));
        GpuChoice {
            name: target.subtarget.gpu().name().to_owned(),
            wave_size: target.subtarget.wave_size(),
            why: format!("from {}{}", source(target.basis), overruled.unwrap_or_default()),
            is_default: target.basis == Basis::Default,
        }
    }

    /// Each pass that runs, in order, with each that could but does not at its place in llc's order.
    pub fn passes(&self, function: &Function) -> Vec<PassInfo> {
        let offered = Pass::all().filter(|pass| pass.on(function).is_some());
        let running = self.options.passes();
        let mut all: Vec<_> = running.iter().map(|&pass| (pass, true)).collect();
        for off in offered.filter(|pass| !running.contains(pass)) {
            all.insert(all.iter().position(|&(pass, _)| pass > off).unwrap_or(all.len()), (off, false));
        }
        let info = |(at, &(pass, enabled)): (usize, &(Pass, bool))| PassInfo {
            id: numbered(pass.name(), 1 + all[..at].iter().filter(|(earlier, _)| *earlier == pass).count()),
            title: pass.on(function).map_or(pass.title, |(title, _)| title).to_owned(),
            enabled,
            can_toggle: true,
            has_reasons: true,
            beyond_llc: self.beyond_llc(pass, function),
            agreement: agreement(pass.name()),
            ..PassInfo::default()
        };
        all.iter().enumerate().map(info).collect()
    }

    /// For each two passes in a row, what llc's pipeline has between them and mirx lacks.
    pub fn lacking(&self) -> Vec<String> {
        let sentence = |pair: &[Pass]| {
            let (from, to, names) = (pair[0].name, pair[1].name, plain(&listed(pair[0].lacking_until(pair[1]))));
            (!names.is_empty()).then(|| format!("Between {from} and {to}, llc also runs {names}, which mirx lacks."))
        };
        self.options.passes().windows(2).filter_map(sentence).collect()
    }

    fn beyond_llc(&self, pass: Pass, function: &Function) -> Option<String> {
        let previews = self.options.preview_virtual && function.has_virtual_registers();
        let ways = [
            (function.assembly.is_some(), "on assembly"),
            (previews, "a preview on virtual registers"),
            (self.options.alias_info, "with alias information"),
        ];
        let ways: Vec<_> = ways.into_iter().filter_map(|(applies, way)| applies.then_some(way)).collect();
        (pass.has(Trait::PlacesWaits) && !ways.is_empty()).then(|| ways.join(", "))
    }

    /// llc's flags for this GPU and these passes.
    pub fn flags(&self, target: &Target, passes: &[Pass]) -> Vec<String> {
        let names: Vec<_> = passes.iter().map(|pass| pass.name()).collect();
        let mut flags = self.target_flags(target);
        flags.push(format!("-run-pass={}", if names.is_empty() { "none".to_owned() } else { names.join(",") }));
        flags
    }

    fn target_flags(&self, target: &Target) -> Vec<String> {
        let triple = target.triple.as_ref().map_or("amdgcn", |triple| &triple.text);
        // LLVM 22 does not know the triples that name a GPU.
        let triple = triple.find('-').map_or("", |dash| &triple[dash..]);
        let mut flags = vec![format!("-mtriple=amdgcn{triple}")];
        flags.extend((target.basis != Basis::Default).then(|| format!("-mcpu={}", target.subtarget.gpu())));
        flags.extend((!self.options.features.is_empty()).then(|| format!("-mattr={}", self.options.features)));
        flags.extend(self.options.expert_scheduling.map(|on| format!("-amdgpu-expert-scheduling-mode={on}")));
        flags
    }

    /// The command that gives the MIR which LLVM IR is compiled to.
    pub fn llc_20_command(&self, target: &Target) -> String {
        let flags = shell_words(&self.target_flags(target));
        format!("llc {flags} -stop-after=finalize-isel input.ll -o -  # llc 20, up to selection")
    }

    /// The command that confirms the result, with a comment on what it cannot.
    pub fn llc_command(&self, target: &Target, function: &Function, was_repaired: bool) -> String {
        let previewed = |pass: &Pass| {
            pass.has(Trait::PlacesWaits) && self.options.preview_virtual && function.has_virtual_registers()
        };
        let (skipped, passes): (Vec<_>, Vec<_>) = self.options.passes().iter().partition(|pass| previewed(pass));
        let flags = shell_words(&self.flags(target, &passes));
        let caveats = [
            (self.obstacle.is_some(), self.obstacle.as_deref().unwrap_or_default()),
            (was_repaired && self.obstacle.is_none(), "llc needs the text as mirx run -run-pass=none prints it"),
            (
                matches!(target.overruled, Some((_, Basis::Attribute))),
                "first remove the target-cpu and target-features attributes",
            ),
            (!skipped.is_empty(), "llc places no waits on virtual registers"),
            (
                self.options.alias_info && passes.iter().any(|pass: &Pass| pass.has(Trait::PlacesWaits)),
                "-run-pass has no alias information",
            ),
        ];
        let caveats: Vec<_> = caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat)).collect();
        let comment = if caveats.is_empty() { String::new() } else { format!("  # {}", caveats.join(", and ")) };
        format!("llc {flags} input.mir -o -{comment}")
    }
}

/// Words that a POSIX shell reads as themselves.
pub fn shell_words(words: &[String]) -> String {
    words.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ")
}

fn shell_word(word: &str) -> String {
    let is_plain =
        !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=+,./:".contains(&byte));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
