//! Shots of a step's own circuit or position, beside the exact odds.

use std::collections::BTreeMap;

use ketboard_backends::{counts::Counts, sim};
use ketboard_circuits::{Bits, Circuit};
use ketboard_support::format::percent;

use super::{
    controls::{Control, Settings},
    protocol::Protocol,
    report::{Analysis, Figure, ResultTable},
};
use crate::{
    circuits::Compiler,
    error::{Result, refuse},
    lessons::position::StepPosition,
};

const MOST_BITS: usize = 10;
const MOST_ROWS: usize = 16;
const MOST_FIGURES: usize = 4;

pub struct Sample {
    circuit: Circuit,
    /// The name and exact chance of each bitstring that can come.
    valid: BTreeMap<Bits, (String, f64)>,
}

impl Sample {
    pub fn of_circuit(circuit: Circuit) -> Result<Self> {
        if !(1..=MOST_BITS).contains(&circuit.bits.len()) {
            return refuse(format!("an experiment's circuit must measure 1 to {MOST_BITS} bits"));
        }
        let possible = sim::odds(&circuit)?.into_iter().filter(|(_, chance)| *chance > 1e-12);
        let valid = possible.map(|(bits, chance)| (bits.clone(), (bits.to_string(), chance)));
        Ok(Self { valid: valid.collect(), circuit })
    }

    pub fn of_position(position: &StepPosition) -> Result<Self> {
        let [readout] = &Compiler::default().readouts(&*position.state)?[..] else {
            return refuse("an experiment's position must have just one circuit");
        };
        let mut sample = Self::of_circuit(readout.circuit().clone())?;
        for (bits, (name, _)) in &mut sample.valid {
            if let Some(outcome) = readout.decode(bits) {
                name.clone_from(&outcome.name);
            }
        }
        Ok(sample)
    }
}

impl Protocol for Sample {
    fn controls(&self) -> &'static [Control] {
        &[Control::Shots]
    }

    fn findings(&self) -> &'static [(&'static str, &'static str)] {
        &[("clean", "a run with no invalid shot"), ("noisy", "a run in which noise shows")]
    }

    fn circuits(&self, _: Settings) -> Vec<Circuit> {
        vec![self.circuit.clone()]
    }

    fn analyse(&self, _: Settings, counts: &[Counts]) -> Analysis {
        let counts = &counts[0];
        let shots: usize = counts.values().sum();
        let count = |bits: &Bits| counts.get(bits).copied().unwrap_or(0);
        let invalid = shots - self.valid.keys().map(count).sum::<usize>();

        let mut possible: Vec<_> = self.valid.iter().collect();
        possible.sort_by(|(_, (_, a)), (_, (_, b))| (*b as f32).total_cmp(&(*a as f32)));
        let figure = |&(bits, (name, chance)): &(&Bits, &(String, f64))| {
            Figure::share(&format!("Share of {name}"), count(bits), shots, (*chance, "exact"))
        };
        let mut figures: Vec<_> = possible.iter().take(MOST_FIGURES).map(figure).collect();
        figures.push(Figure::share("Share of invalid shots", invalid, shots, (0.0, "exact")));

        let mut seen: Vec<_> = counts.iter().collect();
        seen.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let row = |(bits, count): (&Bits, &usize)| {
            let (name, chance) = self.valid.get(bits).cloned().unwrap_or(("invalid".into(), 0.0));
            vec![bits.to_string(), name, percent(chance), count.to_string()]
        };
        let rows = seen.into_iter().take(MOST_ROWS).map(row).collect();

        let (finding, conclusion) = match invalid {
            0 => ("clean", format!("All {shots} shots gave an outcome that the circuit allows.")),
            _ => (
                "noisy",
                format!(
                    "{invalid} of {shots} shots ({}) gave a bitstring that only an error can cause.",
                    percent(invalid as f64 / shots as f64)
                ),
            ),
        };
        let table =
            ResultTable { columns: &["Bitstring", "Outcome", "Exact chance", "Shots"], rows };
        Analysis { figures, table, conclusion, finding }
    }
}
