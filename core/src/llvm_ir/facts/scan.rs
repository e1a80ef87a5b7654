//! Cutting IR text at its brackets, quotes and commas.

/// The name that starts `text`, without any quotes, and how many bytes it takes up.
pub fn name_at(text: &str) -> (&str, usize) {
    if let Some((name, _)) = text.strip_prefix('"').and_then(|rest| rest.split_once('"')) {
        return (name, name.len() + 2);
    }
    let is_in_name =
        |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || matches!(byte, b'-' | b'$' | b'.' | b'_');
    let end = text.bytes().position(|byte| !is_in_name(byte)).unwrap_or(text.len());
    (&text[..end], end)
}

/// What follows `word` and the blanks after it, if `text` starts with that word.
pub fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    Some(text.strip_prefix(word)?.strip_prefix([' ', '\t'])?.trim_ascii_start())
}

/// The first string after `marker`.
pub fn quoted_after<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    text.split_once(marker)?.1.split('"').nth(1)
}

/// The bytes outside strings, each with its position and the depth of brackets round it.
fn structure(text: &str) -> impl Iterator<Item = (usize, u8, usize)> {
    let (mut depth, mut quoted) = (0usize, false);
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        quoted ^= byte == b'"';
        match byte {
            _ if quoted => return None,
            b'(' | b'[' | b'{' | b'<' => {
                depth += 1;
                return Some((at, byte, depth - 1));
            }
            b')' | b']' | b'}' | b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        Some((at, byte, depth))
    })
}

/// What is inside the bracket that starts `text`.
pub fn parenthesized(text: &str) -> Option<&str> {
    let (close, ..) = structure(text).skip(1).find(|&(_, _, depth)| depth == 0)?;
    text.get(1..close)
}

/// The items of a list, cut at the commas outside brackets, trimmed.
pub fn list_items(text: &str) -> impl Iterator<Item = &str> {
    let commas = structure(text).filter(|&(_, byte, depth)| byte == b',' && depth == 0).map(|(at, ..)| at);
    let mut start = 0;
    let items = commas.chain([text.len()]).map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim());
    items.filter(|item| !item.is_empty())
}
