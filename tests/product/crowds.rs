//! One careless client must not stop the server for the others.

use std::{
    fs::{self, File},
    io::{Read, Write},
    net::TcpStream,
    process::Command,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
    thread,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};

use crate::{
    common::Folder,
    http::{Client, Server},
};

/// A position whose noise lab takes a while.
const HEAVY: &str = "b1^a3c3 e7e5 c3^b5d5 a7a6 d5^b4f4 a6a5 b5^d4d6 a5a4 f4^h3h5 h7h6 d4^b3f3";

const LABS: usize = 120;

fn new_game(moves: &[&str], backend: &str) -> Value {
    json!({"game": "checkers", "moves": moves, "white": "human", "black": "human", "backend": backend})
}

fn is_closed(stream: &mut TcpStream) -> bool {
    stream.set_read_timeout(Some(Duration::from_secs(100))).unwrap();
    match stream.read_to_end(&mut Vec::new()) {
        Ok(_) => true,
        Err(error) => error.kind() == std::io::ErrorKind::ConnectionReset,
    }
}

#[cfg(unix)]
#[test]
fn idle_connections_never_use_up_the_file_descriptors() {
    let folder = Folder::new();
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -n 128; exec "$0" "$@""#, env!("CARGO_BIN_EXE_ketboard")]);
    let server = Server::start_with(command, &folder.path("home"), "");
    let mut idle = Vec::from_iter((0..300).map(|_| TcpStream::connect(&server.address).unwrap()));
    assert!(server.client().ask("games", new_game(&[], "sim"))["key"].is_string());
    assert!(is_closed(&mut idle[0]));
}

#[test]
fn slow_a_silent_or_unfinished_request_times_out() {
    let folder = Folder::new();
    let server = Server::start(&folder.path("home"), "");
    let head = "POST /api/games HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{";
    let answered = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
    let streams = ["", "GET / HT", head, answered].map(|sent| {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        stream.write_all(sent.as_bytes()).unwrap();
        stream
    });
    assert_eq!(streams.map(|mut stream| is_closed(&mut stream)), [true; 4]);
}

#[test]
fn a_full_server_gives_up_only_an_old_game_with_no_move() {
    let folder = Folder::new();
    let home = folder.path("home");
    let server = Server::start(&home, "--max-games 3");
    let [played, old, fresh] = [&["c3-d4"][..], &[], &[]].map(|moves| {
        let key = server.client().ask("games", new_game(moves, "sim"))["key"].take();
        key.as_str().unwrap().to_owned()
    });
    drop(server);
    for key in [&played, &old] {
        let record = File::open(home.join("served").join(format!("{}.json", &key[..12]))).unwrap();
        record.set_modified(SystemTime::now() - Duration::from_secs(2 * 3600)).unwrap();
    }

    let server = Server::start(&home, "--max-games 3");
    let mut client = server.client();
    let request = new_game(&["c3-d4"], "sim").to_string();
    assert_eq!([(); 2].map(|()| client.send("/api/games", &request).0), [200, 409]);
    let statuses = [played, old, fresh].map(|key| client.send(&format!("/api/games/{key}"), "").0);
    assert_eq!(statuses, [200, 404, 200]);
    assert_eq!(fs::read_dir(home.join("served")).unwrap().count(), 2 * 3 + 1);
}

#[test]
fn slow_a_game_overtakes_the_labs_and_those_that_nobody_waits_for_are_dropped() {
    let folder = Folder::new();
    let server = Server::start(&folder.path("home"), "");
    let lab = json!({
        "position": {"game": "split-chess", "moves": HEAVY.split(' ').collect::<Vec<_>>()},
        "backends": vec!["noisy:ibm_fez"; 6], "shots": 20_000, "scale": 10, "mode": "literal",
    });
    let ask_for_lab = |client: &mut Client| client.ask("lab", lab.clone())["task"].take();
    let asked = AtomicUsize::new(0);
    let has_measured = AtomicBool::new(false);
    // Each visitor waits for a lab until the game has measured, and returns it if it is not done.
    let visit = || {
        let mut client = server.client();
        let mut task = ask_for_lab(&mut client);
        asked.fetch_add(1, Ordering::SeqCst);
        while !has_measured.load(Ordering::SeqCst) {
            task = client.ask(&format!("tasks/{}", task.as_str()?), Value::Null)["task"].take();
        }
        task.as_str().map(str::to_owned)
    };
    let tasks = thread::scope(|scope| {
        let visitors = Vec::from_iter((0..LABS).map(|_| scope.spawn(visit)));
        while asked.load(Ordering::SeqCst) < LABS {
            thread::sleep(Duration::from_millis(10));
        }
        let mut client = server.client();
        let key =
            client.ask("games", new_game(&["c3^b4d4", "f6-e5"], "noisy:ibm_fez"))["key"].take();
        let game = format!("games/{}", key.as_str().unwrap());
        let mut state = client.ask(&game, json!({"action": "play", "move": "d4xf6", "at": 2}));
        while !state["job"].is_null() {
            state = client.ask(&format!("{game}?after={}", state["version"]), Value::Null);
        }
        has_measured.store(true, Ordering::SeqCst);
        Vec::from_iter(visitors.into_iter().filter_map(|visitor| visitor.join().unwrap()))
    });
    assert!(tasks.len() > LABS / 2, "the game waited for the labs");

    // One more lab ends only after all those before it have.
    let mut client = server.client();
    let mut last = ask_for_lab(&mut client);
    while let Some(id) = last.as_str() {
        last = client.ask(&format!("tasks/{id}"), Value::Null)["task"].take();
    }
    let is_dropped =
        |id: &String| client.send(&format!("/api/tasks/{id}"), "").1.contains("was left");
    assert!(tasks.iter().any(is_dropped));
}
