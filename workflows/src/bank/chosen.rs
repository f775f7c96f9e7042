//! What a bank needs for chosen positions, for the page's scenarios and for a lesson.

use std::collections::BTreeMap;

use ketboard_games::Options;
use serde::Deserialize;

use super::demand::{Banked, Demand};
use crate::{
    circuits::{Compiler, Selection},
    error::{Result, refuse},
    lessons::Lesson,
    session::Session,
};

const SCENARIOS: &str = include_str!("../../positions/scenarios.json");

#[derive(Deserialize)]
struct Scenario {
    setup: Setup,
    /// Each move, and then what the guide says of it.
    script: Vec<Vec<String>>,
    /// The agent that plays Black, if the script does not.
    opponent: Option<String>,
}

#[derive(Deserialize)]
struct Setup {
    game: String,
    #[serde(default)]
    options: Options,
}

/// Adds circuits to a demand, for so many visitors.
pub struct Gatherer<'a> {
    pub compiler: &'a Compiler,
    pub visitors: usize,
    pub demand: Demand,
}

impl Gatherer<'_> {
    /// Adds each measurement that a move can make, and returns the ways in which it can come out.
    fn add_move(&mut self, session: &Session, text: &str) -> Result<Vec<String>> {
        let ways = Vec::from_iter(session.outcomes(text)?.into_iter().map(|(way, _)| way));
        // Ways that differ only in their last outcome have the same circuits.
        let mut asked = BTreeMap::new();
        for way in &ways {
            asked.extend(way.rsplit_once('@').map(|(earlier, _)| (earlier, way)));
        }
        for way in asked.into_values() {
            for stage in session.stages_of(way)? {
                for source in stage.circuits.sources(&Selection::All, self.compiler.mode)? {
                    let circuit =
                        Banked::of_readout(&self.compiler.readout(source)?, self.compiler)?;
                    self.demand.add_decisions(&circuit, self.visitors as f64);
                }
            }
        }
        Ok(ways)
    }

    /// Adds the measurements of every legal move, and `shots` a visitor of the position's own circuits.
    pub fn add_position(&mut self, session: &Session, shots: usize) -> Result {
        for readout in self.compiler.readouts(session.game())? {
            self.demand.add_runs(
                &Banked::of_readout(&readout, self.compiler)?,
                self.visitors,
                shots,
            );
        }
        for text in session.legal() {
            self.add_move(session, &text)?;
        }
        Ok(())
    }

    /// Adds the measurements along each scenario that scripts both sides, however they come out.
    pub fn add_scenarios(&mut self) -> Result {
        let scenarios: BTreeMap<String, Scenario> =
            serde_json::from_str(SCENARIOS).map_err(std::io::Error::from)?;
        for Scenario { setup, script, opponent } in scenarios.into_values() {
            if opponent.is_some() {
                continue;
            }
            let mut reached = vec![Session::new(&setup.game, setup.options.iter())?];
            for text in script.iter().filter_map(|step| step.first()) {
                for session in std::mem::take(&mut reached) {
                    for way in self.add_move(&session, text)? {
                        let mut next = session.copy();
                        next.play(&way)?;
                        reached.push(next);
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds one run of each experiment for each visitor, as it starts and as it is solved.
    pub fn add_lesson(&mut self, lesson: &Lesson) -> Result {
        let experiments = lesson.experiments()?;
        if experiments.is_empty() {
            return refuse(format!(
                "the lesson `{}` has no experiment, so it runs nothing",
                lesson.id
            ));
        }
        for experiment in experiments {
            let job = experiment.job("", self.compiler.device.clone(), 0)?;
            for program in job.programs {
                self.demand.add_runs(&Banked::of(program, self.compiler), self.visitors, job.shots);
            }
        }
        Ok(())
    }
}
