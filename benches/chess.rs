//! Times turns of the chess variants, as a program that uses the library meets them.
//!
//! `cargo bench --bench chess [GAME]`

#![expect(clippy::print_stdout, reason = "a benchmark reports its figures")]

use std::time::Instant;

use ketboard::{Error, Session, Status};
use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

const SETTINGS: [(&str, &str); 10] = [
    ("split-chess", ""),
    ("paired-chess", ""),
    ("eigen-chess", ""),
    ("eigen-chess", "collapse=measure"),
    ("cloud-chess", ""),
    ("cloud-chess", "start=double960 settle=off"),
    ("hidden-chess", ""),
    ("hidden-chess", "start=double960"),
    ("hidden-chess", "hyper=true"),
    ("hidden-chess", "hyper=true start=double960"),
];
/// Each setting plays whole games for about this long.
const SECONDS: f64 = 15.0;

fn start(name: &str, options: &str) -> Result<Session, Error> {
    Session::new(name, options.split_whitespace().filter_map(|option| option.split_once('=')))
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    (work(), began.elapsed().as_secs_f64() * 1e3)
}

/// The most memory that the process has held, where the system tells.
fn peak_memory() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB"));
    line.and_then(|size| size.parse::<u32>().ok())
        .map_or("?".into(), |size| (size / 1024).to_string())
}

/// Each turn lists the legal moves, plays a random one with its measurements on `sim`, and works out
/// the new odds.
fn random_turns(name: &str, options: &str) -> Result<(), Error> {
    let mut times = Vec::new();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut longest = 0;
    for seed in 0.. {
        let mut game = start(name, options)?.with_seed(seed);
        while game.status() == Status::Ongoing {
            let (played, time) = milliseconds(|| {
                let played = game.legal().choose(&mut rng).map(|text| game.play(text));
                std::hint::black_box(game.squares());
                played
            });
            played.transpose()?;
            times.push(time);
        }
        longest = longest.max(game.moves().len());
        if times.iter().sum::<f64>() >= SECONDS * 1e3 {
            break;
        }
    }
    times.sort_by(f64::total_cmp);
    let [median, high, worst] =
        [0.5, 0.99, 1.0].map(|share| times[((times.len() - 1) as f64 * share) as usize]);
    let turns = times.len();
    let memory = peak_memory();
    println!(
        "| `{name} {options}` | {turns} | {longest} | {median:.2} | {high:.1} | {worst:.1} | {memory} |"
    );
    Ok(())
}

fn main() -> Result<(), Error> {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    println!("| Game | Turns | Longest game | Median ms | 99% | Worst | Peak MiB so far |");
    let mut settings = SETTINGS.into_iter().filter(|setting| setting.0.contains(&wanted));
    settings.try_for_each(|(name, options)| random_turns(name, options))
}
