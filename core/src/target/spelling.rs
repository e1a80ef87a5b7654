//! How the names of opcodes are cut. The build script packs the tables with this very function.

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
