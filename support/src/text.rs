//! Putting other people's text safely into messages, comments and pictures.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

/// Stands for bytes of a file that are not valid in its encoding. It is one of Unicode's
/// noncharacters, since U+FFFD may be a true part of the text.
pub const BAD_BYTE: char = '\u{fdd0}';

/// What a parser says of a [`BAD_BYTE`] in text that it needs.
pub const NOT_UTF8: &str = "the file is damaged here, or in another encoding; save it as UTF-8";

/// Refuses a [`BAD_BYTE`] in one `part` of a text, and points at it.
pub fn check_encoding(text: &str, part: Range<usize>) -> Result<(), String> {
    let start = part.start;
    match text.get(part).and_then(|part| part.find(BAD_BYTE)) {
        Some(offset) => Err(Place::of(text, start + offset).point(NOT_UTF8)),
        None => Ok(()),
    }
}

/// Text on one line, with nothing that a terminal would obey.
pub fn plain(text: &str) -> String {
    let obeyed =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |c| match c {
        BAD_BYTE => char::REPLACEMENT_CHARACTER,
        _ if obeyed(c) => ' ',
        _ => c,
    };
    text.chars().map(shown).collect()
}

/// [`plain`] text, cut short enough to quote in a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => plain(&text[..end]) + "…",
        None => plain(text),
    }
}

/// Text for an element or a quoted attribute of SVG or HTML.
pub fn markup(text: &str) -> String {
    plain(text)
        .replace(['\u{fffe}', '\u{ffff}'], " ")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// `1 qubit`, `2 qubits`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// ``; did you mean `level`?`` if a known name is close to the one given, else nothing.
pub fn suggestion<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let given = quote(given).to_lowercase();
    let distances = known
        .into_iter()
        .filter(|name| name.len() < 80)
        .map(|name| (strsim::osa_distance(&given, &name.to_lowercase()), name));
    match distances.min() {
        Some((distance, name)) if distance <= given.len().div_ceil(3) => {
            format!("; did you mean `{name}`?")
        }
        _ => String::new(),
    }
}

/// A place in a text, with enough of its line to recognise it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    before: String,
    after: String,
}

impl Place {
    /// The place of a byte offset.
    pub fn of(text: &str, offset: usize) -> Self {
        const SHOWN: usize = 50;
        let (before, after) = text.split_at_checked(offset).unwrap_or((text, ""));
        let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let after = after.split(['\n', '\r']).next().unwrap_or_default();
        let column = before.chars().count();
        Self {
            line: breaks + 1,
            column: column + 1,
            before: plain(&before.chars().skip(column.saturating_sub(SHOWN)).collect::<String>()),
            after: plain(&after.chars().take(SHOWN).collect::<String>()),
        }
    }

    /// A message, followed by the line and a caret under the place.
    pub fn point(&self, message: &str) -> String {
        let Self { line, column, before, after } = self;
        let indent = " ".repeat(before.width());
        format!("line {line}, column {column}: {message}\n    {before}{after}\n    {indent}^")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_count_any_line_ending() {
        for ending in ["\n", "\r\n", "\r"] {
            let text = ["one", "two", "é three"].join(ending);
            let place = Place::of(&text, text.find("three").unwrap());
            assert_eq!(place.point("here"), "line 3, column 3: here\n    é three\n      ^");
        }
    }

    #[test]
    fn the_caret_allows_for_wide_and_combining_characters() {
        let text = "量子e\u{301} x";
        let pointed = Place::of(text, text.find('x').unwrap()).point("here");
        assert_eq!(pointed, format!("line 1, column 6: here\n    {text}\n          ^"));
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(suggestion("levle", ["size", "level"]), "; did you mean `level`?");
        assert_eq!(suggestion("colour", ["size", "level"]), "");
    }

    #[test]
    fn markup_and_escapes_stay_text() {
        assert_eq!(markup("<b a=\"&\">\u{1b}"), "&lt;b a=&quot;&amp;&quot;&gt; ");
    }
}
