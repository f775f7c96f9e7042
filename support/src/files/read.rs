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
/// It must be UTF-8, unless a byte-order mark says that it is UTF-16.
pub fn read_text(path: &Path) -> Result<String, Unreadable> {
    read_text_within(path, MOST_BYTES)
}

/// [`read_text`], with another limit on its bytes.
pub fn read_text_within(path: &Path, limit: usize) -> Result<String, Unreadable> {
    let refuse = |cause: String| Unreadable(format!("cannot read {}: {cause}", name(path)));
    let mut bytes = Vec::new();
    let most = limit as u64 + 1;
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
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Old DOS files end with a Ctrl-Z.
    let text = text
        .trim_end_matches('\u{1a}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(['\u{feff}', '\u{200b}'], "");
    let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
    let control = text.char_indices().find(|(_, c)| c.is_ascii_control() && !c.is_whitespace());
    if let Some((offset, byte)) = control {
        return Err(format!(
            "it is binary, not text (line {} holds the byte {:#04x}); if it is text in another encoding, save it as UTF-8",
            line_at(offset),
            byte as u32
        ));
    }
    if is_malformed {
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        return Err(format!(
            "line {} is not valid {}, so the file is in another encoding or is damaged; save it as UTF-8",
            line_at(offset),
            encoding.name()
        ));
    }
    Ok(unfenced(text))
}

/// Text pasted from Markdown, without the fence round it. Lines keep their numbers.
fn unfenced(text: String) -> String {
    let inside = text.trim_end().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.and_then(|inside| Some(inside[inside.find('\n')?..].to_owned())).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(bytes_of).collect()
    }

    #[test]
    fn every_encoding_reads_alike() {
        let text = "c3-d4 {é}\r\nf6-e5\r";
        let marked = format!("\u{feff}{text}");
        for bytes in [
            text.into(),
            format!("{text}\u{1a}").into_bytes(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            marked.into_bytes(),
        ] {
            assert_eq!(decode(&bytes).unwrap(), "c3-d4 {é}\nf6-e5\n");
        }
    }

    #[test]
    fn another_encoding_is_refused_with_the_cause_and_the_remedy() {
        let mut cut_off = utf16("\u{feff}c3-d4", u16::to_le_bytes);
        cut_off.pop();
        for (bytes, cause) in [
            (b"c3-d4\r\nf6-e5 {\xe9}".to_vec(), "line 2 is not valid UTF-8"),
            (b"\xef\xbb\xbfc3-d4 {\xe9}".to_vec(), "line 1 is not valid UTF-8"),
            (cut_off, "line 1 is not valid UTF-16LE"),
            (utf16("c3-d4", u16::to_le_bytes), "holds the byte 0x00"),
            (utf16("c3-d4", u16::to_be_bytes), "holds the byte 0x00"),
        ] {
            let error = decode(&bytes).unwrap_err();
            assert!(error.contains(cause) && error.ends_with("save it as UTF-8"), "{error}");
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
