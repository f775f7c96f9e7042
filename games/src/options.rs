//! A game's options: text by name, checked against the game's own list.

use std::{collections::BTreeMap, fmt::Display, ops::RangeInclusive, str::FromStr};

use ketboard_support::text::{quote, suggestion};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};
use serde_json::Value;

/// One option that a game offers.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct OptionSpec {
    /// Its name, in lower case.
    pub name: &'static str,
    /// Its value if it is not set.
    pub default: &'static str,
    /// What it does, in a sentence.
    pub meaning: &'static str,
    /// All its values, if they are few.
    pub choices: &'static [&'static str],
}

/// The values of some options, as text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "_typescript", derive(ts_rs::TS))]
pub struct Options(BTreeMap<String, String>);

impl Options {
    /// Sets an option. Case in the name, and spaces around the name or value, are ignored.
    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.0.insert(name.trim().to_lowercase(), value.to_string().trim().to_owned());
    }

    /// These options and one more, if it has a value.
    pub fn and(mut self, name: &str, value: Option<impl ToString>) -> Self {
        if let Some(value) = value {
            self.set(name, value);
        }
        self
    }

    /// An option's value, if it is set.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// Each name and value, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Refuses an option that is not among the `known` ones.
    pub fn check_names(&self, game: &str, known: &[OptionSpec]) -> Result<(), String> {
        let names: Vec<&str> = known.iter().map(|spec| spec.name).collect();
        match self.0.keys().find(|name| !names.contains(&name.as_str())) {
            Some(name) => Err(format!(
                "{game} has no option `{}` (it has {}){}",
                quote(name),
                if names.is_empty() { "none".to_owned() } else { names.join(", ") },
                suggestion(name, names.iter().copied())
            )),
            None => Ok(()),
        }
    }

    /// A whole number within a range.
    pub fn number<N: FromStr + PartialOrd + Display>(
        &self,
        name: &str,
        default: N,
        range: RangeInclusive<N>,
    ) -> Result<N, String> {
        let Some(text) = self.get(name) else { return Ok(default) };
        let number = text
            .strip_suffix(".0")
            .unwrap_or(text)
            .parse()
            .ok()
            .filter(|number| range.contains(number));
        number.ok_or_else(|| {
            format!(
                "the option `{name}` must be a whole number from {} to {}, not `{}`",
                range.start(),
                range.end(),
                quote(text)
            )
        })
    }

    /// A number from 0 to `most`.
    pub fn real(&self, name: &str, default: f64, most: f64) -> Result<f64, String> {
        let Some(text) = self.get(name) else { return Ok(default) };
        let number = text.parse().ok().filter(|number| (0.0..=most).contains(number)).map(f64::abs);
        number.ok_or_else(|| {
            format!("the option `{name}` must be a number from 0 to {most}, not `{}`", quote(text))
        })
    }

    /// An option that is false unless it is set.
    pub fn flag(&self, name: &str) -> Result<bool, String> {
        let says = |words: [&str; 3]| {
            self.get(name)
                .is_some_and(|text| words.iter().any(|word| word.eq_ignore_ascii_case(text)))
        };
        if says(["1", "yes", "on"]) {
            Ok(true)
        } else if says(["0", "no", "off"]) {
            Ok(false)
        } else {
            Ok(self.choice(name, &["false", "true"])? == 1)
        }
    }

    /// The place of the option's value among `choices`. The first is the default.
    pub fn choice(&self, name: &str, choices: &[&str]) -> Result<usize, String> {
        let Some(text) = self.get(name) else { return Ok(0) };
        choices.iter().position(|choice| choice.eq_ignore_ascii_case(text)).ok_or_else(|| {
            format!(
                "the option `{name}` must be one of {}, not `{}`{}",
                choices.join(", "),
                quote(text),
                suggestion(text, choices.iter().copied())
            )
        })
    }
}

impl<N: AsRef<str>, V: ToString> FromIterator<(N, V)> for Options {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let mut options = Self::default();
        for (name, value) in pairs {
            options.set(name.as_ref(), value);
        }
        options
    }
}

/// Values are read as text, so `3` and `"3"` are the same.
impl<'de> Deserialize<'de> for Options {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let as_text = |(name, value): (String, Value)| match value {
            Value::String(text) => Ok((name, text)),
            Value::Number(_) | Value::Bool(_) => Ok((name, value.to_string())),
            _ => Err(D::Error::custom(format!(
                "the option `{}` must be text or a number",
                quote(&name)
            ))),
        };
        BTreeMap::deserialize(deserializer)?.into_iter().map(as_text).collect()
    }
}
