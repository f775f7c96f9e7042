//! Reads JSON files, with errors that point at the place.

use serde::de::DeserializeOwned;

use crate::text::{Place, plain};

/// The text from its first character that is neither space nor in a comment line.
pub fn opening(text: &str) -> &str {
    let mut rest = text.trim_start();
    while rest.starts_with('#') || rest.starts_with("//") {
        rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start());
    }
    rest
}

/// Blanks what people add to JSON by hand: comment lines, a comma before a closing bracket, and
/// the `.0` of a whole number. Everything keeps its place.
fn relaxed(text: &str) -> Vec<u8> {
    let (mut bytes, mut index, mut comma) = (text.as_bytes().to_vec(), 0, None);
    while index < bytes.len() {
        let (length, blank) = match bytes[index..] {
            [b'"', ..] => (string_length(&bytes[index..]), false),
            [b'/', b'/', ..] | [b'#', ..] => {
                (bytes[index..].iter().take_while(|&&byte| byte != b'\n').count(), true)
            }
            [b'.', b'0', b',' | b']' | b'}' | b' ' | b'\n', ..] => (2, true),
            _ => (1, false),
        };
        if let (Some(comma), b']' | b'}') = (comma, bytes[index]) {
            bytes[comma] = b' ';
        }
        if blank {
            bytes[index..index + length].fill(b' ');
        } else if !bytes[index].is_ascii_whitespace() {
            comma = (bytes[index] == b',').then_some(index);
        }
        index += length;
    }
    bytes
}

/// The length of the string that `bytes` opens with, quotation marks included.
fn string_length(bytes: &[u8]) -> usize {
    let mut length = 1;
    while length < bytes.len() && bytes[length] != b'"' {
        length += if bytes[length] == b'\\' { 2 } else { 1 };
    }
    length + 1
}

/// Reads JSON that should be a `what`, such as a "saved game".
pub fn read<T: DeserializeOwned>(text: &str, what: &str) -> Result<T, String> {
    serde_json::from_slice(&relaxed(text)).map_err(|error| described(&error, text, what))
}

/// Reads values that follow one another, as in JSON Lines.
pub fn read_each<T: DeserializeOwned>(text: &str, what: &str) -> Result<Vec<T>, String> {
    let values =
        serde_json::Deserializer::from_slice(&relaxed(text)).into_iter().collect::<Result<_, _>>();
    values.map_err(|error| described(&error, text, what))
}

fn described(error: &serde_json::Error, text: &str, what: &str) -> String {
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
    Place::of(text, offset).point(&match error.is_eof() {
        true => format!("the {what} ends too early, so it is cut off or half-written"),
        false => format!("not a valid {what}: {cause}"),
    })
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
}
