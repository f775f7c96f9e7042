//! JSON, and values as Python and NumPy print them.

use ketboard_support::text::{Place, check_encoding};
use serde_json::Value;

use super::{Result, refuse};
use crate::Error;

/// A stack overflow cannot be caught, so depth is limited.
const MOST_LEVELS: usize = 64;

/// A call such as `Counter({…})` or `np.int64(5)` stands for its argument.
#[derive(Debug)]
pub enum Literal<'a> {
    Text(&'a str),
    Number(&'a str),
    Truth(bool),
    /// A list, a tuple or an array.
    List(Vec<Self>),
    /// A key that comes twice is kept twice.
    Dictionary(Vec<(Self, Self)>),
    /// `None`, or an object that cannot be counts.
    Other,
}

impl Literal<'_> {
    pub fn get(&self, name: &str) -> Option<&Self> {
        let Self::Dictionary(entries) = self else { return None };
        let found = entries.iter().find(|(key, _)| matches!(key, Self::Text(own) if *own == name));
        found.map(|(_, value)| value).filter(|value| !matches!(value, Self::Other))
    }

    /// Whether it is a dictionary with more than numbers in it, or a list of those.
    pub fn has_fields(&self) -> bool {
        match self {
            Self::Dictionary(entries) => entries
                .iter()
                .any(|(_, value)| matches!(value, Self::List(_) | Self::Dictionary(_))),
            Self::List(items) => items.first().is_some_and(Self::has_fields),
            _ => false,
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Text(text) => {
                serde_json::from_str(&format!("\"{text}\"")).unwrap_or((*text).into())
            }
            Self::Number(text) => serde_json::from_str(text).unwrap_or_default(),
            Self::Truth(truth) => (*truth).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Dictionary(entries) => {
                let field = |(key, value): &(Self, Self)| match key {
                    Self::Text(name) | Self::Number(name) => {
                        Some((name.to_string(), value.to_json()))
                    }
                    _ => None,
                };
                Value::Object(entries.iter().filter_map(field).collect())
            }
            Self::Other => Value::Null,
        }
    }
}

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '.')
}

/// Where a value starts in a line, after any label such as `counts =` or `Out[3]:`.
fn start_in(line: &str) -> Option<usize> {
    if line.trim_start().starts_with('#') || line.trim_start().starts_with("//") {
        return None;
    }
    let opens_value = |&(place, bracket): &(usize, &str)| {
        let inside = line[place + 1..].trim_start();
        let after_digits = inside.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_call = inside.trim_start_matches(in_name).starts_with('(');
        let is_label = line[..place].ends_with(in_name) || after_digits.starts_with("]:");
        let is_item = inside.is_empty()
            || is_call
            || inside.starts_with(|c: char| c.is_ascii_digit() || "'\"{[(]#/".contains(c));
        bracket == "{" || is_item && !is_label
    };
    let (bracket, _) = line.match_indices(['{', '[']).find(opens_value)?;
    let call = line[..bracket].strip_suffix('(');
    Some(call.map_or(bracket, |before| before.trim_end_matches(in_name).len()))
}

/// The value in a text, if it has one. Several that follow one another are read as a list.
pub fn read(text: &str) -> Result<Option<Literal<'_>>> {
    let mut parser = Parser { text, offset: 0 };
    let mut values = Vec::new();
    while let Some(line) = parser.rest().split_inclusive('\n').next() {
        match start_in(line) {
            Some(start) => {
                parser.offset += start;
                values.push(parser.value(0)?);
                // On one long line of values, each is found without a search to its end.
                while parser
                    .skip(|c| c.is_whitespace() || "),;".contains(c))
                    .starts_with(['{', '['])
                {
                    values.push(parser.value(0)?);
                }
                let line_start = text[..parser.offset].rfind('\n').map_or(0, |end| end + 1);
                if !parser.rest().is_empty() && !text[line_start..parser.offset].trim().is_empty() {
                    return parser.fail("more follows the counts");
                }
            }
            None if !values.is_empty() && line.contains(['}', ']']) => {
                return parser.fail("more follows the counts");
            }
            None => parser.offset += line.len(),
        }
    }
    Ok(if values.len() > 1 { Some(Literal::List(values)) } else { values.pop() })
}

struct Parser<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn fail<T>(&self, cause: &str) -> Result<T> {
        let next = self.rest().chars().next().map_or(0, char::len_utf8);
        check_encoding(self.text, self.offset..self.offset + next).map_err(Error::Refused)?;
        let cause = if next == 0 {
            "the counts end too early, so they are cut off or half-written"
        } else {
            cause
        };
        refuse(Place::of(self.text, self.offset).point(cause))
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !test(c)).unwrap_or(rest.len());
        self.offset += length;
        &rest[..length]
    }

    /// Passes over comments and such characters, and gives what is left.
    fn skip(&mut self, is_blank: impl Fn(char) -> bool) -> &'a str {
        loop {
            self.take_while(&is_blank);
            let rest = self.rest();
            if rest.starts_with('#') || rest.starts_with("//") {
                self.take_while(|c| c != '\n');
            } else if let Some(comment) = rest.strip_prefix("/*") {
                self.offset += comment.find("*/").map_or(rest.len(), |end| end + 4);
            } else {
                return rest;
            }
        }
    }

    fn accept(&mut self, sign: char) -> bool {
        let is_next = self.skip(char::is_whitespace).starts_with(sign);
        self.offset += usize::from(is_next);
        is_next
    }

    fn value(&mut self, depth: usize) -> Result<Literal<'a>> {
        if depth > MOST_LEVELS {
            return self.fail(&format!("nested deeper than the limit of {MOST_LEVELS} levels"));
        }
        let rest = self.skip(char::is_whitespace);
        match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => self.quoted(quote),
            _ if self.accept('{') => self.dictionary(depth),
            _ if self.accept('[') => self.items(']', depth).map(Literal::List),
            _ if self.accept('(') => self.items(')', depth).map(Literal::List),
            Some('<') => {
                self.take_while(|c| c != '>');
                if self.accept('>') { Ok(Literal::Other) } else { self.fail("") }
            }
            _ if rest.starts_with("...") => self.fail(
                "`...` stands for shots that were not printed; print them all, as with `.tolist()`",
            ),
            Some('0'..='9' | '-' | '+' | '.') => {
                Ok(Literal::Number(self.take_while(|c| in_name(c) || "+-".contains(c))))
            }
            Some(first) if in_name(first) => self.named(depth),
            Some('“' | '”' | '‘' | '’') => {
                self.fail("a curly quotation mark; counts need straight ones")
            }
            _ => self.fail(r#"expected counts such as {"01": 512}"#),
        }
    }

    fn quoted(&mut self, quote: char) -> Result<Literal<'a>> {
        let start = self.offset + 1;
        let mut is_escaped = false;
        let end = self.text[start..].find(|c| {
            let closes = c == quote && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            closes
        });
        let Some(length) = end else {
            self.offset = self.text.len();
            return self.fail("");
        };
        self.offset = start + length + 1;
        Ok(Literal::Text(&self.text[start..start + length]))
    }

    /// A word, a keyword argument or a call.
    fn named(&mut self, depth: usize) -> Result<Literal<'a>> {
        let name = self.take_while(in_name);
        if self.rest().starts_with('(') && self.accept('(') {
            let arguments = self.items(')', depth)?;
            let first = arguments.into_iter().find(|own| !matches!(own, Literal::Other));
            return Ok(first.unwrap_or(Literal::Other));
        }
        if self.accept('=') {
            return self.value(depth + 1).map(|_| Literal::Other);
        }
        Ok(match name {
            "true" | "True" | "np.True_" => Literal::Truth(true),
            "false" | "False" | "np.False_" => Literal::Truth(false),
            _ => Literal::Other,
        })
    }

    /// NumPy prints no commas.
    fn items(&mut self, close: char, depth: usize) -> Result<Vec<Literal<'a>>> {
        let mut items = Vec::new();
        while !self.accept(close) {
            items.push(self.value(depth + 1)?);
            self.accept(',');
        }
        Ok(items)
    }

    fn dictionary(&mut self, depth: usize) -> Result<Literal<'a>> {
        let mut entries = Vec::new();
        while !self.accept('}') {
            let key = self.value(depth + 1)?;
            if !self.accept(':') {
                return self.fail("expected `:`");
            }
            entries.push((key, self.value(depth + 1)?));
            if !self.accept(',') && !self.rest().starts_with('}') {
                return self.fail("expected `,` or `}`");
            }
        }
        Ok(Literal::Dictionary(entries))
    }
}
