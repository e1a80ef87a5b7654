//! What the reading of assembly depends on besides its text.

use super::expression::{Expression, Symbols};
use crate::ir::Text;
use crate::progress::Monitor;
use crate::target::{Gpu, Os, Subtarget};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Environment {
    /// A GPU that overrules `.amdgcn_target` too.
    pub gpu_override: Option<Gpu>,
    /// For code above which there is no `.amdgcn_target`.
    pub gpu: Option<Gpu>,
    /// Without one, HSA's symbols are predefined.
    pub os: Option<Os>,
    /// As [`Subtarget::new`] takes them.
    pub features: String,
    /// `--defsym`.
    pub symbols: Vec<(String, i64)>,
    pub includes: Vec<Include>,
    pub monitor: Monitor,
}

/// A file that `.include` may name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Include {
    pub name: Text,
    pub text: Text,
}

/// What the text needs and was not given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Missing {
    File(String),
    Symbol(String),
}

/// The symbols that count the registers used so far. The assembler raises them at each instruction.
pub const NEXT_FREE_VGPR: &str = ".amdgcn.next_free_vgpr";
pub const NEXT_FREE_SGPR: &str = ".amdgcn.next_free_sgpr";

/// The operands of `s_version`.
const MICROCODE_VERSIONS: [(&str, i64); 7] = [
    ("UC_VERSION_GFX7", 0),
    ("UC_VERSION_GFX10", 4),
    ("UC_VERSION_GFX11", 6),
    ("UC_VERSION_GFX12", 9),
    ("UC_VERSION_W64_BIT", 0x2000),
    ("UC_VERSION_W32_BIT", 0x4000),
    ("UC_VERSION_MDP_BIT", 0x8000),
];

impl Environment {
    /// The file of that name. A browser tells no folders, so failing that, the only one with the same last part.
    pub fn include(&self, name: &str) -> Option<Text> {
        fn last_part(path: &str) -> Option<&str> {
            path.rsplit(['/', '\\']).next()
        }
        let exact = self.includes.iter().find(|include| &*include.name == name);
        let bare = || self.includes.iter().find(|include| Some(&*include.name) == last_part(name));
        exact.or_else(bare).map(|include| include.text.clone())
    }

    pub(super) fn subtarget(&self, gpu: Gpu, more_features: &str) -> Subtarget {
        Subtarget::new(Some(gpu), self.os.unwrap_or_default(), &format!("{},{more_features}", self.features)).0
    }

    fn is_hsa(&self) -> bool {
        self.os.is_none_or(|os| os == Os::Hsa)
    }

    /// The symbols that the first line sees.
    pub(super) fn predefined(&self, gpu: Gpu) -> Symbols {
        let mut symbols = Symbols::default();
        self.define_version(gpu, &mut symbols);
        let counters: &[_] = if self.is_hsa() { &[(NEXT_FREE_VGPR, 0), (NEXT_FREE_SGPR, 0)] } else { &[] };
        let given = self.symbols.iter().map(|(name, value)| (name.as_str(), *value));
        for (name, value) in MICROCODE_VERSIONS.iter().chain(counters).copied().chain(given) {
            symbols.set(name, Expression::Constant(value));
        }
        symbols
    }

    pub(super) fn define_version(&self, gpu: Gpu, symbols: &mut Symbols) {
        let names = if self.is_hsa() {
            [".amdgcn.gfx_generation_number", ".amdgcn.gfx_generation_minor", ".amdgcn.gfx_generation_stepping"]
        } else {
            [".option.machine_version_major", ".option.machine_version_minor", ".option.machine_version_stepping"]
        };
        let isa = gpu.isa();
        for (name, part) in names.into_iter().zip([isa.major, isa.minor, isa.stepping]) {
            symbols.set(name, Expression::Constant(part.into()));
        }
    }
}
