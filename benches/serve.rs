//! Many games at once on a real server, each with a player and a watcher.
//!
//! `cargo bench --bench serve [GAMES [SECONDS]]`

#![expect(clippy::print_stdout, reason = "a benchmark reports its figures")]

#[path = "../tests/product/http.rs"]
mod http;

use std::{
    collections::BTreeMap,
    thread,
    time::{Duration, Instant},
};

use http::Server;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

/// Each game has a move about this often, which is faster than people play.
const PACE: Duration = Duration::from_secs(2);

/// Plays random games until the `end`, and returns each move's milliseconds.
fn play(server: &Server, game: &str, seed: u64, end: Instant) -> Vec<f64> {
    let mut client = server.client();
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut times = Vec::new();
    let mut watcher = server.client();
    let key = |value: &Value| format!("games/{}", value.as_str().unwrap_or_default());
    while Instant::now() < end {
        thread::sleep(PACE.mul_f64(rng.random()));
        let opening = json!({"game": game, "white": "human", "black": "guest", "backend": "sim"});
        let white = key(&client.ask("games", opening)["key"]);
        let mut state = client.ask(&white, Value::Null);
        let black =
            key(&client.ask(&(key(&state["invitations"][0]["key"]) + "/join"), json!({}))["key"]);
        while state["view"]["status"] == "ongoing" && Instant::now() < end {
            // As their pages would, the next player and a watcher fetch the position and its circuits.
            let seat = if state["view"]["turn"] == "white" { &white } else { &black };
            let view = client.ask(seat, Value::Null)["view"].take();
            watcher.ask(&key(&state["watch"]), Value::Null);
            let circuits = json!({"position": {"key": seat[6..]}, "for": "circuits", "choice": {"mode": "literal"}});
            client.send("/api/look", &circuits.to_string());
            thread::sleep(PACE.mul_f64(rng.random_range(0.5..1.5)));

            let chosen = view["gestures"]
                .as_array()
                .and_then(|all| all.choose(&mut rng))
                .map(|gesture| &gesture[0]);
            let action = json!({"action": "play", "move": chosen, "at": view["moves"].as_array().map(Vec::len)});
            let began = Instant::now();
            state = client.ask(seat, action);
            times.push(began.elapsed().as_secs_f64() * 1e3);
        }
    }
    times
}

fn memory(server: &Server, field: &str) -> String {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id()))
        .unwrap_or_default();
    let size = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.trim().strip_suffix(" kB")?.parse::<u32>().ok());
    size.map_or("?".into(), |size| format!("{} MiB", size / 1024))
}

fn main() -> std::io::Result<()> {
    let mut numbers = std::env::args().filter_map(|word| word.parse::<u64>().ok());
    let games = numbers.next().unwrap_or(300);
    let time = Duration::from_secs(numbers.next().unwrap_or(180));
    let home = tempfile::tempdir()?;
    let server = &Server::start(home.path(), "");
    let end = Instant::now() + time;
    let menu = server.client().ask("menu", Value::Null);
    let names =
        menu["games"].as_array().into_iter().flatten().filter_map(|game| game["name"].as_str());
    let mut times = BTreeMap::<&str, Vec<f64>>::new();
    thread::scope(|scope| {
        let players = (0..games)
            .zip(names.cycle())
            .map(|(seed, game)| (game, scope.spawn(move || play(server, game, seed, end))));
        let players = Vec::from_iter(players);
        for third in 1..=3 {
            thread::sleep(time / 3);
            println!("Memory after {third}/3: {}", memory(server, "VmRSS:"));
        }
        for (game, player) in players {
            let own = player.join().expect("every request is answered");
            for name in [game, "all"] {
                times.entry(name).or_default().extend(&own);
            }
        }
    });
    println!("Peak: {}\n\n| Game | Moves | Median ms | 99% | Worst |", memory(server, "VmHWM:"));
    for (game, mut times) in times {
        times.sort_by(f64::total_cmp);
        let [median, high, worst] =
            [0.5, 0.99, 1.0].map(|share| times[((times.len() - 1) as f64 * share) as usize]);
        println!("| {game} | {} | {median:.1} | {high:.1} | {worst:.0} |", times.len());
    }
    Ok(())
}
