//! BB84 key distribution, a round to each shot of one circuit.
//!
//! The three random choices are qubits in |+⟩ that only ever act as controls, so reading them at
//! the end is the same as tossing coins at the start. No device has to measure mid-circuit.

use ketboard_backends::counts::Counts;
use ketboard_circuits::{Applied, Bits, Circuit, Kind, Op};
use ketboard_support::format::percent;

use super::{
    controls::{Control, Settings},
    protocol::Protocol,
    report::{Analysis, Figure, ResultTable},
};
use crate::report::statistics::share_interval;

const WIRES: [&str; 5] = ["alice_bit", "alice_basis", "bob_basis", "signal", "eve"];
const BIT: usize = 0;
const ALICE_BASIS: usize = 1;
const BOB_BASIS: usize = 2;
const SIGNAL: usize = 3;
const EVE: usize = 4;

/// Shor and Preskill's key rate, 1 − 2h(Q), reaches zero at this error rate Q.
const SAFE_LIMIT: f64 = 0.11;

pub struct Bb84;

impl Protocol for Bb84 {
    fn controls(&self) -> &'static [Control] {
        &[Control::Eavesdropper, Control::Shots]
    }

    fn findings(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("key", "an error rate that is clearly below 11%"),
            ("alarm", "an error rate that is clearly above 11%"),
        ]
    }

    fn circuits(&self, settings: Settings) -> Vec<Circuit> {
        let mut circuit = Circuit::new("BB84: one round");
        let wires = &WIRES[..EVE + usize::from(settings.eavesdropper)];
        let all: Vec<usize> = wires.iter().map(|&wire| circuit.add_qubit(wire)).collect();
        let turn_if = |basis| Applied::new(Kind::H, &[SIGNAL]).when(basis, true);
        circuit.begin_step(1, "Alice sends a random bit in a random basis");
        circuit.push(Applied::new(Kind::H, &[BIT]));
        circuit.push(Applied::new(Kind::H, &[ALICE_BASIS]));
        circuit.push(Applied::cx(BIT, SIGNAL));
        circuit.push(turn_if(ALICE_BASIS));
        // The fences stop a compiler from joining one party's gates to another's.
        circuit.push(Op::Fence(all.clone()));
        if settings.eavesdropper {
            circuit.begin_step(2, "Eve copies the Z value");
            circuit.push(Applied::cx(SIGNAL, EVE));
            circuit.push(Op::Fence(all));
        }
        circuit.begin_step(circuit.steps.len() + 1, "Bob reads in a random basis");
        circuit.push(Applied::new(Kind::H, &[BOB_BASIS]));
        circuit.push(turn_if(BOB_BASIS));
        circuit.measure_all();
        vec![circuit]
    }

    fn analyse(&self, settings: Settings, counts: &[Counts]) -> Analysis {
        let rounds = |test: &dyn Fn(&Bits) -> bool| -> usize {
            counts[0].iter().filter(|(bits, _)| test(bits)).map(|(_, count)| count).sum()
        };
        let is_kept = |bits: &Bits| bits.get(ALICE_BASIS) == bits.get(BOB_BASIS);
        let differs = |bits: &Bits, wire| bits.get(wire) != bits.get(BIT);
        let kept = rounds(&is_kept);
        let errors = rounds(&|bits| is_kept(bits) && differs(bits, SIGNAL));

        let mut figures =
            vec![Figure::share("Error rate", errors, kept, (SAFE_LIMIT, "safe limit"))];
        if settings.eavesdropper {
            let known = rounds(&|bits| is_kept(bits) && !differs(bits, EVE));
            figures.push(Figure::share("Bits that Eve has right", known, kept, (0.5, "guessing")));
        }

        let row = |[alice, bob]: [usize; 2]| {
            let has_bases = |bits: &Bits| bits.gather(&[ALICE_BASIS, BOB_BASIS]) == alice + 2 * bob;
            let wrong = rounds(&|bits| has_bases(bits) && differs(bits, SIGNAL)).to_string();
            let all = rounds(&has_bases).to_string();
            let fate = if alice == bob { "kept" } else { "dropped" };
            [["Z", "X"][alice], ["Z", "X"][bob], &all, &wrong, fate].map(String::from).to_vec()
        };
        let table = ResultTable {
            columns: &["Alice's basis", "Bob's basis", "Rounds", "Bits that differ", "Sifting"],
            rows: [[0, 0], [1, 1], [0, 1], [1, 0]].map(row).to_vec(),
        };

        let [low, high] = if kept == 0 { [0.0, 1.0] } else { share_interval(errors, kept) };
        let (finding, meaning) = match (high < SAFE_LIMIT, low > SAFE_LIMIT) {
            (true, _) => ("key", "That is below 11%, so a secret key can be distilled."),
            (_, true) => ("alarm", "That is above 11%: Eve or noise has spoiled the key."),
            _ => ("undecided", "That may be on either side of 11%; more rounds would tell."),
        };
        let conclusion = format!(
            "{errors} of {kept} kept bits differ, so the error rate is {} to {} with 95% confidence. {meaning}",
            percent(low),
            percent(high)
        );
        Analysis { figures, table, conclusion, finding }
    }
}
