//! Reads providers' replies, which may lack any field or change its type.
//!
//! One odd field must not cost a user the results of a paid job. So every field of a reply's
//! struct is [`Lenient`], and the code that cannot do without a field asks for it with
//! [`required`]. Replies that come in many shapes stay a [`Value`].

use std::ops::Deref;

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

use super::error::{ProviderError, ProviderResult};

/// A field that has its default value if it is missing, null or of another type.
#[derive(Clone, Debug, Default)]
pub struct Lenient<T>(pub T);

pub type Optional<T> = Lenient<Option<T>>;
pub type Text = Lenient<String>;
/// An odd item does not spoil the others, and keeps its place among them.
pub type List<T> = Lenient<Vec<Lenient<T>>>;
/// A [`List`] whose absence [`required_list`] reports.
pub type RequiredList<T> = Optional<Vec<Lenient<T>>>;

impl<'de, T: DeserializeOwned + Default> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // serde lets a field be missing only if it asks for an `Option`.
        let value = Option::<Value>::deserialize(deserializer)?.unwrap_or_default();
        Ok(Self(serde_json::from_value(value).unwrap_or_default()))
    }
}

impl<T> Deref for Lenient<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// A quantity of seconds or money.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Amount(Optional<f64>);

impl Amount {
    /// There is none if it is absurd.
    pub fn get(&self) -> Option<f64> {
        self.0.filter(is_sane_amount)
    }
}

/// The most of something that a provider takes.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Limit(Lenient<usize>);

impl Limit {
    /// One that is missing or 0 holds nothing back.
    pub fn get(&self) -> usize {
        if *self.0 == 0 { usize::MAX } else { *self.0 }
    }
}

pub fn is_sane_amount(amount: &f64) -> bool {
    (0.0..1e15).contains(amount)
}

/// The answer to a submit, at all but Braket.
#[derive(Default, Deserialize)]
struct Submitted {
    id: Text,
}

pub fn submitted_id(reply: Value) -> ProviderResult<String> {
    Ok(required(&read::<Submitted>(reply).id, "the job's id")?.to_owned())
}

/// A reply as a struct. Anything but an object has none of its fields.
pub fn read<T: DeserializeOwned + Default>(reply: Value) -> T {
    if reply.is_object() { serde_json::from_value(reply).unwrap_or_default() } else { T::default() }
}

pub fn missing(what: &str) -> ProviderError {
    ProviderError::malformed(format!("{what} is missing"))
}

/// Text that a reply must hold.
pub fn required<'a>(text: &'a str, what: &str) -> ProviderResult<&'a str> {
    if text.is_empty() { Err(missing(what)) } else { Ok(text) }
}

/// A list that a reply must hold.
pub fn required_list<T>(list: RequiredList<T>, what: &str) -> ProviderResult<Vec<T>> {
    let list = list.0.ok_or_else(|| missing(what))?;
    Ok(list.into_iter().map(|item| item.0).collect())
}

/// The items of a value that must be a list.
pub fn array<'a>(value: &'a Value, what: &str) -> ProviderResult<&'a [Value]> {
    value.as_array().map(Vec::as_slice).ok_or_else(|| missing(what))
}

/// Checks that a reply lists one of its `things` for each circuit.
pub fn one_each<T>(found: &[T], things: &str, circuits: usize) -> ProviderResult<()> {
    let count = found.len();
    if count == circuits {
        return Ok(());
    }
    Err(ProviderError::malformed(format!("it has {count} {things} for {circuits} circuits")))
}

impl List<String> {
    pub fn has(&self, name: &str) -> bool {
        self.iter().any(|own| own.0 == name)
    }

    pub fn has_in_any_case(&self, name: &str) -> bool {
        self.iter().any(|own| own.eq_ignore_ascii_case(name))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Default, Deserialize)]
    struct Job {
        id: Text,
        cost: Amount,
        shots: List<Option<u8>>,
    }

    #[test]
    fn an_odd_field_does_not_spoil_the_others() {
        for odd in [json!(null), json!("free"), json!(-1), json!([1]), json!({"USD": 1})] {
            let job: Job = read(json!({"id": "a", "cost": odd, "shots": [1, odd, 3], "new": odd}));
            assert_eq!(*job.id, "a");
            assert_eq!(job.cost.get(), None);
            let shots: Vec<_> = job.shots.iter().map(|shot| shot.0).collect();
            assert_eq!(shots, [Some(1), None, Some(3)]);
        }
    }

    #[test]
    fn any_field_may_be_left_out() {
        assert_eq!(*read::<Job>(json!({"id": "a"})).id, "a");
        assert_eq!(read::<Job>(json!({"cost": 2})).cost.get(), Some(2.0));
    }

    #[test]
    fn a_needed_field_is_named_when_it_is_missing() {
        for reply in [json!(null), json!(["a"]), json!({}), json!({"id": ""}), json!({"id": 7})] {
            let message = submitted_id(reply).unwrap_err().message;
            assert!(message.ends_with("the job's id is missing"), "{message}");
        }
    }
}
