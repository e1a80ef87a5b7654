//! Chooses each function's GPU and features.

use super::{Options, Triple};
use crate::ir::{Diagnostic, Function, Span};
use crate::syntax::{Source, asm};
use crate::target::{Gpu, Os, Subtarget};

/// Where a function's GPU comes from, strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// [`Options::gpu_override`].
    Override,
    /// The function's `target-cpu` attribute.
    Attribute,
    /// Assembly's `.amdgcn_target`.
    Directive,
    /// `-mcpu`.
    Flag,
    /// A triple such as `amdgpu9.42-amd-amdhsa`.
    Triple,
    /// A comment in assembly, or the prose round it.
    Mention,
    /// Nothing names one, so llc's default applies; for assembly, a common GPU that has its mnemonics.
    Default,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub subtarget: Subtarget,
    pub basis: Basis,
    /// From `-mtriple`, or else from the IR module.
    pub triple: Option<Triple>,
    /// The GPU that would apply but for the stronger `basis`, where that is a different one.
    pub overruled: Option<(Gpu, Basis)>,
}

/// The names of the GPUs, without their marketing aliases.
pub fn known_gpus() -> impl Iterator<Item = &'static str> {
    Gpu::all().map(Gpu::name).filter(|name| name.starts_with("gfx"))
}

pub(super) fn unknown_gpu(name: &str) -> String {
    format!("unknown GPU `{name}`; the known GPUs are {}", known_gpus().collect::<Vec<_>>().join(", "))
}

/// Early steppings of gfx942, which LLVM dropped in release 21.
pub(super) fn is_retired(name: &str) -> bool {
    matches!(name, "gfx940" | "gfx941")
}

/// The error lists the known GPUs.
pub fn gpu_named(name: &str) -> Result<Gpu, String> {
    Gpu::named(if is_retired(name) { "gfx942" } else { name }).ok_or_else(|| unknown_gpu(name))
}

/// Takes a target ID such as `gfx942:sramecc+:xnack-` apart: the GPU's name, and the features as `-mattr` lists them.
pub(super) fn split_target_id(target_id: &str) -> Result<(&str, String), String> {
    let mut parts = target_id.split(':');
    let name = parts.next().unwrap_or_default();
    let feature = |part: &str| match part {
        "xnack+" | "xnack-" | "sramecc+" | "sramecc-" => {
            let (feature, sign) = part.split_at(part.len() - 1);
            Ok(format!("{sign}{feature}"))
        }
        _ => Err(format!("`{part}` in `{target_id}` is not one of `xnack+`, `xnack-`, `sramecc+` and `sramecc-`")),
    };
    Ok((name, parts.map(feature).collect::<Result<Vec<_>, _>>()?.join(",")))
}

/// For a result that does not show its GPU: what assembly was read for, if no flag or directive said.
pub(super) fn assumed_gpu(source: &Source, options: &Options) -> Option<Diagnostic> {
    let function =
        source.functions.iter().find(|function| function.assembly.is_some_and(|it| it.declared.is_none()))?;
    let target = Target::choose(source, function, options, &mut Vec::new())?;
    let mentioned = function.assembly?.mentioned;
    matches!(target.basis, Basis::Mention | Basis::Default).then(|| assumption(target.subtarget.gpu(), mentioned))
}

/// Says that assembly is read for `gpu`. It is a warning if the text mentions another.
pub(super) fn assumption(gpu: Gpu, mentioned: Option<Gpu>) -> Diagnostic {
    let why = match mentioned {
        Some(other) if other != gpu => {
            let message = format!("the text mentions {other}, which lacks some of its mnemonics; it is read for {gpu}");
            return Diagnostic::warning(Span::default(), message);
        }
        Some(_) => "which the text mentions",
        None => "a guess by its mnemonics",
    };
    Diagnostic::note(Span::default(), format!("the code is read for {gpu}, {why}; -mcpu names another GPU"))
}

impl Target {
    /// Reports why, if there is none.
    pub fn choose(
        source: &Source,
        function: &Function,
        options: &Options,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let span = Span::line(function.line);
        match Self::with_unknown_features(source, function, options) {
            Ok((target, unknown)) => {
                let attribute =
                    source.ir.function(&function.name).and_then(|function| function.attribute("target-cpu"));
                let retired = match target.basis {
                    Basis::Attribute => attribute.is_some_and(is_retired),
                    basis => basis == Basis::Flag && options.gpu_is_retired,
                };
                let message = "LLVM 22 has no gfx940 or gfx941; this is the result for gfx942, which replaced them";
                diagnostics.extend(retired.then(|| Diagnostic::warning(span.clone(), message)));
                let mentioned = function.assembly.and_then(|assembly| assembly.mentioned);
                if mentioned.is_some() && target.basis == Basis::Default {
                    diagnostics.push(assumption(target.subtarget.gpu(), mentioned));
                }
                let ignored = unknown.iter().map(|name| format!("`{name}` is no feature of LLVM 22, and is ignored"));
                diagnostics.extend(ignored.map(|message| Diagnostic::warning(span.clone(), message)));
                Some(target)
            }
            Err(message) => {
                diagnostics.push(Diagnostic::error(span, message));
                None
            }
        }
    }

    fn with_unknown_features(
        source: &Source,
        function: &Function,
        options: &Options,
    ) -> Result<(Self, Vec<String>), String> {
        let triple = match (&options.triple, source.ir.triple().filter(|text| !text.is_empty())) {
            (None, Some(text)) => Some(Triple::parse(text)?),
            (triple, _) => triple.clone(),
        };
        let attribute = |key| source.ir.function(&function.name)?.attribute(key).filter(|value| !value.is_empty());
        let attributed = match attribute("target-cpu").map(gpu_named).transpose() {
            Err(_) if options.gpu_override.is_some() => None,
            attributed => attributed?,
        };
        let candidates = [
            (options.gpu_override, Basis::Override),
            (attributed, Basis::Attribute),
            (function.assembly.and_then(|assembly| assembly.declared), Basis::Directive),
            (options.gpu, Basis::Flag),
            (triple.as_ref().and_then(|triple| triple.gpu), Basis::Triple),
            (function.assembly.and_then(|assembly| assembly.plausible_mention()), Basis::Mention),
        ];
        let mut named = candidates.into_iter().filter_map(|(gpu, basis)| Some((gpu?, basis)));
        let guess = || Some((asm::typical_gpus(function.assembly?.families).next()?, Basis::Default));
        let chosen = named.next().or_else(guess);
        let overruled = named.next().filter(|(other, _)| chosen.is_some_and(|(gpu, _)| gpu != *other));

        // A function's features describe the GPU that it was compiled for, so another GPU must not inherit them.
        let is_retargeted =
            options.gpu_override.is_some() && attributed.is_some() && attributed != options.gpu_override;
        let own = match function.assembly {
            Some(assembly) if assembly.is_wave64 => "+wavefrontsize64",
            _ if is_retargeted => "",
            _ => attribute("target-features").unwrap_or(""),
        };
        let xnack = function.assembly.and_then(|assembly| assembly.xnack);
        let xnack = xnack.map_or("", |is_on| if is_on { "+xnack" } else { "-xnack" });
        let features = format!("{own},{xnack},{}", Subtarget::features_of_mattr(&options.features));
        let os = triple.as_ref().map_or(Os::Unknown, |triple| triple.os);
        let (subtarget, unknown) = Subtarget::new(chosen.map(|(gpu, _)| gpu), os, features.trim_matches(','));
        let basis = chosen.map_or(Basis::Default, |(_, basis)| basis);
        Ok((Self { subtarget, basis, triple, overruled }, unknown))
    }
}
