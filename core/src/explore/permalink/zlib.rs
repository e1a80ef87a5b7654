//! A link's payload as base64 of a zlib stream, and what is wrong with one that does not inflate.

use base64::Engine as _;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::{
    TINFL_FLAG_PARSE_ZLIB_HEADER, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF,
};
use miniz_oxide::inflate::core::{DecompressorOxide, TINFL_LZ_DICT_SIZE, decompress};

use super::MAX_HEADER_BYTES;
use crate::records::{LinkError, MAX_INPUT_BYTES, Permalink};

/// A link that is cut off may end in the middle of a byte.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));

/// The best level gains little, and takes seconds on a longer payload than this.
const LONG_PAYLOAD_BYTES: usize = 1 << 20;
const BEST_LEVEL: u8 = 9;
const QUICK_LEVEL: u8 = 4;

pub fn deflate(payload: &[u8]) -> String {
    let level = if payload.len() < LONG_PAYLOAD_BYTES { BEST_LEVEL } else { QUICK_LEVEL };
    BASE64.encode(compress_to_vec_zlib(payload, level))
}

pub fn inflate(data: &str) -> Result<Vec<u8>, LinkError> {
    // What follows the base64 is the prose round the link, or the ellipsis of a program that shortened it.
    let end = data.bytes().position(|b| !b.is_ascii_alphanumeric() && b != b'-' && b != b'_').unwrap_or(data.len());
    let whole = end - usize::from(end % 4 == 1);
    let deflated = BASE64.decode(&data[..whole]).map_err(|_| LinkError::Damaged)?;
    let stops_early = has_words(&data[end..]) && !Permalink::is_shortened(&data[end..]);
    let size = measure(&deflated).map_err(|status| match status {
        TINFLStatus::HasMoreOutput => LinkError::TooLarge,
        TINFLStatus::FailedCannotMakeProgress if !stops_early => LinkError::CutOff,
        _ => LinkError::Damaged,
    })?;
    let mut inflated = vec![0; size];
    let flags = TINFL_FLAG_PARSE_ZLIB_HEADER | TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
    let (status, ..) = decompress(&mut Box::<DecompressorOxide>::default(), &deflated, &mut inflated, 0, flags);
    if status == TINFLStatus::Done { Ok(inflated) } else { Err(LinkError::Damaged) }
}

/// The digits of an escape such as `%29` are no word.
fn has_words(text: &str) -> bool {
    let unescaped = text.split('%').zip([0].into_iter().chain(std::iter::repeat("29".len())));
    unescaped.flat_map(|(piece, digits)| piece.bytes().skip(digits)).any(|byte| byte.is_ascii_alphanumeric())
}

/// The length of a zlib stream's content. It is inflated into one small window, so that too much of it costs no memory.
fn measure(mut deflated: &[u8]) -> Result<usize, TINFLStatus> {
    let (mut inflater, mut window) = (Box::<DecompressorOxide>::default(), vec![0; TINFL_LZ_DICT_SIZE]);
    let mut size = 0;
    while size <= MAX_INPUT_BYTES + MAX_HEADER_BYTES {
        let at = size % window.len();
        let (status, read, written) =
            decompress(&mut inflater, deflated, &mut window, at, TINFL_FLAG_PARSE_ZLIB_HEADER);
        (deflated, size) = (&deflated[read..], size + written);
        match status {
            TINFLStatus::HasMoreOutput => {}
            TINFLStatus::Done => return Ok(size),
            failure => return Err(failure),
        }
    }
    Err(TINFLStatus::HasMoreOutput)
}
