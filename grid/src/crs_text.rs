//! Tells apart the ways in which people write a coordinate system.

/// What editors and old programs leave round a text: a byte-order mark, nulls, DOS's end-of-file mark and quotes.
const WRAPPING: [char; 5] = ['\u{feff}', '\0', '\u{1a}', '"', '\''];

#[derive(Debug, PartialEq)]
pub enum CrsText<'a> {
    /// In the EPSG registry.
    Code(u32),
    /// For PROJ to read.
    Definition(String),
    Name(&'a str),
}

pub fn classify(text: &str) -> CrsText<'_> {
    let text = text.trim_matches(|c: char| c.is_whitespace() || WRAPPING.contains(&c));
    if let Some(code) = epsg_code_in(text) {
        return CrsText::Code(code);
    }
    if text.starts_with('+') || text.starts_with("proj=") {
        return CrsText::Definition(proj_string(text));
    }
    // Some registered names hold brackets, as "ETRS89-NOR [EUREF89]" does, but none has quotes.
    let is_definition = text.contains('=') || text.contains(['[', '(', '{']) && text.contains('"');
    let is_authority_code = text.contains(':') && !text.contains(' ');
    if is_definition || is_authority_code { CrsText::Definition(text.to_owned()) } else { CrsText::Name(text) }
}

/// The number in `EPSG:26910`, `epsg 26910`, `+init=epsg:26910` or `26910`.
fn epsg_code_in(text: &str) -> Option<u32> {
    let text = text.to_ascii_lowercase();
    let text = text.strip_prefix("+init=").unwrap_or(&text);
    let text = text.strip_suffix("+no_defs").unwrap_or(text);
    let digits = text.strip_prefix("epsg").unwrap_or(text);
    digits.trim_start_matches([':', ' ', '=', '_']).trim().parse().ok()
}

/// On one line, with a plus before each parameter, and marked as a system and not an operation.
fn proj_string(text: &str) -> String {
    let mut words: Vec<String> = text.split_whitespace().map(str::to_owned).collect();
    if !text.starts_with('+') {
        for word in words.iter_mut().filter(|word| !word.starts_with('+')) {
            word.insert(0, '+');
        }
    }
    if !text.contains("type=crs") {
        words.push("+type=crs".to_owned());
    }
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_is_found_however_it_is_written() {
        for text in
            ["EPSG 2927", "epsg2927", "\u{feff}2927\r\n\u{1a}", "+init=epsg:2927", "\"EPSG:2927\"", "EPSG::2927"]
        {
            assert_eq!(classify(text), CrsText::Code(2927), "{text}");
        }
    }

    #[test]
    fn a_proj_string_may_span_lines_or_lack_its_pluses() {
        for text in ["+proj=utm\r\n+zone=10\r\n", "proj=utm zone=10", "+proj=utm +zone=10 +type=crs"] {
            assert_eq!(classify(text), CrsText::Definition("+proj=utm +zone=10 +type=crs".to_owned()), "{text}");
        }
    }
}
