//! A mutator that keeps JSON well formed, since few changes of bytes get past the parser.

use libfuzzer_sys::{fuzz_mutator, fuzzer_mutate};
use serde_json::{Value, json};

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    match mutated(&data[..size], Dice(seed.into())).filter(|text| text.len() <= most) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => fuzzer_mutate(data, size, most),
    }
});

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % count.max(1)
    }
}

/// The input with one value changed, if a line chosen at random is JSON.
fn mutated(input: &[u8], mut dice: Dice) -> Option<String> {
    // The parser needs its share of broken text too.
    if dice.below(4) == 0 {
        return None;
    }
    let mut lines = Vec::from_iter(str::from_utf8(input).ok()?.lines().map(String::from));
    let line = dice.below(lines.len());
    let mut whole: Value = serde_json::from_str(lines.get(line)?).ok()?;
    let other = part(&mut whole, &mut dice).clone();
    let value = part(&mut whole, &mut dice);
    match (dice.below(8), &mut *value) {
        (0, _) => *value = other,
        (1, _) => *value = Value::Null,
        (_, Value::Bool(flag)) => *flag ^= true,
        (2..4, Value::Number(_)) => {
            *value = json!([0.0, 0.4, 1.0, 1e-320, 1e12, 1e308][dice.below(6)])
        }
        (4, Value::Number(_)) => *value = json!(u64::MAX >> dice.below(64)),
        (_, Value::Number(_)) => *value = json!(dice.below(8)),
        (_, Value::String(text)) => {
            let mut bytes = [text.as_bytes(), &[0; 16]].concat();
            let most = bytes.len();
            let size = fuzzer_mutate(&mut bytes, text.len(), most);
            *text = String::from_utf8_lossy(&bytes[..size]).into();
        }
        (2..4, Value::Array(items)) if !items.is_empty() => {
            drop(items.remove(dice.below(items.len())))
        }
        (_, Value::Array(items)) => items.push(items.get(dice.below(items.len()))?.clone()),
        (_, Value::Object(fields)) => {
            let name = fields.keys().nth(dice.below(fields.len()))?.clone();
            fields.remove(&name);
        }
        _ => return None,
    }
    lines[line] = whole.to_string();
    Some(lines.join("\n"))
}

/// A value at any depth.
fn part<'a>(value: &'a mut Value, dice: &mut Dice) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|fields| fields.len()));
    let Some(count) = count.filter(|&count| count > 0 && dice.below(6) > 0) else { return value };
    let inner = match value {
        Value::Object(fields) => fields.values_mut().nth(dice.below(count)).unwrap(),
        items => &mut items[dice.below(count)],
    };
    part(inner, dice)
}
