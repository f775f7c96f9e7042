//! The CHSH test of Ekert's protocol: a circuit for each of the four pairs of settings.
//!
//! Angles are on the Bloch sphere, from Z towards X, where |00⟩ + |11⟩ has E(a, b) = cos(a − b).

use ketboard_backends::counts::Counts;
use ketboard_circuits::{Applied, Circuit, Kind, Op};

use super::{
    controls::{Control, Settings},
    protocol::Protocol,
    report::{Analysis, Figure, ResultTable},
};

const CLASSICAL_LIMIT: f64 = 2.0;
/// The standard errors by which S must pass the limit.
const SIGNIFICANCE: f64 = 3.0;
const ALICE: usize = 0;
const BOB: usize = 1;

/// Alice's and Bob's angles in degrees, and the sign of their correlation in S.
fn angle_pairs(settings: Settings) -> [(f64, f64, f64); 4] {
    let theta = settings.angle;
    // Unlike -theta, this is never written as -0.
    let opposite = 0.0 - theta;
    [(0.0, theta, 1.0), (0.0, opposite, 1.0), (90.0, theta, 1.0), (90.0, opposite, -1.0)]
}

pub struct Chsh;

impl Protocol for Chsh {
    fn controls(&self) -> &'static [Control] {
        &[Control::Angle, Control::Eavesdropper, Control::Shots]
    }

    fn findings(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("violation", "an S at least three standard errors above 2"),
            ("classical", "an S that does not clearly pass 2"),
        ]
    }

    fn circuits(&self, settings: Settings) -> Vec<Circuit> {
        let circuit = |(a, b, _): (f64, f64, f64)| {
            let mut circuit = Circuit::new(format!("CHSH: Alice at {a} degrees, Bob at {b}"));
            let pair = ["alice", "bob"].map(|wire| circuit.add_qubit(wire));
            circuit.begin_step(1, "share a Bell pair");
            circuit.push(Applied::new(Kind::H, &[ALICE]));
            circuit.push(Applied::cx(ALICE, BOB));
            if settings.eavesdropper {
                let eve = circuit.add_qubit("eve");
                circuit.begin_step(2, "Eve copies the Z value");
                circuit.push(Applied::cx(BOB, eve));
            }
            // The same state must be made whatever the settings, so none is compiled into it.
            circuit.push(Op::Fence((0..circuit.qubits.len()).collect()));
            circuit.begin_step(circuit.steps.len() + 1, "turn each axis onto Z");
            for (qubit, degrees) in pair.into_iter().zip([a, b]).filter(|(_, angle)| *angle != 0.0)
            {
                circuit.push(Applied::new(Kind::Ry.with(&[-degrees.to_radians()]), &[qubit]));
            }
            circuit.measure_all();
            circuit
        };
        angle_pairs(settings).map(circuit).to_vec()
    }

    fn analyse(&self, settings: Settings, counts: &[Counts]) -> Analysis {
        let mut s = 0.0;
        let mut variance = 0.0;
        let mut rows = Vec::new();
        for ((a, b, sign), counts) in angle_pairs(settings).into_iter().zip(counts) {
            let shots: usize = counts.values().sum();
            let alike = counts.iter().filter(|(bits, _)| bits.get(ALICE) == bits.get(BOB));
            let same: usize = alike.map(|(_, count)| count).sum();
            let n = shots as f64;
            let correlation = 2.0 * same as f64 / n - 1.0;
            s += sign * correlation;
            // Shots that all agree have no spread, but do not make the mean certain.
            variance += (1.0 - correlation * correlation).max(1.0 / n) / n;
            rows.push(vec![
                format!("{a}°"),
                format!("{b}°"),
                same.to_string(),
                (shots - same).to_string(),
                format!("{correlation:+.3}"),
            ]);
        }
        let error = variance.sqrt();
        let excess = (s - CLASSICAL_LIMIT) / error;
        let (finding, meaning) = if excess >= SIGNIFICANCE {
            ("violation", format!("{excess:.1} standard errors above the classical limit of 2"))
        } else if excess > 0.0 {
            ("classical", "too close to the classical limit of 2 to show a violation".into())
        } else {
            ("classical", "within the classical limit of 2".into())
        };
        let figure = Figure {
            label: "S".into(),
            value: s,
            error,
            reference: CLASSICAL_LIMIT,
            reference_label: "classical limit",
        };
        Analysis {
            figures: vec![figure],
            table: ResultTable { columns: &["Alice", "Bob", "Same", "Different", "E"], rows },
            conclusion: format!("S = {s:.3} ± {error:.3}, which is {meaning}."),
            finding,
        }
    }
}
