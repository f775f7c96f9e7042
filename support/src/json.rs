//! Reads JSON files, with errors that point at the place.

use std::ops::Range;

use jsonc_parser::{Scanner, ScannerOptions, tokens::Token};
use serde::de::DeserializeOwned;

use crate::text::{BAD_BYTE, Place, check_encoding, plain};

/// The text from its first character that is neither space nor in a comment line.
pub fn opening(text: &str) -> &str {
    let mut rest = text.trim_start();
    while rest.starts_with('#') || rest.starts_with("//") {
        rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start());
    }
    rest
}

/// Blanks what people add to JSON by hand: comments, a comma before a closing bracket, and the
/// `.0` of a whole number. Everything keeps its place, and serde_json judges what is left.
///
/// jsonc-parser's own deserializer is not used, since it silently drops a pair's third item.
fn strict_json(text: &str) -> Result<String, String> {
    let mut bytes = text.as_bytes().to_vec();
    let mut open_comma = None;
    for (token, range) in tokens(text) {
        match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => blank(&mut bytes[range]),
            Token::Comma => open_comma = Some(range),
            Token::CloseBrace | Token::CloseBracket => {
                if let Some(comma) = open_comma.take() {
                    blank(&mut bytes[comma]);
                }
            }
            Token::Number(number) if number.ends_with(".0") => {
                blank(&mut bytes[range.end - 2..range.end]);
                open_comma = None;
            }
            _ => open_comma = None,
        }
    }
    let strict = String::from_utf8(bytes).map_err(|error| error.to_string())?;
    // The comments are gone, so any bad byte that is left matters.
    if let Some(offset) = strict.find(BAD_BYTE) {
        check_encoding(text, offset..text.len())?;
    }
    Ok(strict)
}

fn blank(bytes: &mut [u8]) {
    for byte in bytes.iter_mut().filter(|byte| **byte != b'\n') {
        *byte = b' ';
    }
}

/// The tokens of a text and their places, up to the first that is invalid.
fn tokens(text: &str) -> impl Iterator<Item = (Token<'_>, Range<usize>)> {
    let options = ScannerOptions::default();
    let mut scanner = Scanner::new(text, &options);
    let mut offset = 0;
    std::iter::from_fn(move || {
        let scanned = scanner.scan();
        let start = offset + scanner.token_start();
        match scanned {
            Ok(token) => Some((token?, start..offset + scanner.token_end())),
            // The scanner knows no `#` comments, so it starts again after each.
            Err(_) if text[start..].starts_with('#') => {
                let comment = text[start..].lines().next()?;
                offset = start + comment.len();
                scanner = Scanner::new(&text[offset..], &options);
                Some((Token::CommentLine(comment), start..offset))
            }
            Err(_) => None,
        }
    })
}

/// Reads JSON that should be a `what`, such as a "saved game".
pub fn read<T: DeserializeOwned>(text: &str, what: &str) -> Result<T, String> {
    serde_json::from_str(&strict_json(text)?).map_err(|error| error_message(&error, text, what))
}

/// Reads values that follow one another, as in JSON Lines.
pub fn read_each<T: DeserializeOwned>(text: &str, what: &str) -> Result<Vec<T>, String> {
    let values = serde_json::Deserializer::from_str(&strict_json(text)?)
        .into_iter()
        .collect::<Result<_, _>>();
    values.map_err(|error| error_message(&error, text, what))
}

fn error_message(error: &serde_json::Error, text: &str, what: &str) -> String {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let offset = (0..=line_start + error.column().saturating_sub(1))
        .rfind(|&offset| text.is_char_boundary(offset))
        .unwrap_or(0);
    let message = error.to_string();
    let cause: String =
        plain(message.rsplit_once(" at line ").map_or(&message, |(cause, _)| cause))
            .chars()
            .take(300)
            .collect();
    let place = Place::of(text, offset);
    if error.is_eof() {
        place.point(&format!("the {what} ends too early, so it is cut off or half-written"))
    } else {
        place.point(&format!("not a valid {what}: {cause}"))
    }
}

/// Reads a file with a `format` field. A later format is named as such, whatever else it holds.
pub fn read_format<T: DeserializeOwned>(text: &str, what: &str, known: u64) -> Result<T, String> {
    #[derive(serde::Deserialize)]
    #[serde(expecting = "an object with a `format` field")]
    struct Head {
        format: u64,
    }
    match read::<Head>(text, what)?.format {
        format if format == known => read(text, what),
        format if format > known => Err(format!(
            "this {what} has format {format}, from a later ketboard; this version reads format {known}, so upgrade to open it"
        )),
        format => Err(format!("there is no format {format} of a {what}; the first is 1")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn hand_written_json_reads_like_clean_json() {
        let text = r#"// mine
            {"a": [1.0, 2.05,], # and
             "b\\": "\" // 1.0, ]", }"#;
        let want = json!({"a": [1, 2.05], "b\\": "\" // 1.0, ]"});
        assert_eq!(super::read::<Value>(text, "file").unwrap(), want);
    }

    #[test]
    fn an_error_after_comments_keeps_its_place() {
        let text = "# it's \"é\n[1, /* two\nlines */ 2, # more\n true]";
        let error = super::read::<Vec<u8>>(text, "file").unwrap_err();
        assert!(error.starts_with("line 4, column 5: not a valid file: invalid type"), "{error}");
    }

    #[test]
    fn other_slips_are_refused() {
        for text in ["[1, 2, 3]", "[1 2]", "[1,, 2]", "[0x1, 2]", "[1.5, 2]", "[1, 2] /* open"] {
            assert!(super::read::<[u8; 2]>(text, "file").is_err(), "{text}");
        }
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_named_as_cut_off() {
        let text = r#"{"a": [1.5, true, "é\n"], "b": null}"#;
        for (end, _) in text.char_indices() {
            let error = super::read::<Value>(&text[..end], "file").unwrap_err();
            assert!(error.contains("cut off"), "{error}");
        }
    }

    #[test]
    fn json_lines_may_have_comments() {
        let read = super::read_each::<Value>("# first\n[1,]\n// second\n[2]\n# end", "file");
        assert_eq!(read.unwrap(), [json!([1]), json!([2])]);
    }
}
