//! Chooses a deciding circuit for a device: the earliest cut that meets the tolerance, or else the
//! least biased one.

use ketboard_circuits::{
    Device,
    compile::Mode,
    history::{Encoding, Size},
};
use ketboard_games::Readout;

use super::bias::forecast;
use crate::{error::Result, tolerance::Tolerance};

/// Pure noise can have the right odds by luck. With fewer valid shots than this, it mostly decides.
const LEAST_VALID_SHARE: f64 = 0.2;
/// On average, about one error in this many changes the outcome unseen. No longer cut is tried.
const ERRORS_FOR_A_BIAS: f64 = 25.0;
/// The size of a `literal` circuit past which a game would stall, or never get a valid shot.
const LITERAL_CNOTS: usize = 400;
/// A one-hot circuit gets no more qubits than this, or too few of its shots would be valid.
const MOST_HOT: usize = 12;

pub struct Choice<'a> {
    pub device: &'a Device,
    pub tolerance: Tolerance,
    /// Compiles one candidate for that device.
    pub compile: &'a dyn Fn(Readout) -> Result<Readout>,
}

/// The candidates that have been tried, and have not ended the search.
#[derive(Default)]
struct Tried {
    /// With whether too few of its shots are valid, which counts for more than any bias.
    best: Option<(bool, Readout)>,
}

enum Verdict {
    Chosen(Box<Readout>),
    /// It has this much bias, or does not fit at all.
    Rejected(Option<f64>),
}

fn bias_of(readout: &Readout) -> f64 {
    readout.expected_bias.unwrap_or_default()
}

impl Choice<'_> {
    /// The largest cut that is worth compiling.
    fn size(&self, mode: Mode) -> Size {
        let wires = self.device.qubits.len();
        let mut errors = Vec::from_iter(self.device.couplings.iter().map(|own| own.error));
        errors.sort_by(f64::total_cmp);
        // The compiler uses the better couplings.
        let error = errors.get(errors.len() / 4).copied().unwrap_or_default();
        let affordable = (ERRORS_FOR_A_BIAS * self.tolerance.get() / error.max(1e-9)) as usize;
        let least = if mode == Mode::Literal { LITERAL_CNOTS } else { 12 };
        let cnots = if self.keeps_everything() { usize::MAX } else { affordable.max(least) };
        Size {
            wires,
            terms: cnots.clamp(16, Size::LARGEST.terms),
            cnots: cnots.min(Size::LARGEST.cnots),
        }
    }

    fn keeps_everything(&self) -> bool {
        self.tolerance.get() >= 1.0
    }

    fn weigh(&self, candidate: Readout, tried: &mut Tried) -> Result<Verdict> {
        let Ok(mut readout) = (self.compile)(candidate) else { return Ok(Verdict::Rejected(None)) };
        let is_starved = forecast(&mut readout, self.device)? < LEAST_VALID_SHARE;
        let bias = bias_of(&readout);
        let is_fair = bias <= self.tolerance.get() && !is_starved;
        if is_fair || self.keeps_everything() || readout.mode == Mode::Literal {
            return Ok(Verdict::Chosen(Box::new(readout)));
        }
        if tried
            .best
            .as_ref()
            .is_none_or(|(starved, best)| (is_starved, bias) < (*starved, bias_of(best)))
        {
            tried.best = Some((is_starved, readout));
        }
        Ok(Verdict::Rejected(Some(bias)))
    }

    /// The earliest circuit with history that will do, if there is one.
    fn with_history(&self, source: &Readout, tried: &mut Tried) -> Result<Option<Readout>> {
        if source.has_own_gates()
            && let Verdict::Chosen(readout) = self.weigh(source.clone(), tried)?
        {
            return Ok(Some(*readout));
        }
        let Some(cone) = source.cone() else { return Ok(None) };
        let mut size = self.size(source.mode);
        let mut cuts = cone.cuts();
        while let Some(cut) = cuts.next_within(size) {
            let cnots = cut.cnots();
            match self.weigh(source.with_cut(cut), tried)? {
                Verdict::Chosen(readout) => return Ok(Some(*readout)),
                // After a miss by far, only a much shorter circuit is worth compiling.
                Verdict::Rejected(Some(bias)) if bias > 2.0 * self.tolerance.get() => {
                    size.cnots = size.cnots.min((cnots * 3 / 4).max(12));
                }
                Verdict::Rejected(_) => {}
            }
        }
        Ok(None)
    }

    /// A merge must run, however biased its circuit is.
    fn shortest_merge(&self, source: &Readout, tried: Tried) -> Result<Readout> {
        if let Some((_, best)) = tried.best {
            return Ok(best);
        }
        let latest = source.cone().and_then(|cone| cone.latest(Size::LARGEST));
        (self.compile)(latest.map_or_else(|| source.clone(), |cut| source.with_cut(cut)))
    }

    /// The compiled circuit that is to decide the measurement of `source`.
    pub fn of(&self, source: &Readout) -> Result<Readout> {
        let mut tried = Tried::default();
        if let Some(readout) = self.with_history(source, &mut tried)? {
            return Ok(readout);
        }
        if source.tests_merge() {
            return self.shortest_merge(source, tried);
        }
        // These run no move, so there is nothing to gain from any but the least biased.
        let strict = Choice { tolerance: Tolerance::ZERO, ..*self };
        for encoding in encodings(source) {
            let candidate = source.with_cut(source.direct_cut(encoding));
            if let Verdict::Chosen(readout) = strict.weigh(candidate, &mut tried)? {
                return Ok(*readout);
            }
        }
        if let Some((_, best)) = tried.best {
            return Ok(best);
        }
        // There is no room even for a flag, or else the compiler says what is wrong.
        let Readout { mode, squares, outcomes, .. } = source.clone();
        let mut bare =
            (self.compile)(Readout::numbered(&source.circuit.title, mode, squares, outcomes))?;
        forecast(&mut bare, self.device)?;
        Ok(bare)
    }
}

/// The ways to prepare some odds directly that are worth trying.
fn encodings(source: &Readout) -> Vec<Encoding> {
    let outcomes = source.outcomes.len();
    if outcomes <= 2 || source.mode == Mode::Literal {
        return vec![Encoding::Binary];
    }
    if outcomes <= MOST_HOT + 2 {
        return vec![Encoding::OneHot(outcomes), Encoding::Binary];
    }
    vec![Encoding::OneHot(MOST_HOT), Encoding::Binary]
}
