//! A world as the list of what was done to it. That is how it is saved, and how it undoes.

use ketboard_support::{json, text::quote};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Asking, Found, World,
    error::{Result, refuse},
    operation::{Action, Operation},
};
use crate::Measurable as _;

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct SavedWorld {
    format: u64,
    cells: Vec<Vec<String>>,
    kinds: Vec<String>,
    operations: Vec<Operation>,
}

/// Rounds every number, since the last digits of a computed angle differ from machine to machine.
fn round(value: &mut Value) {
    match value {
        Value::Number(number) => {
            *value = ((number.as_f64().unwrap_or(0.0) * 1e6).round() as i64).into()
        }
        Value::Array(items) => items.iter_mut().for_each(round),
        Value::Object(fields) => fields.values_mut().for_each(round),
        _ => {}
    }
}

impl SavedWorld {
    fn replay(self) -> Result<World> {
        let mut world = World::grid(self.cells, self.kinds)?;
        for (number, operation) in (1..).zip(self.operations) {
            let done = match operation.action {
                Action::Measure { outcomes, measurements } => {
                    world.observe_again(&operation.cells, outcomes, measurements)
                }
                _ => world.perform(operation),
            };
            done.map_err(|error| format!("operation {number}: {error}"))?;
        }
        Ok(world)
    }
}

impl World {
    fn saved(&self) -> Result<SavedWorld> {
        if self.played.is_some() {
            return refuse("this world is a game's, so save or undo the game instead");
        }
        let cells = self.contents.names.rows.clone();
        Ok(SavedWorld {
            format: FORMAT,
            cells,
            kinds: self.kinds().to_vec(),
            operations: self.log.clone(),
        })
    }

    /// The text of a saved world: its operations, and the outcomes of its measurements.
    pub fn record(&self) -> Result<String> {
        let text = serde_json::to_string_pretty(&self.saved()?);
        Ok(text.map_err(|error| error.to_string())? + "\n")
    }

    /// The world that such a text holds. Nothing is measured again.
    pub fn read(record: &str) -> Result<Self> {
        json::read_format::<SavedWorld>(record, "saved world", FORMAT)?.replay()
    }

    /// Takes back the last operation or measurement.
    pub fn undo(&mut self) -> Result {
        let mut saved = self.saved()?;
        if saved.operations.pop().is_none() {
            return refuse("there is nothing to take back");
        }
        *self = saved.replay()?;
        Ok(())
    }

    /// How each of its outcomes was decided, with the fields that a saved game has for that.
    pub fn measurements(&self) -> Vec<&Value> {
        let mut all = Vec::new();
        for operation in &self.log {
            if let Action::Measure { measurements, .. } = &operation.action {
                all.extend(measurements);
            }
        }
        all
    }

    /// Takes in the outcomes of a measurement of this world, each by its place and its name.
    #[doc(hidden)]
    pub fn observe(
        &mut self,
        mut asking: Asking,
        outcomes: Vec<(usize, String)>,
        measurements: Vec<Value>,
    ) -> Result<Found> {
        for &(place, _) in &outcomes {
            asking.resolve(place);
        }
        if !asking.is_answered() {
            return refuse("the measurement lacks an outcome");
        }
        let outcomes = outcomes.into_iter().map(|(_, name)| name).collect();
        let cells = asking.cells.iter().map(|&cell| self.cells()[cell].clone()).collect();
        self.log.push(Operation {
            action: Action::Measure { outcomes, measurements },
            cells,
            when: Vec::new(),
        });
        Ok(self.adopt(asking))
    }

    fn observe_again(
        &mut self,
        cells: &[String],
        names: Vec<String>,
        measurements: Vec<Value>,
    ) -> Result {
        let asking = self.asking(cells)?;
        let mut questions = asking.measurements().into_iter();
        let mut outcomes = Vec::new();
        for name in names {
            let place = questions
                .next()
                .and_then(|own| own.outcomes.iter().position(|own| own.name == name));
            match place {
                Some(place) => outcomes.push((place, name)),
                None => return refuse(format!("the outcome `{}` is impossible", quote(&name))),
            }
        }
        self.observe(asking, outcomes, measurements).map(drop)
    }
}

/// Some operations as text that is the same on any machine.
pub fn account(operations: &[Operation]) -> String {
    let mut operations = serde_json::json!(operations);
    round(&mut operations);
    operations.to_string()
}
