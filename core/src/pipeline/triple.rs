//! Target triples.

use crate::target::{Gpu, Os};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Triple {
    pub text: String,
    pub os: Os,
    /// After LLVM 22 the architecture names a GPU: `amdgpu9.42` is gfx942, and `amdgpu11` is any gfx11.
    pub gpu: Option<Gpu>,
}

impl Triple {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (arch, rest) = text.split_once('-').unwrap_or((text, ""));
        let gpu = match arch.strip_prefix("amdgpu") {
            None if arch != "amdgcn" => {
                return Err(format!("`{text}` is not a target that mirx has; use `amdgcn` or `amdgcn-amd-amdhsa`"));
            }
            None | Some("") => None,
            Some(version) => Some(gpu(version).ok_or_else(|| super::gpu::unknown_gpu(arch))?),
        };
        let systems = [("amdhsa", Os::Hsa), ("amdpal", Os::Pal), ("mesa3d", Os::Mesa)];
        let os = systems.into_iter().find(|(name, _)| rest.contains(name)).map_or(Os::Unknown, |(_, os)| os);
        Ok(Self { text: text.to_owned(), os, gpu })
    }

    /// Whether this is the spelling of releases that also write waits with names.
    pub fn is_after_22(&self) -> bool {
        self.text.starts_with("amdgpu")
    }
}

fn gpu(version: &str) -> Option<Gpu> {
    let exact = format!("gfx{}", version.replace('.', ""));
    let generic = format!("gfx{}-generic", version.replace('.', "-"));
    // A family with no generic target stands for its first member.
    let first = || [format!("{exact}0"), format!("{exact}00")].into_iter().find_map(|name| Gpu::named(&name));
    Gpu::named(&exact).or_else(|| Gpu::named(&generic)).or_else(first)
}
