//! Cuts a program into tokens, one ahead of the reader.

use ketboard_support::text::{BAD_BYTE, NOT_UTF8, quote};

use super::{Parsed, fault};
use crate::{Duration, expr::Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Name,
    Number(Value),
    /// `0.5im`.
    Imaginary(f64),
    Duration(Duration),
    /// `$12`.
    Physical(usize),
    Quoted,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub offset: usize,
}

impl Token<'_> {
    /// The error for finding this token instead of another.
    pub fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        match self.class {
            Class::End => fault(
                self.offset,
                format!("expected {wanted}, but the program ends here; is it cut off?"),
            ),
            _ => fault(self.offset, format!("expected {wanted}, but found `{}`", quote(self.text))),
        }
    }
}

/// A position in a program. Loops copy it, to read their body again.
#[derive(Clone, Copy)]
pub struct Tokens<'a> {
    source: &'a str,
    pub next: Token<'a>,
    /// Where the last token that was taken ends.
    pub end: usize,
}

/// The longest come first.
const LONG_SYMBOLS: [&str; 22] = [
    "**=", "<<=", ">>=", "->", "==", "!=", "<=", ">=", "&&", "||", "**", "++", "<<", ">>", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=",
];
const SYMBOLS: &str = "{}+-*/^%=<>!~&|@:#";

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn length_while(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Parsed<Self> {
        Ok(Self { source, next: token_at(source, 0)?, end: 0 })
    }

    pub fn take(&mut self) -> Parsed<Token<'a>> {
        let token = self.next;
        self.end = token.offset + token.text.len();
        self.next = token_at(self.source, self.end)?;
        Ok(token)
    }

    /// Takes the next token if it is this word or symbol.
    pub fn accept(&mut self, text: &str) -> Parsed<bool> {
        let found = self.next.text == text;
        if found {
            self.take()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, text: &str) -> Parsed {
        if self.accept(text)? { Ok(()) } else { self.next.unexpected(&format!("`{text}`")) }
    }

    pub fn name(&mut self, wanted: &str) -> Parsed<Token<'a>> {
        if self.next.class == Class::Name { self.take() } else { self.next.unexpected(wanted) }
    }

    /// Takes everything from the next token to the end of its line.
    pub fn line(&mut self) -> Parsed<&'a str> {
        let rest = &self.source[self.next.offset..];
        let line = &rest[..length_while(rest, |c| !matches!(c, '\n' | '\r'))];
        self.end = self.next.offset + line.len();
        self.next = token_at(self.source, self.end)?;
        Ok(line)
    }

    /// Passes over a pair of brackets of any kind, with what is inside.
    pub fn skip_brackets(&mut self) -> Parsed {
        let mut open = 0;
        loop {
            let token = self.take()?;
            match token.text {
                "" => return token.unexpected("a closing bracket"),
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open -= 1,
                _ => {}
            }
            if open <= 0 {
                return Ok(());
            }
        }
    }
}

fn token_at(source: &str, mut offset: usize) -> Parsed<Token<'_>> {
    let rest = loop {
        let rest = source[offset..].trim_start();
        offset = source.len() - rest.len();
        if rest.starts_with("//") {
            offset += length_while(rest, |c| !matches!(c, '\n' | '\r'));
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let Some(end) = comment.find("*/") else {
                return fault(offset, "this comment is never closed");
            };
            offset += end + 4;
        } else {
            break rest;
        }
    };
    let Some(first) = rest.chars().next() else {
        return Ok(Token { class: Class::End, text: "", offset });
    };
    let after = &rest[first.len_utf8()..];
    let (class, length) = match first {
        '0'..='9' | '.' => number(rest, offset)?,
        '$' => {
            let digits = length_while(after, |c| c.is_ascii_digit());
            if digits == 0 {
                return fault(offset, "expected the number of a physical qubit after `$`");
            }
            (Class::Physical(after[..digits].parse().unwrap_or(usize::MAX)), 1 + digits)
        }
        '"' | '\'' => match after.find([first, '\n', '\r']) {
            Some(end) if after[end..].starts_with(first) => (Class::Quoted, end + 2),
            _ => return fault(offset, "this quotation is never closed"),
        },
        _ if in_name(first) => (Class::Name, length_while(rest, in_name)),
        ';' | ',' | '(' | ')' | '[' | ']' => (Class::Symbol, 1),
        _ if SYMBOLS.contains(first) => {
            let long = LONG_SYMBOLS.iter().find(|symbol| rest.starts_with(**symbol));
            (Class::Symbol, long.map_or(1, |symbol| symbol.len()))
        }
        BAD_BYTE => return fault(offset, NOT_UTF8),
        '“' | '”' | '‘' | '’' => {
            return fault(offset, "a curly quotation mark; OpenQASM needs a straight one");
        }
        _ => {
            return fault(offset, format!("`{}` has no meaning in OpenQASM", first.escape_debug()));
        }
    };
    Ok(Token { class, text: &rest[..length], offset })
}

fn number(text: &str, offset: usize) -> Parsed<(Class, usize)> {
    let malformed =
        |length: usize| fault(offset, format!("`{}` is not a number", quote(&text[..length])));
    if let Some((_, radix)) =
        [("0x", 16), ("0b", 2), ("0o", 8)].iter().find(|(prefix, _)| text.starts_with(prefix))
    {
        let length = length_while(text, in_name);
        let number = i128::from_str_radix(&text[2..length].replace('_', ""), *radix);
        return number.map_or_else(
            |_| malformed(length),
            |number| Ok((Class::Number(Value::Whole(number)), length)),
        );
    }
    let mut end = length_while(text, |c| c.is_ascii_digit() || matches!(c, '.' | '_'));
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
        let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        end = text.len() - digits.len() + length_while(digits, |c| c.is_ascii_digit());
    }
    let length = end + length_while(&text[end..], in_name);
    let digits = text[..end].replace('_', "");
    let Ok(value) = digits.parse().map(Value::Whole).or_else(|_| digits.parse().map(Value::Real))
    else {
        return malformed(length);
    };
    let seconds = |unit: f64| Class::Duration(Duration::Seconds(value.real() * unit));
    let class = match &text[end..length] {
        "" => Class::Number(value),
        "dt" => Class::Duration(Duration::Ticks(value.real())),
        "ns" => seconds(1e-9),
        "us" | "µs" | "μs" => seconds(1e-6),
        "ms" => seconds(1e-3),
        "s" => seconds(1.0),
        "j" | "im" => Class::Imaginary(value.real()),
        _ => return malformed(length),
    };
    Ok((class, length))
}
