//! `ketboard experiment` and `ketboard tournament`

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use ketboard_circuits::compile::Mode;
use ketboard_games::agents::Agent;
use ketboard_support::format::duration;
use ketboard_workflows::{
    Error, Result, Tolerance,
    arena::{Experiment, MOST_GAMES, Pairing, SavedRun, Series, Tournament},
    outputs::keep_aside,
    refuse,
    report::Report,
};

use super::{
    output::{self, Output},
    own_games, paying,
    position::{backend_name, option},
    reports::Destinations,
    stopping,
};

#[derive(clap::Args)]
pub struct ExperimentArgs {
    /// Who plays White
    #[arg(long, value_name = "AGENT", default_value = "random", conflicts_with = "load")]
    white: Agent,
    /// Who plays Black
    #[arg(long, value_name = "AGENT", default_value = "random", conflicts_with = "load")]
    black: Agent,
    /// Games for each combination of options
    #[arg(long, value_name = "N", default_value = "1000", value_parser = games, conflicts_with = "load")]
    games: u64,
    /// Sweep a noisy simulator's error rates over these multiples, such as 0,1,2,4
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "backend")]
    noise_scale: Vec<f64>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub struct TournamentArgs {
    /// An agent that takes part; give two or more
    #[arg(long = "agent", value_name = "AGENT", num_args = 1.., required_unless_present = "load", conflicts_with = "load")]
    agents: Vec<String>,
    /// Games for each pair, half in each colour
    #[arg(long, value_name = "N", default_value = "100", value_parser = games, conflicts_with = "load")]
    games: u64,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// The game
    game: Option<String>,
    /// Set an option. In an experiment a list sweeps it, as in level=0,3 or size=5..14
    #[arg(short = 'o', long = "option", value_name = "KEY=VALUE", value_parser = option)]
    options: Vec<(String, String)>,
    /// Make the run repeat itself
    #[arg(long)]
    seed: Option<u64>,
    /// The number of the first game, to run one part of a larger run
    #[arg(long, value_name = "K", default_value_t = 0, value_parser = clap::value_parser!(u64).range(..=MOST_GAMES))]
    first: u64,
    /// How many games to play at once [default: as many as there are cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Decide measurements on a simulator, such as noisy:ibm_fez, instead of from the exact odds
    #[arg(long)]
    backend: Option<String>,
    /// How to compile for that simulator [default: faithful]
    #[arg(long, requires = "backend")]
    mode: Option<Mode>,
    /// The most bias that a deciding circuit may have on it [default: 0.01]
    #[arg(long, value_name = "BIAS", requires = "backend")]
    tolerance: Option<Tolerance>,
    /// Stop a game at this length, and count it as a draw
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1..))]
    max_moves: u32,
    /// How long a `cmd:` bot may take over a move
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = duration)]
    move_time: Duration,
    /// Keep the results here as they come, and go on from those already there
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Report on saved parts of one run, playing nothing; --save joins them in one file
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["game", "options", "seed", "first", "backend", "max_moves"])]
    load: Vec<PathBuf>,
    #[command(flatten)]
    destinations: Destinations,
}

fn games(text: &str) -> Result<u64, String> {
    let games = text.replace('_', "").parse().ok().filter(|games| (1..=MOST_GAMES).contains(games));
    games.ok_or_else(|| format!("games must be a whole number from 1 to {MOST_GAMES}"))
}

pub fn experiment(args: ExperimentArgs, out: Output) -> Result {
    let ExperimentArgs { white, black, games, noise_scale, common } = args;
    let run = common.results(Pairing::Fixed([white, black]), games, noise_scale, out)?;
    common.send(&Experiment::of(&run)?, &run, out)
}

pub fn tournament(args: TournamentArgs, out: Output) -> Result {
    let TournamentArgs { mut agents, games, mut common } = args;
    // `--agent` takes all the words after it, which may include the game.
    if common.game.is_none() {
        common.game = agents.extract_if(.., |word| own_games::is_game(word)).next();
    }
    let agents = agents.iter().map(|name| name.parse().map_err(Error::Input));
    let run = common.results(
        Pairing::RoundRobin(agents.collect::<Result<_>>()?),
        games,
        Vec::new(),
        out,
    )?;
    common.send(&Tournament::of(&run)?, &run, out)
}

impl Common {
    /// Sends a run's report. If that fails, a run that is in no file is kept.
    fn send(&self, report: &dyn Report, run: &SavedRun, out: Output) -> Result {
        let is_in_a_file = self.save.is_some() || !self.load.is_empty();
        match self.destinations.send(report, out) {
            Err(error) if !is_in_a_file && !output::has_no_reader(&error) => Err(run.rescue(error)),
            sent => sent,
        }
    }

    /// Loads a run, or plays one.
    fn results(
        &self,
        pairing: Pairing,
        games: u64,
        noise_scales: Vec<f64>,
        out: Output,
    ) -> Result<SavedRun> {
        let backend = backend_name(self.backend.as_deref())?;
        let mut inputs: Vec<&Path> = self.load.iter().map(PathBuf::as_path).collect();
        inputs.extend(backend.as_ref().and_then(|name| name.device_file()));
        self.destinations.check(inputs, self.save.as_deref(), out)?;
        let terms = paying::unpaid();
        if !self.load.is_empty() {
            let whole = SavedRun::open_parts(&self.load)?;
            if let Some(path) = &self.save {
                keep_aside(path, &*terms.user)?;
                whole.save(path)?;
            }
            return Ok(whole);
        }
        let Some(game) = &self.game else {
            return refuse("name a game, as in `checkers`, or a saved run with --load");
        };
        let game = own_games::named(game)?;
        let series = Series {
            own_games: vec![game],
            options: self.options.clone(),
            first: self.first,
            seed: self.seed,
            backend,
            noise_scales,
            mode: self.mode.unwrap_or_default(),
            tolerance: self.tolerance,
            max_moves: self.max_moves,
            move_time: self.move_time,
            threads: self.threads.map(Into::into),
            save: self.save.clone(),
            ..Series::new(game.about.name, pairing, games)
        };
        stopping::interruptible(|| series.play(&terms))
    }
}
