//! What play sends to a device: how much history its circuits run, and how biased they are.
//!
//! `cargo bench --bench deciding [stored|other|jobs|waits|games [COUNT]]`

#![expect(clippy::print_stdout, reason = "a benchmark reports its figures")]

use std::{
    collections::BTreeMap,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Instant,
};

use ketboard::{
    Backend, BackendError, Device, Error, Job, Progress, Readout, Session, Status, Terms,
    open_backend, open_device, position::Selection,
};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

const DEVICES: [&str; 2] = ["ibm_fez", "iqm_garnet"];

#[derive(Deserialize)]
struct Played {
    game: String,
    agent: String,
    moves: Vec<String>,
}

fn start(game: &str) -> Result<Session, Error> {
    Session::new(game, [("", ""); 0])
}

/// Plays seeded random moves until the game ends.
fn play_at_random(game: Session, seed: u64) -> Result<Session, Error> {
    let mut game = game.with_seed(seed);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    while game.status() == Status::Ongoing {
        let Some(text) = game.legal().choose(&mut rng).cloned() else { break };
        game.play(&text)?;
    }
    Ok(game)
}

fn stored_games() -> Vec<Played> {
    let lines = include_str!("../tests/fixtures/games.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).expect("the fixture is valid")).collect()
}

/// Games like the stored ones, but more of them, with other seeds.
fn other_games() -> Result<Vec<Played>, Error> {
    let mut games = Vec::new();
    for (game, agent, count, most) in [
        ("checkers", "random", 40, 200),
        ("split-chess", "random", 80, 80),
        ("split-chess", "search:nodes=2000", 20, 120),
        ("cloud-chess", "random", 4, 40),
    ] {
        for seed in 1000..1000 + count {
            let mut played = start(game)?.with_seed(seed);
            while played.moves().len() < most {
                let Some(text) = played.choose(agent)? else { break };
                played.play(&text)?;
            }
            games.push(Played {
                game: game.into(),
                agent: agent.into(),
                moves: played.moves().to_vec(),
            });
        }
    }
    Ok(games)
}

/// The circuits of each move's first job, as a provider would get it.
fn first_jobs(played: &Played, device: &Arc<Device>) -> Result<Vec<Readout>, Error> {
    let mut game = start(&played.game)?;
    let mut sent = Vec::new();
    for text in &played.moves {
        if let Some((bare, _)) = text.split_once('@') {
            let mut circuits = game.position_circuits(Some(bare), Some(device.clone()))?;
            circuits.looks_ahead = true;
            sent.extend(circuits.compiled(&Selection::All)?);
        }
        game.play(text)?;
    }
    Ok(sent)
}

fn print_row(device: &str, games: &str, sent: &[Readout]) {
    let mean =
        |value: &dyn Fn(&Readout) -> f64| sent.iter().map(value).sum::<f64>() / sent.len() as f64;
    let bias = |readout: &Readout| readout.expected_bias.unwrap_or(1.0);
    let has_invalid =
        |own: &Readout| (own.valid.len() as f64).log2() < own.circuit.bits.len() as f64;
    println!(
        "| `{device}` | {games} | {} | {:.0}% | {:.1} | {:.0}% | {:.1} | {:.4} | {:.4} |",
        sent.len(),
        100.0 * mean(&|own| f64::from(!own.circuit.moves_run().is_empty())),
        mean(&|own| own.circuit.moves_run().len() as f64),
        100.0 * mean(&|own| f64::from(has_invalid(own))),
        mean(&|own| own.circuit.two_qubit_gates() as f64),
        mean(&bias),
        sent.iter().map(bias).fold(0.0, f64::max),
    );
}

fn circuits(games: &[Played]) -> Result<(), Error> {
    println!(
        "| Device | Games | Circuits | With a move's gates | Moves run | With invalid bitstrings | Two-qubit gates | Mean bias | Worst |"
    );
    for name in DEVICES {
        let device = open_device(name, &Terms::default())?;
        let mut rows = BTreeMap::<String, Vec<Readout>>::new();
        for played in games {
            let agent = played.agent.split(':').next().unwrap_or_default();
            let row = rows.entry(format!("{}, `{agent}`", played.game)).or_default();
            row.extend(first_jobs(played, &device)?);
        }
        for (games, sent) in &rows {
            print_row(name, games, sent);
        }
    }
    Ok(())
}

/// A noisy simulator that passes for a backend with a queue, and counts its jobs and their circuits.
struct Counting(Box<dyn Backend>, Arc<[AtomicUsize; 2]>);

impl Backend for Counting {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn device(&mut self) -> Result<Option<Arc<Device>>, BackendError> {
        self.0.device()
    }

    fn advance(&mut self, job: &Job) -> Result<Progress, BackendError> {
        let mut job = job.clone();
        // As few shots as a provider is asked for, and all of them returned.
        job.shots = 12;
        job.wants_one = false;
        let progress = self.0.advance(&job)?;
        if matches!(progress, Progress::Done(_)) {
            self.1[0].fetch_add(1, Ordering::Relaxed);
            self.1[1].fetch_add(job.programs.len(), Ordering::Relaxed);
        }
        Ok(progress)
    }
}

fn jobs() -> Result<(), Error> {
    println!(
        "| Game | Moves that measure | Measurements a move | Circuits | Jobs | Moves with over two jobs |"
    );
    for (name, games) in [("checkers", 40), ("cloud-chess", 4)] {
        let counts = Arc::<[AtomicUsize; 2]>::default();
        let count = |which: usize| counts[which].load(Ordering::Relaxed);
        let mut jobs_of_moves = Vec::new();
        let mut measurements = 0;
        for seed in 0..games {
            let noisy = open_backend("noisy:ibm_fez", &Terms::default())?;
            let mut game = start(name)?
                .with_seed(seed)
                .with_backend(Box::new(Counting(noisy, counts.clone())));
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            while let Some(text) = game.legal().choose(&mut rng) {
                let before = count(0);
                game.play(text)?;
                jobs_of_moves.extend(Some(count(0) - before).filter(|&jobs| jobs > 0));
            }
            measurements += game.as_record().measurements.len();
        }
        let each = |all: usize| all as f64 / jobs_of_moves.len() as f64;
        let many = jobs_of_moves.iter().filter(|&&jobs| jobs > 2).count();
        println!(
            "| {name} | {} | {:.1} | {:.1} | {:.2} | {many} |",
            jobs_of_moves.len(),
            each(measurements),
            each(count(1)),
            each(count(0))
        );
    }
    Ok(())
}

/// Whole games of random split chess on each built-in device. Any that stops ends the benchmark.
fn whole_games(count: u64) -> Result<(), Error> {
    println!("| Device | Games | Mean seconds | Most | Worst bias |");
    for device in Device::built_in_names() {
        let mut times = Vec::new();
        let mut worst = 0.0_f64;
        for seed in 0..count {
            let began = Instant::now();
            let backend = open_backend(&format!("noisy:{device}"), &Terms::default())?;
            let game = play_at_random(start("split-chess")?.with_backend(backend), seed)?;
            times.push(began.elapsed().as_secs_f64());
            let biases = game.as_record().measurements.iter().filter_map(|own| own.expected_bias);
            worst = biases.fold(worst, f64::max);
        }
        let mean = times.iter().sum::<f64>() / count as f64;
        let most = times.into_iter().fold(0.0, f64::max);
        println!("| `{device}` | {count} | {mean:.2} | {most:.2} | {worst:.4} |");
    }
    Ok(())
}

/// Whole random games on a chip that needs routing, beside an ion trap that needs none. Each is a
/// process of its own, which has compiled nothing yet.
fn waits() -> Result<(), Error> {
    const GAMES: u32 = 10;
    println!("| Game | Seconds on `ibm_fez` | On `ionq_forte` | Ratio |");
    for game in [
        "checkers",
        "split-chess",
        "paired-chess",
        "eigen-chess -o collapse=measure",
        "cloud-chess",
        "hidden-chess -o start=960",
    ] {
        let mut seconds = [0.0; 2];
        for seed in 0..GAMES {
            for (device, sum) in ["ibm_fez", "ionq_forte"].into_iter().zip(&mut seconds) {
                let words = format!(
                    "play {game} --white random --black random --seed {seed} --backend noisy:{device} --json"
                );
                let began = Instant::now();
                let ran =
                    Command::new(env!("CARGO_BIN_EXE_ketboard")).args(words.split(' ')).output()?;
                assert!(ran.status.success(), "{words}");
                *sum += began.elapsed().as_secs_f64() / f64::from(GAMES);
            }
        }
        let [chip, trap] = seconds;
        println!("| `{game}` | {chip:.3} | {trap:.3} | {:.1} |", chip / trap);
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let words = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    match words.first().map_or("stored", String::as_str) {
        "other" => circuits(&other_games()?),
        "jobs" => jobs(),
        "waits" => waits(),
        "games" => whole_games(words.get(1).and_then(|count| count.parse().ok()).unwrap_or(200)),
        _ => circuits(&stored_games()),
    }
}
