//! `ketboard experiment` and `ketboard tournament`

use std::{
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use ketboard_circuits::compile::Mode;

use super::{
    output::{self, Output, note, shell_word},
    paying,
    position::option,
    waiting,
};
use crate::{
    agents::Agent,
    arena::{
        Cell, Ledger, Plan, Report, Runner, experiment::Experiment, sweep, tournament::Tournament,
    },
    error::{Result, refuse},
    files,
    format::duration,
    games::Options,
    report::plot,
    seed::Seed,
    table::Row,
};

const MOST_AGENTS: usize = 64;
const MOST_GAMES: u64 = 1_000_000_000_000;
const BETWEEN_SAVES: Duration = Duration::from_secs(1);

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
    /// Write the report as .html, .csv or .json, or its plots as .svg
    #[arg(long, value_name = "FILE")]
    out: Vec<PathBuf>,
    /// Print CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

fn games(text: &str) -> Result<u64, String> {
    let games = text.replace('_', "").parse().ok().filter(|games| (1..=MOST_GAMES).contains(games));
    games.ok_or_else(|| format!("games must be a whole number from 1 to {MOST_GAMES}"))
}

pub fn experiment(
    ExperimentArgs { white, black, games, common }: ExperimentArgs,
    out: Output,
) -> Result {
    out.check_csv(common.csv)?;
    let cell = |options| Cell { options, agents: [white.clone(), black.clone()] };
    let mut ledger = common.ledger(games, |sweep| Ok(sweep.into_iter().map(cell).collect()))?;
    if ledger.plan.cells.iter().any(|cell| cell.agents != ledger.plan.cells[0].agents) {
        return refuse("this run is a tournament, not an experiment");
    }
    ledger.drop_empty_cells()?;
    common.report(&Experiment::of(&ledger)?, out)
}

pub fn tournament(
    TournamentArgs { mut agents, games, mut common }: TournamentArgs,
    out: Output,
) -> Result {
    out.check_csv(common.csv)?;
    // `--agent` takes all the words after it, which may include the game.
    common.game =
        common.game.or_else(|| agents.extract_if(.., |word| Row::named(word).is_ok()).next());
    let agents =
        agents.iter().map(|name| name.parse().or_else(refuse)).collect::<Result<Vec<Agent>>>()?;
    let cells = |sweep: Vec<Options>| {
        let [options] = &sweep[..] else {
            return refuse("a tournament plays one set of options, so it takes no lists");
        };
        if let Some(twice) =
            (1..agents.len()).find(|&place| agents[..place].contains(&agents[place]))
        {
            return refuse(format!(
                "{} is entered twice",
                ketboard_circuits::text::quote(&agents[twice].to_string())
            ));
        } else if !(2..=MOST_AGENTS).contains(&agents.len()) {
            return refuse(format!("a tournament takes from 2 to {MOST_AGENTS} agents"));
        } else if games % 2 == 1 {
            note(format!(
                "Each pair plays {} games, so that both have White equally often.",
                games + 1
            ));
        }
        let seats = agents
            .iter()
            .flat_map(|white| agents.iter().map(move |black| [white.clone(), black.clone()]));
        Ok(seats
            .filter(|[white, black]| white != black)
            .map(|agents| Cell { options: options.clone(), agents })
            .collect())
    };
    // Both colours of a pair share each game's number.
    if common.first % 2 == 1 {
        return refuse(
            "in a tournament --first must be even, since games come in pairs of colours",
        );
    }
    common.first /= 2;
    let ledger = common.ledger(games.div_ceil(2), cells)?;
    common.report(&Tournament::of(&ledger)?, out)
}

fn read(path: &Path) -> Result<Ledger> {
    Ledger::read(&files::read_text(path)?).map_err(|error| error.within(files::name(path)))
}

impl Common {
    /// Loads a run, or plays what it lacks of so many `games` in each of its cells.
    fn ledger(
        &self,
        games: u64,
        cells: impl FnOnce(Vec<Options>) -> Result<Vec<Cell>>,
    ) -> Result<Ledger> {
        let inputs = self
            .load
            .iter()
            .map(PathBuf::as_path)
            .chain(self.backend.as_deref().map(ketboard_backends::device_file));
        output::check_outputs(
            inputs,
            self.save.as_deref(),
            &self.out,
            &["html", "csv", "json", "svg"],
        )?;
        if let Some((first, others)) = self.load.split_first() {
            let merge = |mut ledger: Ledger, path: &PathBuf| {
                ledger
                    .merge(read(path)?)
                    .map(|()| ledger)
                    .map_err(|error| error.within(files::name(path)))
            };
            let whole = others.iter().try_fold(read(first)?, merge)?;
            if let Some(path) = &self.save {
                output::keep_aside(path)?;
                files::write_json(path, &whole)?;
            }
            return Ok(whole);
        }
        let Some(game) = &self.game else {
            return refuse("name a game, as in `checkers`, or a saved run with --load");
        };
        let (row, wanted) = (Row::named(game)?, self.first..self.first + games);
        let saved =
            self.save.as_ref().filter(|path| path.metadata().is_ok_and(|file| file.len() > 0));
        let earlier = saved.map(|path| read(path)).transpose()?;
        let cells = cells(sweep(row, &self.options)?)?;
        let has_bot =
            cells.iter().flat_map(|cell| &cell.agents).any(|agent| agent.strategy().is_none());
        let plan = Plan {
            game: row.about.name.into(),
            cells,
            seed: Seed::or_fresh(self.seed.or(earlier.as_ref().map(|ledger| ledger.plan.seed))).0,
            backend: self.backend.clone(),
            mode: self.mode.unwrap_or_default(),
            max_moves: self.max_moves,
            move_time: has_bot.then_some(self.move_time),
        };
        if plan.cells.iter().flat_map(|cell| &cell.agents).any(Agent::is_human) {
            return refuse("`human` cannot play so many games; use `play`");
        }
        let mut ledger = earlier.unwrap_or_else(|| Ledger::new(plan.clone()));
        if let Some(path) = saved {
            let mut done = ledger.accounts.iter().flat_map(|account| &account.done);
            let is_within = done.all(|done| wanted.start <= done.start && done.end <= wanted.end);
            let fits =
                if is_within { Ok(()) } else { refuse("it holds games outside those asked for") };
            ledger
                .check(&Ledger::new(plan))
                .and(fits)
                .map_err(|error| error.within(files::name(path)))?;
            note(format!("Going on from the {} games in {}.", ledger.games(), files::name(path)));
        }
        self.play(&mut ledger, wanted)?;
        Ok(ledger)
    }

    fn play(&self, ledger: &mut Ledger, games: std::ops::Range<u64>) -> Result {
        static INTERRUPTED: AtomicBool = AtomicBool::new(false);
        waiting::on_interrupt(|| INTERRUPTED.store(true, Relaxed));
        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} games, {eta} left");
        let bar = ProgressBar::new((games.end - games.start) * ledger.accounts.len() as u64);
        let bar = bar
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_position(ledger.games());
        let cores = std::thread::available_parallelism().map_or(1, Into::into);
        let (threads, stop) = (self.threads.map_or(cores, Into::into), &AtomicBool::new(false));
        let runner = Runner { games, threads, terms: paying::unpaid(), stop };
        let save = |ledger: &Ledger| {
            self.save
                .iter()
                .filter(|_| ledger.games() > 0)
                .try_for_each(|path| files::write_json(path, ledger))
        };
        let mut saved = Instant::now();
        let played = runner.run(ledger, |ledger| {
            bar.set_position(ledger.games());
            if INTERRUPTED.load(Relaxed) {
                // A game under way may take long, and is simply played again.
                bar.finish_and_clear();
                self.keep(ledger).unwrap_or_else(output::complain);
                crate::agents::stop_bots();
                std::process::exit(1);
            } else if saved.elapsed() > BETWEEN_SAVES {
                save(ledger)?;
                saved = Instant::now();
            }
            Ok(())
        });
        bar.finish_and_clear();
        played.and(save(ledger))
    }

    /// Saves a run that was stopped, even if the user did not think to ask.
    fn keep(&self, ledger: &Ledger) -> Result {
        let path = self
            .save
            .clone()
            .map_or_else(|| super::saving::new_file("runs", &ledger.plan.game), Ok)?;
        files::write_json(&path, ledger)?;
        let flag = if self.save.is_some() {
            String::new()
        } else {
            format!(" with --save {}", shell_word(&files::name(&path)))
        };
        note(format!(
            "\nStopped after {} games. To go on, run the same command again{flag}",
            ledger.games()
        ));
        Ok(())
    }

    fn report(&self, report: &dyn Report, out: Output) -> Result {
        for path in &self.out {
            match output::ending(path).as_str() {
                "csv" => files::write_atomically(path, &report.csv()?),
                "json" => files::write_json(path, &report.json()),
                "svg" => files::write_atomically(path, &plot::sheet(&report.plots())),
                _ => files::write_atomically(path, &report.html()),
            }?;
        }
        match (out.json, self.csv) {
            (true, _) => out.print_json(&report.json()),
            (_, true) => out.say(report.csv()?),
            _ => out.say(report.text()),
        }
    }
}
