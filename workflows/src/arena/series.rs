//! An experiment or a tournament, as the user asks for it.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use ketboard_backends::{BackendKind, BackendName, Terms};
use ketboard_circuits::compile::Mode;
use ketboard_games::{GameType, Options, agents::Agent};
use ketboard_support::{files, text::quote};

use super::{
    SavedRun,
    runner::Runner,
    schedule::{Cell, MOST_CELLS, Schedule, rules_checksum, sweep},
};
use crate::{
    error::{Error, Remedy, Result, check_range, refuse},
    outputs::{check_outputs, wait_for_lock},
    players::{BotHost, DEFAULT_MOVE_TIME},
    seed::Seed,
    session::game_among,
    tolerance::Tolerance,
};

/// The most games of a series, and the highest number that its first may have.
pub const MOST_GAMES: u64 = 1_000_000_000_000;
const MOST_AGENTS: usize = 64;
const BETWEEN_SAVES: Duration = Duration::from_secs(1);

/// Who plays whom.
#[derive(Clone, Debug)]
pub enum Pairing {
    /// An experiment: the same White and Black in every game.
    Fixed([Agent; 2]),
    /// A tournament: every pair, half the time in each colour.
    RoundRobin(Vec<Agent>),
}

/// Many games to play.
#[derive(Clone)]
pub struct Series {
    /// The game's name.
    pub game: String,
    /// Games that are not built in, which that may name.
    pub own_games: Vec<&'static GameType>,
    /// Each a name and a value. In an experiment a list such as `0,3` or `5..14` is swept.
    pub options: Vec<(String, String)>,
    /// Who plays.
    pub pairing: Pairing,
    /// How many, for each combination of options or each pair.
    pub games: u64,
    /// The number of the first, to play one part of a larger run.
    pub first: u64,
    /// Makes the run repeat itself.
    pub seed: Option<u64>,
    /// The simulator that decides measurements. Without one they are drawn from the exact odds.
    pub backend: Option<BackendName>,
    /// For a noisy simulator: multiples of the device's error rates, to be swept like an option.
    pub noise_scales: Vec<f64>,
    /// How to compile for that simulator.
    pub mode: Mode,
    /// The most bias that a deciding circuit may have on that simulator's device.
    pub tolerance: Option<Tolerance>,
    /// A game that reaches this length is stopped, and counts as a draw.
    pub max_moves: u32,
    /// How long a bot may take over a move.
    pub move_time: Duration,
    /// How bots are started.
    pub bots: BotHost,
    /// How many games to play at once. The default is as many as there are cores.
    pub threads: Option<usize>,
    /// Where to keep the results as they come. Play goes on from those already there.
    pub save: Option<PathBuf>,
    /// Whether a run with nowhere to `save` is kept in the data folder if it is interrupted.
    pub keep_if_interrupted: bool,
}

impl Series {
    /// With every default.
    pub fn new(game: &str, pairing: Pairing, games: u64) -> Self {
        Self {
            game: game.to_owned(),
            own_games: Vec::new(),
            options: Vec::new(),
            pairing,
            games,
            first: 0,
            seed: None,
            backend: None,
            noise_scales: Vec::new(),
            mode: Mode::default(),
            tolerance: None,
            max_moves: 100_000,
            move_time: DEFAULT_MOVE_TIME,
            bots: BotHost::default(),
            threads: None,
            save: None,
            keep_if_interrupted: true,
        }
    }

    /// Plays the games that its saved file lacks.
    pub fn play(&self, terms: &Terms) -> Result<SavedRun> {
        check_range("games", self.games, 1..=MOST_GAMES)?;
        check_range("first", self.first, 0..=MOST_GAMES)?;
        check_range("max_moves", self.max_moves, 1..=u32::MAX)?;
        check_range("threads", self.threads.unwrap_or(1), 1..=1024)?;
        check_outputs(
            self.backend.iter().filter_map(BackendName::device_file),
            self.save.as_deref(),
        )?;
        let numbers = self.numbers()?;
        let _lock = self.save.as_deref().map(|path| wait_for_lock(path, terms)).transpose()?;
        let saved =
            self.save.as_deref().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0));
        let mut run = match saved {
            Some(path) => self.take_up(path, &numbers, terms)?,
            None => SavedRun::new(self.schedule(self.seed, terms)?),
        };

        let total = (numbers.end - numbers.start) * run.results.len() as u64;
        let cores = std::thread::available_parallelism().map_or(1, Into::into);
        let runner = Runner {
            game: game_among(&self.game, &self.own_games)?,
            games: numbers,
            threads: self.threads.unwrap_or(cores),
            backend: self.backend.as_ref(),
            bots: &self.bots,
            terms,
        };
        let mut last_saved = Instant::now();
        terms.user.show_progress(run.games(), total);
        let played = runner.play(&mut run, |run| {
            terms.user.show_progress(run.games(), total);
            if last_saved.elapsed() > BETWEEN_SAVES {
                self.save_if_asked(run)?;
                last_saved = Instant::now();
            }
            Ok(())
        });
        if matches!(played, Err(Error::Interrupted(_))) {
            return Err(self.keep_interrupted(&run)?);
        }
        match (played, self.save_if_asked(&run)) {
            (Ok(()), Ok(())) => Ok(run),
            (_, Err(unsaved)) => Err(run.rescue(unsaved)),
            (Err(error), Ok(())) => Err(error),
        }
    }

    /// The numbers of the games in each cell. Both colours of a tournament's pair share a number.
    fn numbers(&self) -> Result<Range<u64>> {
        match self.pairing {
            Pairing::Fixed(_) => Ok(self.first..self.first + self.games),
            Pairing::RoundRobin(_) if self.first % 2 == 1 => {
                let cause = "a tournament's games come in pairs of colours";
                Err(Error::of_setting(cause, "first", "must be even"))
            }
            Pairing::RoundRobin(_) => Ok(self.first / 2..self.first / 2 + self.games.div_ceil(2)),
        }
    }

    fn with_noise_scales(&self, cells: Vec<Cell>) -> Result<Vec<Cell>> {
        let scales = &self.noise_scales;
        let refusal = |cause: String, rule| Err(Error::of_setting(cause, "noise_scale", rule));
        if scales.is_empty() {
            return Ok(cells);
        }
        if self.backend.as_ref().is_none_or(|name| name.kind() != BackendKind::Noisy) {
            return refusal(
                "there is no noise to scale".into(),
                "needs a backend such as noisy:ibm_fez",
            );
        }
        if let Some(scale) = scales.iter().find(|scale| !(0.0..=1000.0).contains(*scale)) {
            return refusal(format!("{scale} is out of range"), "takes numbers from 0 to 1000");
        }
        if cells.len().saturating_mul(scales.len()) > MOST_CELLS {
            return refuse(format!("the sweep has more than the limit of {MOST_CELLS} cells"));
        }
        let mut scaled = Vec::new();
        for cell in cells {
            for (place, &scale) in scales.iter().enumerate() {
                if !scales[..place].contains(&scale) {
                    scaled.push(Cell { noise_scale: Some(scale), ..cell.clone() });
                }
            }
        }
        Ok(scaled)
    }

    fn schedule(&self, seed: Option<u64>, terms: &Terms) -> Result<Schedule> {
        let game = game_among(&self.game, &self.own_games)?;
        let combinations = sweep(game, &self.options)?;
        let cells: Vec<Cell> = match &self.pairing {
            Pairing::Fixed(agents) => {
                let cell = |options| Cell { options, agents: agents.clone(), noise_scale: None };
                self.with_noise_scales(combinations.into_iter().map(cell).collect())?
            }
            Pairing::RoundRobin(agents) => {
                let cells = round_robin(agents, &combinations)?;
                if self.games % 2 == 1 {
                    terms.user.tell(&format!(
                        "Each pair plays {} games, so that both have White equally often.",
                        self.games + 1
                    ));
                }
                cells
            }
        };
        let agents = || cells.iter().flat_map(|cell| &cell.agents);
        if agents().any(Agent::is_human) {
            return refuse("`human` cannot play so many games; use `play`");
        }
        let has_bot = agents().any(|agent| agent.strategy().is_none());
        Ok(Schedule {
            game: game.about.name.into(),
            rules: game.is_own.then(|| rules_checksum(game)).transpose()?,
            cells,
            seed: Seed::or_fresh(seed).0,
            backend: self.backend.as_ref().map(BackendName::to_string),
            noise: self.backend.as_ref().and_then(BackendName::noise),
            mode: self.mode,
            tolerance: self.tolerance,
            max_moves: self.max_moves,
            move_time: has_bot.then_some(self.move_time),
        })
    }

    /// The saved run in a file, which must be a part of this one.
    fn take_up(&self, path: &Path, numbers: &Range<u64>, terms: &Terms) -> Result<SavedRun> {
        let name = files::name(path);
        let run = SavedRun::open(path)?;
        let wanted = SavedRun::new(self.schedule(self.seed.or(Some(run.seed())), terms)?);
        run.check_same_run(&wanted).map_err(|error| error.within(&name))?;
        let mut done = run.results.iter().flat_map(|cell| &cell.done);
        if !done.all(|done| numbers.start <= done.start && done.end <= numbers.end) {
            return refuse(format!("{name}: it holds games outside those asked for"));
        }
        terms.user.tell(&format!("Going on from the {} games in {name}.", run.games()));
        Ok(run)
    }

    fn save_if_asked(&self, run: &SavedRun) -> Result {
        match &self.save {
            Some(path) if run.games() > 0 => run.save(path),
            _ => Ok(()),
        }
    }

    /// Saves a run that was stopped, even if the user did not think to ask, and says how to go on.
    fn keep_interrupted(&self, run: &SavedRun) -> Result<Error> {
        let stopped = Error::Interrupted(format!("Stopped after {} games", run.games()));
        match &self.save {
            Some(path) => {
                run.save(path).map_err(|unsaved| run.rescue(unsaved))?;
                Ok(stopped.with_remedy(Remedy::CallAgain(None)))
            }
            None if self.keep_if_interrupted => {
                let path = run.save_somewhere()?;
                Ok(stopped.with_remedy(Remedy::CallAgain(Some(path))))
            }
            None => Ok(stopped),
        }
    }
}

/// A cell for each agent as White against each other agent.
fn round_robin(agents: &[Agent], combinations: &[Options]) -> Result<Vec<Cell>> {
    let [options] = combinations else {
        return refuse("a tournament plays one set of options, so it takes no lists");
    };
    if !(2..=MOST_AGENTS).contains(&agents.len()) {
        return refuse(format!("a tournament takes from 2 to {MOST_AGENTS} agents"));
    }
    let mut cells = Vec::new();
    for (place, white) in agents.iter().enumerate() {
        if agents[..place].contains(white) {
            return refuse(format!("{} is entered twice", quote(&white.to_string())));
        }
        for black in agents.iter().filter(|&black| black != white) {
            cells.push(Cell {
                options: options.clone(),
                agents: [white.clone(), black.clone()],
                noise_scale: None,
            });
        }
    }
    Ok(cells)
}
