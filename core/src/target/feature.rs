//! Subtarget features, and how switching one switches others.

include!(concat!(env!("OUT_DIR"), "/features.rs"));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Features(pub(super) [u64; WORDS]);

impl Features {
    #[inline]
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.bit(feature as usize)
    }

    /// Switches one feature and no other.
    pub(super) fn set(&mut self, feature: Feature, on: bool) {
        self.set_bit(feature as usize, on);
    }

    /// Applies one entry of a feature string, and says whether the feature is known. `+name` also switches on all that
    /// it implies. `-name`, and a bare name, also switch off all that imply it.
    pub(super) fn apply(&mut self, entry: &str) -> bool {
        let Some(index) = NAMES.find(entry.strip_prefix(['+', '-']).unwrap_or(entry)) else { return false };
        let on = entry.starts_with('+');
        for (other, implied) in IMPLIED.iter().enumerate() {
            if if on { IMPLIED[index].bit(other) } else { implied.bit(index) } {
                self.set_bit(other, on);
            }
        }
        true
    }

    fn bit(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    fn set_bit(&mut self, index: usize, on: bool) {
        self.0[index / 64] = self.0[index / 64] & !(1 << (index % 64)) | u64::from(on) << (index % 64);
    }
}
