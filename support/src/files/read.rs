//! Reads text files as people really save them.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::name;

/// The largest file that is read, unless the caller sets another limit.
pub const MOST_BYTES: usize = 32 << 20;

/// Why a file gave no text. The message names the file.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(String);

/// The text of a file, or of standard input for `-`, with each line ended by `\n`.
/// It may be UTF-8, UTF-16 or Windows-1252, with or without a byte-order mark.
pub fn read_text(path: &Path) -> Result<String, Unreadable> {
    read_text_within(path, MOST_BYTES)
}

/// [`read_text`], with another limit on its bytes.
pub fn read_text_within(path: &Path, limit: usize) -> Result<String, Unreadable> {
    let refuse = |cause: String| Unreadable(format!("cannot read {}: {cause}", name(path)));
    let (mut bytes, most) = (Vec::new(), limit as u64 + 1);
    match path.to_str() {
        Some("-") => io::stdin().take(most).read_to_end(&mut bytes),
        _ => File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
    }
    .map_err(|error| refuse(error.to_string()))?;
    if bytes.len() > limit {
        return Err(refuse(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    decode(&bytes).map_err(refuse)
}

/// The text that [`read_text`] would find in a file of these bytes.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
    let guess = match bytes {
        [1..=255, 0, _, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    };
    // A byte-order mark overrules the guess. Old DOS files end with a Ctrl-Z.
    let (text, _, _) = guess.decode(bytes);
    let text = text
        .trim_end_matches('\u{1a}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(['\u{feff}', '\u{200b}'], "");
    match text.char_indices().find(|(_, c)| c.is_ascii_control() && !c.is_whitespace()) {
        Some((offset, c)) => Err(format!(
            "it is binary, not text (line {} holds the byte {:#04x})",
            text[..offset].matches('\n').count() + 1,
            c as u32
        )),
        None => Ok(unfenced(text)),
    }
}

/// Text pasted from Markdown, without the fence round it. Lines keep their numbers.
fn unfenced(text: String) -> String {
    let inside = text.trim_end().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.and_then(|inside| Some(inside[inside.find('\n')?..].to_owned())).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_alike() {
        let text = "c3-d4 {é}\r\nf6-e5\r";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let marked = [
            [&[0xff, 0xfe], &little[..]].concat(),
            [&[0xfe, 0xff], &big[..]].concat(),
            format!("\u{feff}{text}").into_bytes(),
        ];
        for bytes in [little, big, text.into(), b"c3-d4 {\xe9}\nf6-e5\n\x1a".into()]
            .into_iter()
            .chain(marked)
        {
            assert_eq!(decode(&bytes).unwrap(), "c3-d4 {é}\nf6-e5\n");
        }
    }

    #[test]
    fn a_markdown_fence_is_not_part_of_the_text() {
        assert_eq!(decode(b"```qasm\nx q;\n```\n").unwrap(), "\nx q;\n");
    }

    #[test]
    fn binary_files_are_named_as_such() {
        assert!(decode(b"\x89PNG\r\n\x1a\n\0\0").unwrap_err().contains("binary"));
    }
}
