//! Finds the moves in a game as people keep it: PDN, PGN, or a plain list with notes.

use ketboard_support::text::{BAD_BYTE, Place, check_encoding};

use crate::error::{Error, Result, refuse};

#[derive(Debug, Default)]
pub struct MoveText {
    /// Names and values, each with its offset in the text.
    pub tags: Vec<(usize, String, String)>,
    /// Each with its offset in the text.
    pub moves: Vec<(usize, String)>,
}

/// `0-0` is not among them, because in chess it is castling.
const RESULTS: [&str; 9] = ["1-0", "0-1", "1/2-1/2", "½-½", "0.5-0.5", "2-0", "0-2", "1-1", "*"];
/// Signs that join two parts of one move, even with spaces round them.
const JOINERS: [char; 6] = ['-', '–', 'x', '×', '^', '@'];

fn ends_word(c: char) -> bool {
    c.is_whitespace() || ",;{}()[]|\"".contains(c)
}

/// The length of `(x)` or of a weight such as `(0.5)`, which paired chess's source writes within a move.
fn insertion(text: &str) -> Option<usize> {
    // After a space, any other number is a comment.
    let rest = text
        .strip_prefix('(')
        .or(text.strip_prefix(" (").filter(|rest| rest.starts_with("0.5)")))?;
    let (inside, _) = rest.get(..rest.floor_char_boundary(8))?.split_once(')')?;
    let is_weight = inside.starts_with("0.") && inside.parse::<f64>().is_ok()
        || ["1/2", "50%"].contains(&inside);
    (is_weight || inside.eq_ignore_ascii_case("x"))
        .then_some(text.len() - rest.len() + inside.len() + 1)
}

/// The length of the word that `text` opens with.
fn word_length(text: &str) -> usize {
    let mut length = 0;
    loop {
        length += text[length..].find(ends_word).unwrap_or(text.len() - length);
        let Some(more) = insertion(&text[length..]) else { return length };
        length += more;
    }
}

/// Whether the next word is more of a move. A `+` that ends a word is a check mark, and joins nothing.
fn continues(word: &str, next: &str) -> bool {
    let is_lone_plus =
        word.strip_suffix('+').is_some_and(|before| before.ends_with(char::is_whitespace));
    (word.ends_with(JOINERS) || is_lone_plus || next.starts_with(JOINERS) || next.starts_with('+'))
        && next.starts_with(|c| !ends_word(c))
}

/// Whether a word only comments on a move: `$1`, `!?`, `+-` or `e.p.`
fn is_remark(word: &str) -> bool {
    word.starts_with('$')
        || word.chars().all(|c| "!?+-=/±∓∞⩲⩱".contains(c))
        || word.trim_end_matches(['+', '#']).eq_ignore_ascii_case("e.p.")
}

/// The length of a comment or variation that `text` opens with, if it is closed.
fn bracketed(text: &str) -> Option<usize> {
    let mut depth = 0;
    let mut in_comment = false;
    for (offset, c) in text.char_indices() {
        match c {
            '{' | '}' => in_comment = c == '{',
            '(' if !in_comment => depth += 1,
            ')' if !in_comment => depth -= 1,
            _ => {}
        }
        if depth == 0 && !in_comment {
            return Some(offset + 1);
        }
    }
    None
}

/// The length, name and value of a tag such as `[Event "Final"]`.
fn tag(text: &str) -> Option<(usize, String, String)> {
    let mut quoted = false;
    let closes = |&(offset, c): &(usize, char)| {
        quoted ^= c == '"' && !text[..offset].ends_with('\\');
        c == ']' && !quoted || c == '\n'
    };
    // A stray quotation mark must not hide the end of the tag.
    let stop =
        text.char_indices().find(closes).map_or(text.len(), |(offset, c)| offset + c.len_utf8());
    let end = text[..stop].rfind(']')?;
    // A bad byte may have been a no-break space, and must not hide a tag that matters.
    let ends_name = |c: char| c.is_whitespace() || c == BAD_BYTE;
    let (name, value) = text[1..end].trim().split_once(ends_name).unwrap_or((&text[1..end], ""));
    Some((end + 1, name.to_owned(), value.trim().trim_matches(['"', '“', '”']).to_owned()))
}

/// A word without the move number that it may open with: `12.`, `12...` or `12)`.
fn unnumbered(word: &str) -> &str {
    let after = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if after.is_empty() || after == ":" {
        ""
    } else if after.starts_with(['.', '…']) {
        after.trim_start_matches(['.', '…'])
    } else {
        word
    }
}

/// Whether the rest of a line is moves alone, so that a semicolon before it only separates them.
fn only_moves(text: &str) -> bool {
    let words = text.split(['\n', ';']).next().unwrap_or_default().split(ends_word).map(unnumbered);
    let mut words = words.filter(|word| !word.is_empty()).peekable();
    // A bad byte may have been a dash.
    let is_joined = |word: &str| word.contains(JOINERS) || word.contains(BAD_BYTE);
    let is_move = |word: &str| is_joined(word) && word.ends_with(|c: char| c.is_ascii_digit());
    words.peek().is_some() && words.all(is_move)
}

/// Each line that is not empty, as it is. In a game of one's own, any sign may be a part of a move.
pub(crate) fn lines(text: &str) -> MoveText {
    let mut found = MoveText::default();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        found.moves.extend(Some((offset, line.trim().to_owned())).filter(|own| !own.1.is_empty()));
        offset += line.len();
    }
    found
}

pub(crate) fn read(text: &str) -> Result<MoveText> {
    let mut found = MoveText::default();
    let mut offset = 0;
    let mut after_bare_number = false;
    let fail = |offset: usize, cause: &str| refuse(Place::of(text, offset).point(cause));
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        offset += match first {
            '{' | '(' => match bracketed(rest) {
                Some(length) => length,
                None => return fail(offset, &format!("this `{first}` is never closed")),
            },
            '[' if !found.moves.is_empty() && !rest.starts_with("[%") => {
                return fail(offset, "a second game starts here; keep one game in a file");
            }
            '[' => {
                let Some((length, name, value)) = tag(rest) else {
                    return fail(offset, "this tag is never closed");
                };
                found.tags.push((offset, name, value));
                length
            }
            ';' if only_moves(&rest[1..]) => 1,
            _ if rest.starts_with([';', '#', '%']) || rest.starts_with("//") => {
                rest.find('\n').unwrap_or(rest.len())
            }
            _ if ends_word(first) => first.len_utf8(),
            _ => {
                let mut length = word_length(rest);
                while let Some(next) =
                    rest[length..].strip_prefix([' ', '\u{a0}']).map(str::trim_start)
                    && !is_remark(&rest[..length])
                    && continues(&rest[..length], next)
                    && (word_length(next) == 1 || !is_remark(&next[..word_length(next)]))
                    && length < 1000
                {
                    length = rest.len() - next.len() + word_length(next);
                }
                check_encoding(text, offset..offset + length).map_err(Error::Input)?;
                let word: String = rest[..length].split_whitespace().collect();
                let is_bare = word.bytes().all(|byte| byte.is_ascii_digit());
                if std::mem::replace(&mut after_bare_number, is_bare) && is_bare {
                    return fail(
                        offset,
                        "two numbers in a row; a move needs its sign, as in 11-15",
                    );
                }
                let word = if RESULTS.contains(&word.as_str()) { &word } else { unnumbered(&word) };
                if !is_remark(word) {
                    found.moves.push((offset, word.to_owned()));
                }
                length
            }
        };
    }
    let is_result = |word: &str| RESULTS.contains(&word.replace('–', "-").as_str());
    found.moves.pop_if(|(_, word)| is_result(word));
    match found.moves.windows(2).find(|pair| is_result(&pair[0].1)) {
        Some(pair) => fail(pair[1].0, "more follows the game's result; keep one game in a file"),
        None => Ok(found),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moves(text: &str) -> Vec<String> {
        read(text).unwrap().moves.into_iter().map(|(_, word)| word).collect()
    }

    #[test]
    fn notes_and_numbers_are_not_moves() {
        for text in [
            "c3-d4 f6-e5 d4xf6@d4",
            "1. c3-d4 [%clk 0:10]; f6-e5; 2. d4xf6@d4; better than a3-b4",
            "[Event \"a ] b\"]\n\n1. c3-d4 {best (by test)} f6-e5 $1 (1... b6-a5 (or {)} this)) 2.d4xf6@d4 1/2-1/2",
            "# opening\n1) c3-d4, f6-e5 ; forced\n2: d4 x f6 @d4 !! // takes\n*",
            "1 c3 - d4 1... f6-e5\n\n2. d4xf6@d4 1 - 0",
        ] {
            assert_eq!(moves(text), ["c3-d4", "f6-e5", "d4xf6@d4"], "{text}");
        }
    }

    #[test]
    fn an_open_comment_or_a_second_game_is_pointed_at() {
        assert!(
            read("c3-d4\n{oops")
                .unwrap_err()
                .to_string()
                .starts_with("line 2, column 1: this `{` is never closed")
        );
        assert!(read("11 15 23 19").unwrap_err().to_string().contains("needs its sign"));
        assert!(read("11-15 1-0\n[Event \"2\"]").unwrap_err().to_string().contains("second game"));
        assert!(
            read("11-15 1-0 11-15").unwrap_err().to_string().contains("follows the game's result")
        );
    }
}
