//! How names are cut and hashed. The build script packs the tables with these very functions.

/// Cuts an opcode's name where its variants start to differ: before an encoding (`_e32`, `_gfx10`), an image
/// instruction's register counts (`_V4_V2`) or a buffer's addressing mode. This only serves storage.
pub fn stem_and_suffix(name: &str) -> (&str, &str) {
    let bytes = name.as_bytes();
    let starts_suffix = |at: usize| {
        matches!(
            bytes[at + 1..],
            [b'a'..=b'z', ..]
                | [b'V', b'0'..=b'9' | b'B', ..]
                | [b'O', b'F', b'F', ..]
                | [b'I', b'D', b'X', b'E', ..]
                | [b'B', b'O', b'T', ..]
                | [b'A', b'D', b'D', b'R', ..]
                | [b'S', b'A', b'D', b'D', b'R', ..]
        )
    };
    name.split_at((0..bytes.len()).find(|&at| bytes[at] == b'_' && starts_suffix(at)).unwrap_or(bytes.len()))
}

/// The slots in which to look for a name, in a hash table whose size is a power of two.
pub fn probes(name: &str, slots: usize) -> impl Iterator<Item = usize> + use<> {
    let mix = |hash: u64, word: u64| (hash.rotate_left(26) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (words, rest) = name.as_bytes().as_chunks::<8>();
    let hash = words.iter().fold(0, |hash, word| mix(hash, u64::from_le_bytes(*word)));
    let first = (mix(hash, rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))) >> 44) as usize;
    (first..first + slots).map(move |slot| slot & (slots - 1))
}
