//! Circuits that many measurements share, for when a bank lacks a measurement's own.
//!
//! Both are cuts at the present: they run no move, and give exactly the same odds.

use std::cmp::Reverse;

use ketboard_circuits::{Applied, Bits, Circuit, Kind, compile::Mode};
use ketboard_games::Readout;

use super::{Compiler, bias::forecast};
use crate::error::{Result, refuse};

const COINS: usize = 8;
const WAYS: usize = 1 << COINS;
/// An odd step scatters each outcome's bitstrings, so that no one qubit's bias favours it.
const STEP: usize = 157;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Substitute {
    /// Prepares the odds with the likeliest outcome first, so it is the same whatever the history.
    SortedOdds,
    /// Tosses eight fair coins, and gives each outcome its share of the bitstrings. Splits only halve
    /// chances, so this serves most of the rare odds.
    Coins,
}

impl Substitute {
    /// What to try if a bank lacks this, or with `None` the measurement's own circuit.
    pub fn after(missed: Option<Self>) -> Option<Self> {
        match missed {
            None => Some(Self::SortedOdds),
            Some(Self::SortedOdds) => Some(Self::Coins),
            Some(Self::Coins) => None,
        }
    }

    /// Whether it can give a measurement its odds.
    pub fn suits(self, source: &Readout) -> bool {
        let mut shares = source.outcomes.iter().map(|outcome| outcome.chance * WAYS as f64);
        self == Self::SortedOdds || shares.all(|ways| (ways - ways.round()).abs() < 1e-9)
    }

    pub fn compile(self, source: &Readout, compiler: &Compiler) -> Result<Readout> {
        match self {
            Self::SortedOdds => sorted_odds(source, compiler),
            Self::Coins if self.suits(source) => coins(source, compiler),
            Self::Coins => refuse("fair coins cannot give these odds"),
        }
    }
}

fn sorted_odds(source: &Readout, compiler: &Compiler) -> Result<Readout> {
    let mut order = Vec::from_iter(0..source.outcomes.len());
    order.sort_by_key(|&place| Reverse((source.outcomes[place].chance * 1e10).round() as u64));
    let mut readout = compiler.readout(source.direct_in_order(&order))?;
    for place in readout.valid.values_mut() {
        *place = order[*place];
    }
    readout.outcomes.clone_from(&source.outcomes);
    readout.expected_odds = None;
    Ok(readout)
}

fn coins(source: &Readout, compiler: &Compiler) -> Result<Readout> {
    let mut outcomes = Vec::new();
    for (place, outcome) in source.outcomes.iter().enumerate() {
        let ways = outcome.chance * WAYS as f64;
        outcomes.extend(std::iter::repeat_n(place, ways.round() as usize));
    }
    let mut circuit = Circuit::new(&source.circuit.title);
    for coin in 0..COINS {
        let qubit = circuit.add_qubit(format!("coin{coin}"));
        circuit.push(Applied::new(Kind::H, &[qubit]));
    }
    circuit.measure_all();
    let bitstrings = (0..WAYS).map(|way| Bits::from_number(COINS, (way * STEP % WAYS) as u64));
    let Readout { squares, outcomes: odds, .. } = source.clone();
    let tossed = Readout::new(circuit, Mode::Compact, squares, odds, bitstrings.zip(outcomes));
    let mut readout = compiler.readout(tossed)?;
    if let Some(device) = &compiler.device {
        forecast(&mut readout, device)?;
    }
    Ok(readout)
}
