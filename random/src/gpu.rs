//! The processor and features that a module is made for.

use fastrand::Rng;

use crate::Options;

const NAMES: [&str; 18] = [
    "gfx600", "gfx700", "gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030",
    "gfx1100", "gfx1102", "gfx1151", "gfx1200", "gfx1201", "gfx1250", "gfx1251",
];

#[derive(Clone, Debug)]
pub struct Gpu {
    pub name: String,
    /// As `-mattr` takes them.
    pub features: Vec<&'static str>,
    /// The digits of the name, read as hexadecimal so that `gfx90a` has its place in the order.
    pub(crate) number: u32,
    pub(crate) wave32: bool,
}

fn number_of(name: &str) -> u32 {
    u32::from_str_radix(name.trim_start_matches("gfx"), 16).expect("a GPU's name, such as gfx942")
}

impl Gpu {
    pub(crate) fn random(rng: &mut Rng, options: &Options) -> Self {
        let name = rng.choice(&options.gpus).map_or(NAMES[rng.usize(..NAMES.len())], String::as_str);
        let number = number_of(name);
        let wave32 = number >= 0x1250 || (number >= 0x1010 && rng.bool());
        let mut features = vec![if wave32 { "+wavefrontsize32" } else { "+wavefrontsize64" }];
        let rare = [
            ("+precise-memory", true),
            ("+auto-waitcnt-before-barrier", true),
            ("+tgsplit", (0x90a..=0x950).contains(&number)),
            ("+cumode", number >= 0x1010),
            ("-real-true16", number >= 0x1100),
            ("+real-true16", number >= 0x1100),
        ];
        for (feature, applies) in rare {
            if options.rare_modes && applies && rng.u32(..10) == 0 {
                features.push(feature);
            }
        }
        Self { name: name.to_owned(), features, number, wave32 }
    }

    /// Each GPU, with and without `tgsplit` or `cumode` if it has that choice.
    pub(crate) fn in_each_placement(options: &Options) -> impl Iterator<Item = Self> {
        let names = if options.gpus.is_empty() { NAMES.map(String::from).to_vec() } else { options.gpus.clone() };
        names.into_iter().flat_map(|name| {
            let number = number_of(&name);
            let modes: &[&str] = match number {
                0x90a..=0x950 => &["-tgsplit", "+tgsplit"],
                0x1010..0x1250 => &["-cumode", "+cumode"],
                _ => &["+precise-memory"],
            };
            modes.iter().map(move |mode| Self {
                name: name.clone(),
                features: vec![mode],
                number,
                wave32: number >= 0x1010,
            })
        })
    }

    /// llc's flags for this GPU.
    pub fn flags(&self) -> [String; 3] {
        [
            "-mtriple=amdgcn-amd-amdhsa".to_owned(),
            format!("-mcpu={}", self.name),
            format!("-mattr={}", self.features.join(",")),
        ]
    }

    pub(crate) fn has_accumulators(&self) -> bool {
        (0x908..=0x950).contains(&self.number)
    }

    pub(crate) fn has_sdwa(&self) -> bool {
        (0x800..0x1100).contains(&self.number)
    }

    pub(crate) fn aligns_vector_tuples(&self) -> bool {
        (0x90a..=0x950).contains(&self.number) || self.number >= 0x1250
    }

    /// An `S_WAITCNT` immediate. Counts too large for their field mean "no wait".
    pub(crate) fn waitcnt(&self, vm: u32, exp: u32, lgkm: u32) -> u32 {
        let vm = vm.min(if self.number >= 0x900 { 63 } else { 15 });
        let lgkm = lgkm.min(if self.number >= 0x1010 { 63 } else { 15 });
        let exp = exp.min(7);
        if self.number >= 0x1100 { vm << 10 | lgkm << 4 | exp } else { vm >> 4 << 14 | lgkm << 8 | exp << 4 | vm & 15 }
    }
}
