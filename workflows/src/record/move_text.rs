//! Finds the moves in a game as people keep it: PDN, PGN, or a plain list with notes.

use ketboard_support::text::{BAD_BYTE, NOT_UTF8};

#[derive(Debug, Default)]
pub struct MoveText {
    /// Names and values, each with its offset in the text.
    pub tags: Vec<(usize, String, String)>,
    /// Each with its offset in the text.
    pub moves: Vec<(usize, String)>,
    /// The first thing that is wrong with it, and where. That spoils no other game of the text.
    pub fault: Option<(usize, String)>,
    /// Whether its result has been given, in figures or in words.
    is_closed: bool,
}

impl MoveText {
    pub fn tag(&self, name: &str) -> Option<&str> {
        let found = self.tags.iter().find(|(_, own, _)| own.eq_ignore_ascii_case(name));
        found.map(|(.., value)| value.as_str())
    }

    fn fail(&mut self, offset: usize, cause: &str) {
        self.fault.get_or_insert_with(|| (offset, cause.to_owned()));
    }
}

/// `0-0` is not among them, because in chess it is castling.
const RESULTS: [&str; 9] = ["1-0", "0-1", "1/2-1/2", "½-½", "0.5-0.5", "2-0", "0-2", "1-1", "*"];
/// What books write in place of a result, as in "White resigns".
const CLOSING_WORDS: [&str; 25] = [
    "white",
    "black",
    "red",
    "resigns",
    "resigned",
    "resignation",
    "wins",
    "won",
    "loses",
    "lost",
    "forfeits",
    "draw",
    "drawn",
    "agreed",
    "agreement",
    "mate",
    "checkmate",
    "stalemate",
    "repetition",
    "time",
    "game",
    "and",
    "the",
    "by",
    "on",
];
/// How programs write a turn that is passed.
const NULL_MOVES: [&str; 4] = ["--", "Z0", "0000", "@@@@"];
/// Signs that join two parts of one move, even with spaces round them.
const JOINERS: [char; 6] = ['-', '–', 'x', '×', '^', '@'];

fn ends_word(c: char) -> bool {
    c.is_whitespace() || ",;{}()[]|\"".contains(c)
}

/// The length of a promotion such as `(Q)`. Likewise of `(x)` or a weight such as `(0.5)`, which
/// paired chess's source writes within a move.
fn insertion(text: &str) -> Option<usize> {
    // After a space, any other number is a comment.
    let rest = text
        .strip_prefix('(')
        .or(text.strip_prefix(" (").filter(|rest| rest.starts_with("0.5)")))?;
    let (inside, _) = rest.get(..rest.floor_char_boundary(8))?.split_once(')')?;
    let is_weight = inside.starts_with("0.") && inside.parse::<f64>().is_ok()
        || ["1/2", "50%"].contains(&inside);
    (is_weight || ["x", "q", "r", "b", "n"].contains(&inside.to_lowercase().as_str()))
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
    if word.starts_with("00") {
        word
    } else if after.is_empty() || after == ":" {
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

/// The length of the word that `text` opens with, with any parts of one move that follow it.
fn move_length(text: &str) -> usize {
    let mut length = word_length(text);
    while let Some(next) = text[length..].strip_prefix([' ', '\u{a0}']).map(str::trim_start)
        && !is_remark(&text[..length])
        && continues(&text[..length], next)
        && (word_length(next) == 1 || !is_remark(&next[..word_length(next)]))
        && length < 1000
    {
        length = text.len() - next.len() + word_length(next);
    }
    length
}

/// The games found so far, and the one that is being read.
#[derive(Default)]
struct Games {
    earlier: Vec<MoveText>,
    present: MoveText,
    /// The last word, if it was a move's number by itself.
    number: Option<String>,
}

impl Games {
    fn begin_another(&mut self) {
        self.earlier.push(std::mem::take(&mut self.present));
    }

    fn add_tag(&mut self, offset: usize, name: String, value: String) {
        let game = &self.present;
        let is_repeated = name == "Event" && game.tags.first().is_some_and(|first| first.1 == name);
        if game.is_closed || !game.moves.is_empty() || is_repeated {
            self.begin_another();
        }
        self.present.tags.push((offset, name, value));
    }

    fn add_word(&mut self, offset: usize, written: &str) {
        let is_result = RESULTS.contains(&written.replace('–', "-").as_str());
        let word = if is_result { written } else { unnumbered(written) };
        let number = written[..written.len() - word.len()].trim_end_matches(['.', ':']);
        if self.present.is_closed && number == "1" {
            self.begin_another();
        }
        let earlier =
            std::mem::replace(&mut self.number, word.is_empty().then(|| written.to_owned()));
        let is_bare = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
        let game = &mut self.present;
        if is_bare(written) && earlier.as_deref().is_some_and(is_bare) {
            game.fail(offset, "two numbers in a row; a move needs its sign, as in 11-15");
        }
        // After a move, `N` marks a novelty.
        let is_novelty =
            matches!(written, "N" | "TN") && earlier.is_none() && !game.moves.is_empty();
        match word {
            _ if NULL_MOVES.contains(&word) => {
                game.fail(
                    offset,
                    &format!("`{word}` is a null move, and no side may pass its turn"),
                );
            }
            _ if is_result => game.is_closed = true,
            _ if is_remark(word) || is_novelty => {}
            _ if CLOSING_WORDS
                .contains(&word.trim_end_matches(['.', '!']).to_lowercase().as_str()) =>
            {
                game.is_closed |= !game.moves.is_empty();
            }
            _ if game.is_closed => game.fail(offset, "more follows the game's result"),
            _ => game.moves.push((offset, word.to_owned())),
        }
    }
}

/// The games in a text. There is at least one, though it may have no moves.
pub(crate) fn read(text: &str) -> Vec<MoveText> {
    let mut games = Games::default();
    let mut offset = 0;
    while let Some(first) = text[offset..].chars().next() {
        let rest = &text[offset..];
        let length = match first {
            '{' | '(' => bracketed(rest),
            '[' => tag(rest).map(|(length, name, value)| {
                if !name.starts_with('%') {
                    games.add_tag(offset, name, value);
                }
                length
            }),
            ';' if only_moves(&rest[1..]) => Some(1),
            _ if rest.starts_with([';', '#', '%']) || rest.starts_with("//") => {
                Some(rest.find('\n').unwrap_or(rest.len()))
            }
            _ if ends_word(first) => Some(first.len_utf8()),
            _ => {
                let written = &rest[..move_length(rest)];
                if let Some(place) = written.find(BAD_BYTE) {
                    games.present.fail(offset + place, NOT_UTF8);
                }
                games.add_word(offset, &String::from_iter(written.split_whitespace()));
                Some(written.len())
            }
        };
        let Some(length) = length else {
            let what = if first == '[' { "tag".to_owned() } else { format!("`{first}`") };
            games.present.fail(offset, &format!("this {what} is never closed"));
            break;
        };
        offset += length;
    }
    games.begin_another();
    games.earlier
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moves(text: &str) -> Vec<String> {
        let [game] = &read(text)[..] else { panic!("{text}") };
        assert_eq!(game.fault, None);
        game.moves.iter().map(|(_, word)| word.clone()).collect()
    }

    #[test]
    fn notes_and_numbers_are_not_moves() {
        for text in [
            "c3-d4 f6-e5 d4xf6@d4",
            "1. c3-d4 [%clk 0:10]; f6-e5; 2. d4xf6@d4; better than a3-b4",
            "[Event \"a ] b\"]\n\n1. c3-d4 {best (by test)} f6-e5 $1 (1... b6-a5 (or {)} this)) 2.d4xf6@d4 1/2-1/2",
            "# opening\n1) c3-d4, f6-e5 ; forced\n2: d4 x f6 @d4 !! // takes\n*",
            "1 c3 - d4 1... f6-e5\n\n2. d4xf6@d4 1 - 0",
            "1. c3-d4 f6-e5 N 2. d4xf6@d4 and Black resigns. 1-0",
        ] {
            assert_eq!(moves(text), ["c3-d4", "f6-e5", "d4xf6@d4"], "{text}");
        }
    }

    #[test]
    fn a_fault_is_pointed_at() {
        for (text, offset, cause) in [
            ("c3-d4\n{oops", 6, "this `{` is never closed"),
            ("11 15 23 19", 3, "needs its sign"),
            ("11-15 1-0 11-15", 10, "follows the game's result"),
            ("1. e4 -- 2. d4", 6, "null move"),
            ("1. e4 e5 2.Z0 d5", 9, "null move"),
            ("e2e4 0000 d2d4", 5, "null move"),
        ] {
            let (found, words) = read(text).remove(0).fault.unwrap();
            assert!(found == offset && words.contains(cause), "{text}: {found} {words}");
        }
    }

    #[test]
    fn a_game_ends_at_the_next_ones_tags_or_first_move() {
        let text = "[Event \"a\"]\n[Event \"b\"]\n1. e4 -- *\n[White \"c\"]\n1. d4 d5 1-0\n1. c4 Black resigns\n1. f4";
        let games = read(text);
        assert_eq!(Vec::from_iter(games.iter().map(|game| game.moves.len())), [0, 1, 2, 1, 1]);
        assert_eq!(games.iter().position(|game| game.fault.is_some()), Some(1));
        assert!(games[2..].iter().all(|game| game.fault.is_none()));
    }
}
