//! Reads text files as people really save them.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::name;
use crate::text::BAD_BYTE;

/// The largest file that is read, unless the caller sets another limit.
pub const MOST_BYTES: usize = 32 << 20;

/// Why a file gave no text. The message names the file.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreadable(String);

/// The text of a file, or of standard input for `-`, with each line ended by `\n`.
/// It is read as UTF-8, unless a byte-order mark says that it is UTF-16.
///
/// A byte that does not fit becomes [`BAD_BYTE`]. Only a parser knows whether that is in a comment,
/// so it is for the parser to refuse.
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
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Old DOS files end with a Ctrl-Z.
    let text = text.trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n");
    let control = text.char_indices().find(|(_, c)| c.is_ascii_control() && !c.is_whitespace());
    if let Some((offset, byte)) = control {
        return Err(format!(
            "it is binary, not text (line {} holds the byte {:#04x}); if it is text in another encoding, save it as UTF-8",
            text[..offset].matches('\n').count() + 1,
            byte as u32
        ));
    }
    if is_malformed {
        return Ok(text.replace(char::REPLACEMENT_CHARACTER, &BAD_BYTE.to_string()));
    }
    Ok(text)
}

/// The text of a line from a pipe, which may open with a byte-order mark.
pub fn decode_line(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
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
    fn a_bad_byte_is_marked_and_changes_nothing_else() {
        assert_eq!(decode(b"Zo\xc3\xab {\xe9}").unwrap(), format!("Zoë {{{BAD_BYTE}}}"));
        let mut cut_off = utf16("\u{feff}c3-d4", u16::to_le_bytes);
        cut_off.pop();
        assert_eq!(decode(&cut_off).unwrap(), format!("c3-d{BAD_BYTE}"));
    }

    #[test]
    fn valid_text_is_left_as_it_is() {
        let text = "```\na\u{200b}b\u{feff}\u{fffd}\n```\n";
        assert_eq!(decode(text.as_bytes()).unwrap(), text);
    }

    #[test]
    fn utf16_with_no_mark_is_refused_with_the_remedy() {
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            let error = decode(&utf16("c3-d4", bytes_of)).unwrap_err();
            assert!(error.contains("the byte 0x00") && error.ends_with("as UTF-8"), "{error}");
        }
    }

    #[test]
    fn binary_files_are_named_as_such() {
        assert!(decode(b"\x89PNG\r\n\x1a\n\0\0").unwrap_err().contains("binary"));
    }
}
