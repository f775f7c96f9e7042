//! Numbers as students type them: `0.5`, `1/√2`, `sqrt(3)/2`, `50%`, `2,500` or `1 bit`.

use std::f64::consts::PI;

/// This also keeps brackets from nesting deep enough to overflow the stack.
const MOST_BYTES: usize = 200;
/// They say what the number counts, and do not change it.
const UNITS: [&str; 9] = ["qubit", "bit", "shot", "gate", "cnot", "move", "degree", "deg", "°"];

/// What a text may mean. A comma is first read as a decimal one. So `2,500` has two readings, 2.5
/// and 2500, and the question decides between them.
pub fn readings(text: &str) -> Vec<f64> {
    if text.len() > MOST_BYTES {
        return Vec::new();
    }
    let text = text
        .trim()
        .to_lowercase()
        .replace(['−', '–'], "-")
        .replace(['×', '·'], "*")
        .replace("**", "^");
    let singular = text.strip_suffix('s').unwrap_or(&text);
    let text = UNITS.iter().find_map(|unit| singular.strip_suffix(unit)).unwrap_or(&text);
    let groups = Vec::from_iter(text.split(','));
    let digits =
        |text: &str| text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let has_thousands = groups.len() > 1
        && groups[1..].iter().all(|own| digits(own) == 3)
        && !groups[0].trim_start_matches('-').starts_with('0');
    let spellings = [Some(text.replace(',', ".")), has_thousands.then(|| groups.concat())];
    spellings.into_iter().flatten().filter_map(|own| value(&own)).collect()
}

fn value(text: &str) -> Option<f64> {
    let mut parser = Parser(text);
    let number = parser.sum()?;
    (parser.0.trim().is_empty() && number.is_finite()).then_some(number)
}

/// The text that is left.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn accept(&mut self, sign: &str) -> bool {
        self.0.trim_start().strip_prefix(sign).map(|rest| self.0 = rest).is_some()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut sum = self.product()?;
        loop {
            if self.accept("+") {
                sum += self.product()?;
            } else if self.accept("-") {
                sum -= self.product()?;
            } else {
                return Some(sum);
            }
        }
    }

    /// `1/2/3` is no number, since it could mean two.
    fn product(&mut self) -> Option<f64> {
        let mut product = self.term()?;
        let mut is_divided = false;
        loop {
            if self.accept("*") {
                product *= self.term()?;
            } else if !is_divided && self.accept("/") {
                product /= self.term()?;
                is_divided = true;
            } else {
                return Some(product);
            }
        }
    }

    /// Factors side by side stay together, so `1/2√2` is 1/(2√2).
    fn term(&mut self) -> Option<f64> {
        if self.accept("-") {
            return Some(-self.term()?);
        }
        self.accept("+");
        let mut term = self.power()?;
        while self.0.trim_start().starts_with(['√', 's', 'p', 'π', '(']) {
            term *= self.power()?;
        }
        Some(if self.accept("%") { term / 100.0 } else { term })
    }

    fn power(&mut self) -> Option<f64> {
        let base = self.atom()?;
        if self.accept("²") {
            return Some(base * base);
        }
        if !self.accept("^") {
            return Some(base);
        }
        let sign = if self.accept("-") { -1.0 } else { 1.0 };
        Some(base.powf(sign * self.power()?))
    }

    fn atom(&mut self) -> Option<f64> {
        if self.accept("√") || self.accept("sqrt") {
            return Some(self.atom()?.sqrt());
        }
        if self.accept("π") || self.accept("pi") {
            return Some(PI);
        }
        if self.accept("(") {
            return self.sum().filter(|_| self.accept(")"));
        }
        let text = self.0.trim_start();
        let most =
            text.find(|c: char| !c.is_ascii_digit() && !".e+-".contains(c)).unwrap_or(text.len());
        let (length, number) =
            (1..=most).rev().find_map(|length| Some((length, text[..length].parse().ok()?)))?;
        self.0 = &text[length..];
        Some(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_people_type_them() {
        for text in [
            "0.5", " .5 ", "0,5", "0,500", "1/2", "1 / 2", "50%", "50 %", "5e-1", "−1/-2", "2^-1",
            "0.5 bits",
        ] {
            assert_eq!(readings(text), [0.5], "{text}");
        }
        for text in [
            "1/sqrt(2)",
            "1/√2",
            "√2/2",
            "sqrt(1/2)",
            "2/2√2",
            "SQRT 0.5",
            "(1+1)^-0.5",
            "π/(pi√2)",
        ] {
            assert!((readings(text)[0] - 0.5_f64.sqrt()).abs() < 1e-12, "{text}");
        }
        assert_eq!(readings("2,500 shots"), [2.5, 2500.0]);
        assert_eq!(readings("1,000,000"), [1e6]);
        assert_eq!(readings("1 bit"), [1.0]);
        assert_eq!(readings("22.5°"), [22.5]);
        for text in
            ["", "half", "1/0", "NaN", "inf", "1/2/3", "%", "1 2", "√-1", "(1", "bits", "1.2.3"]
        {
            assert_eq!(readings(text), [0.0; 0], "{text}");
        }
    }
}
