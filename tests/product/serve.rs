//! The server's guards and limits. `web/tests` plays on the page itself.

use std::{
    collections::BTreeSet,
    io::{Read, Write},
};

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::{
    common::Folder,
    http::{Client, Server},
};

fn serve(flags: &str) -> (Folder, Server, Client) {
    let folder = Folder::new();
    let server = Server::start(&folder.path("home"), flags);
    let client = server.client();
    (folder, server, client)
}

/// A game of checkers at one screen, but for these `changes`.
fn opening(changes: Value) -> Value {
    let mut opening =
        json!({"game": "checkers", "white": "human", "black": "human", "backend": "sim"});
    opening.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    opening
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

fn playing(text: &str, at: usize) -> Value {
    json!({"action": "play", "move": text, "at": at})
}

impl Client {
    fn begin(&mut self, changes: Value) -> String {
        text(&self.ask("games", opening(changes))["key"])
    }

    fn state(&mut self, key: &str) -> Value {
        self.ask(&format!("games/{key}"), Value::Null)
    }

    fn act(&mut self, key: &str, action: Value) -> Value {
        self.ask(&format!("games/{key}"), action)
    }

    /// The keys of a game's maker, its guest and its watchers.
    fn apart(&mut self, changes: Value) -> [String; 3] {
        let host = self.begin(changes);
        let state = self.state(&host);
        let invitation = format!("games/{}/join", text(&state["invitations"][0]["key"]));
        let guest = text(&self.ask(&invitation, json!({}))["key"]);
        self.refused(&invitation, json!({}), 404, "has been used");
        [host, guest, text(&state["watch"])]
    }

    #[track_caller]
    fn refused(&mut self, path: &str, body: Value, status: u16, cause: &str) {
        let got = self.send(
            &format!("/api/{path}"),
            &if body.is_null() { String::new() } else { body.to_string() },
        );
        assert!(got.0 == status && got.1.contains(cause), "{body}: {got:?}");
    }
}

#[test]
fn a_foreign_host_or_origin_is_refused() {
    let (_folder, server, mut client) = serve("--name lab.example");
    assert!(server.address.starts_with("127.0.0.1:"));
    for (headers, status) in [
        ("Host: localhost:9", 200),
        ("Host: [::1]:9", 200),
        ("Host: LAB.example\r\nOrigin: https://lab.example", 200),
        ("Host: other.example", 403),
        ("Host: localhost.other.example", 403),
        ("Host: other.example@localhost", 403),
        ("Host: 192.0.2.1", 403),
        ("Accept: */*", 403),
        ("Host: localhost:9\r\nOrigin: http://localhost:10", 403),
        ("Host: localhost:9\r\nOrigin: null", 403),
    ] {
        client.headers = headers.into();
        assert_eq!(
            ["/", "/api/menu"].map(|path| client.send(path, "").0),
            [status; 2],
            "{headers}"
        );
    }
}

#[test]
fn the_page_can_name_no_command_file_provider_or_outcome() {
    let (folder, _server, mut client) = serve("");
    folder.text("devices ibm_fez --save own.json");
    let file = folder.path("own.json").display().to_string();
    for agent in ["cmd:true", "search:1h", "stockfish"] {
        client.refused("games", opening(json!({"black": agent})), 400, "does not offer the agent");
    }
    let key = client.begin(json!({"moves": ["c3^b4d4", "f6-e5"]}));
    let game = format!("games/{key}");
    let position = json!({"key": key});
    for backend in
        ["ibm:ibm_fez", "manual", "qiskit:aer", &format!("noisy:{file}"), "noisy:ibm_fez,scale=2"]
    {
        let cause = "does not offer the backend";
        client.refused("games", opening(json!({"backend": backend})), 400, cause);
        client.refused(
            &game,
            json!({"action": "measure", "backend": backend, "mode": "compact"}),
            400,
            cause,
        );
        client.refused(
            "lab",
            json!({"position": position, "backends": [backend], "shots": 1, "scale": 1}),
            400,
            cause,
        );
        client.refused(
            "lessons/bb84/1/2/run",
            json!({"backend": backend, "controls": {}}),
            400,
            cause,
        );
    }
    client.refused(
        "look",
        json!({"position": position, "for": "circuits", "choice": {"device": file}}),
        400,
        "no built-in device",
    );
    client.refused("programs", json!({"qasm": format!("include \"{file}\";")}), 400, "include");
    client.refused(&game, playing("d4xf6@d4", 2), 400, "without its outcomes");

    // Unitary's spelling carries an outcome with no `@`.
    let outcome = |_| {
        let key = client.begin(json!({"game": "split-chess", "moves": ["b1^a3c3", "e7e5"]}));
        text(&client.act(&key, playing("c2c3.m1:PAWN_STEP:EXCLUDED", 2))["view"]["moves"][2])
    };
    assert_eq!(
        BTreeSet::from_iter((0..40).map(outcome)),
        ["c2c3@0".into(), "c2c3@1".into()].into()
    );
}

#[test]
fn each_limit_is_named() {
    let (_folder, server, mut client) = serve("--max-games 1");
    client.refused(
        "games",
        opening(json!({"game": "split-chess", "options": {"terms": "65536.0"}})),
        400,
        "at most 4096",
    );
    client.refused(
        "games",
        opening(json!({"moves": vec!["c3-d4"; 2001]})),
        400,
        "limit of 2000 moves",
    );
    client.refused("games", opening(json!({"game": "hidden-chess"})), 400, "a link each");
    let position = json!({"key": client.begin(json!({"moves": ["c3^b4d4"]}))});
    client.refused("games", opening(json!({})), 409, "limit of 1 games");
    for (shots, scale, cause) in
        [(20_001, 1, "20000 shots"), (0, 1, "20000 shots"), (1, 11, "from 0 to 10")]
    {
        client.refused(
            "lab",
            json!({"position": position, "backends": ["sim"], "shots": shots, "scale": scale}),
            400,
            cause,
        );
    }
    client.refused(
        "programs",
        json!({"qasm": "qubit[17] q; h q;", "done": 17}),
        400,
        "limit is 16",
    );
    client.refused(
        "programs",
        json!({"qasm": "qubit q; for int i in [0:3000] { h q; }"}),
        400,
        "3000",
    );
    assert_eq!(server.client().send("/api/look", &" ".repeat((512 << 10) + 1)).0, 413);
    assert_eq!(server.client().send("/api/records/checkers", &" ".repeat((4 << 20) + 1)).0, 413);
}

#[test]
fn a_seat_does_only_what_its_key_allows_even_after_a_restart() {
    let (folder, server, mut client) = serve("");
    let [white, black, watch] = client.apart(json!({"black": "guest"}));
    client.act(&white, playing("c3-d4", 0));
    drop(server);
    let server = Server::start(&folder.path("home"), "");
    let mut client = server.client();
    for wrong in [
        &white[..12],
        &white[..43],
        &format!("{}{}", &white[..12], "0".repeat(32)),
        "..%2F..%2Fjournal.sqlite",
        "%C3%A9",
    ] {
        client.refused(&format!("games/{wrong}"), Value::Null, 404, "no such game");
    }
    client.refused(&format!("games/{white}"), playing("f6-e5", 1), 400, "not your turn");
    client.refused(&format!("games/{black}"), playing("f6-e5", 0), 400, "moved on");
    let others = ["undo", "draw", "resign", "decline"].map(|action| json!({"action": action}));
    for action in others.into_iter().chain([playing("f6-e5", 1)]) {
        client.refused(&format!("games/{watch}"), action, 403, "only for watching");
    }
    let seen = client.state(&watch).to_string() + &client.state(&black).to_string();
    assert!(!seen.contains(&white) && !client.state(&white).to_string().contains(&black));

    client.act(&black, playing("f6-e5", 1));
    for _ in 0..2 {
        assert_eq!(
            client.act(&black, json!({"action": "undo"}))["view"]["moves"],
            json!(["c3-d4", "f6-e5"])
        );
    }
    assert_eq!(client.act(&white, json!({"action": "undo"}))["view"]["moves"], json!(["c3-d4"]));
}

/// Two games that the player cannot tell apart must give every request the same answer.
#[test]
fn the_hidden_board_stays_on_the_server_until_the_game_ends() {
    let (_folder, _server, mut client) = serve("");
    let mut seen = |bishop: &str| {
        let [white, black, watch] = client.apart(
            json!({"game": "hidden-chess", "black": "guest", "moves": ["e2e4", "e7e5", "a2a3"]}),
        );
        client.act(&black, playing(bishop, 3));
        let mut answers = Vec::new();
        for key in [&white, &watch] {
            answers.push(client.state(key)["view"].to_string());
            for (at, request) in [
                (3, json!({"for": "view"})),
                (3, json!({"for": "preview", "move": "f8c5"})),
                (3, json!({"for": "hint"})),
                (4, json!({"for": "preview", "move": "f2f4"})),
                (4, json!({"for": "measurements", "number": 4})),
                (4, json!({"for": "circuits", "choice": {}})),
                (4, json!({"for": "circuits", "choice": {"measurement": [4, 0]}})),
            ] {
                let mut request = request;
                request["position"] = json!({"key": key, "at": at});
                answers.push(client.send("/api/look", &request.to_string()).1);
            }
            let lab = client.ask(
                "lab",
                json!({"position": {"key": key}, "backends": ["sim"], "shots": 1, "scale": 1}),
            );
            assert!(!lab.to_string().contains(bishop));
            client.refused(
                &format!("games/{key}/record"),
                Value::Null,
                400,
                "hidden until the game ends",
            );
        }
        assert_eq!(client.ask(&format!("games/{black}/record"), Value::Null)["moves"][3], bishop);
        answers
    };
    assert_eq!(seen("f8c5"), seen("f8d6"));

    let [white, black, _] = client.apart(
        json!({"game": "hidden-chess", "black": "guest", "moves": ["f2f3", "e7e5", "g2g4"]}),
    );
    assert_eq!(client.act(&black, playing("d8h4", 3))["view"]["ending"], "checkmate");
    assert_eq!(client.ask(&format!("games/{white}/record"), Value::Null)["moves"][1], "e7e5");
}

/// The page can make every legal move and no other, and no gesture is the start of another.
#[test]
fn gestures_are_the_legal_moves_in_every_game() {
    let (_folder, _server, mut client) = serve("");
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for game in client.ask("menu", Value::Null)["games"].as_array().unwrap() {
        let mut session =
            ketboard::Session::new(&text(&game["name"]), [("", ""); 0]).unwrap().with_seed(1);
        while let Some(chosen) =
            session.legal().choose(&mut rng).filter(|_| session.moves().len() < 30)
        {
            let view = client.ask("look", json!({"position": {"game": game["name"], "moves": session.moves()}, "for": "view"}));
            let gestures = view["gestures"].as_array().unwrap();
            let moves = BTreeSet::from_iter(gestures.iter().map(|gesture| text(&gesture[0])));
            assert_eq!(Vec::from_iter(moves), session.legal());
            for gesture in gestures {
                let squares = match text(&gesture[1]).as_str() {
                    "split" | "merge" => 3,
                    "pair" => 4,
                    _ => 2,
                };
                assert_eq!(text(&gesture[2]).split(' ').count(), squares, "{gesture}");
            }
            session.play(chosen).unwrap();
        }
    }
}

#[test]
fn a_bad_start_says_why() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("labs")).unwrap();
    folder.write("labs/week.toml", "title = 1").write("plain", "");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    // A second server takes a folder of its own, unless it is told which.
    let _servers = [(); 2].map(|()| Server::start(&folder.path("home"), ""));
    for (flags, cause) in [
        ("--folder home/served-2", "another server uses"),
        ("--lessons labs", "week.toml"),
        ("--backend manual", "needs a terminal"),
        ("--folder plain", "cannot keep games in plain"),
        (&format!("--port {}", taken.local_addr().unwrap().port()), "cannot listen"),
    ] {
        let ran = folder.typing(&format!("serve {flags}"), "");
        assert!(ran.code == 2 && ran.err.contains(cause), "{flags}: {}", ran.err);
    }
}

#[test]
fn earlier_positions_are_the_same_in_any_order_and_after_an_undo() {
    let (_folder, _server, mut client) = serve("");
    let mut session = ketboard::Session::new("checkers", [("draw", 0)]).unwrap().with_seed(1);
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    while session.moves().len() < 40 {
        session.play(&session.legal().choose(&mut rng).unwrap().clone()).unwrap();
    }
    let moves = session.moves().to_vec();
    let key = client.begin(json!({"options": {"draw": 0}, "moves": moves}));
    let compare = |client: &mut Client, moves: &[String], at: usize| {
        let setup = json!({"game": "checkers", "options": {"draw": 0}, "moves": moves[..at]});
        let [got, want] = [json!({"key": key, "at": at}), setup].map(|position| {
            client.ask("look", json!({"position": position, "for": "view"}))["board"].take()
        });
        assert_eq!(got, want, "{at}");
    };
    for at in [39, 17, 32, 3] {
        compare(&mut client, &moves, at);
    }
    for _ in 2..40 {
        _ = client.act(&key, json!({"action": "undo"}));
    }
    let mut state = client.state(&key);
    for at in 2..20 {
        state = client.act(&key, playing(&text(&state["view"]["gestures"][0][0]), at));
    }
    compare(
        &mut client,
        &Vec::from_iter(state["view"]["moves"].as_array().unwrap().iter().map(text)),
        17,
    );
}

#[test]
fn an_ending_has_its_reason() {
    let (_folder, _server, mut client) = serve("");
    let stalemate = "7k/8/8/6Q1/8/8/8/K7 w";
    let to_and_fro = "g1f3 g8f6 f3g1 f6g8 ".repeat(2);
    for (game, fen, moves, reason) in [
        ("checkers", "W:Wc3:Bd4", "c3xe5", "the other side has no move"),
        ("split-chess", "7k/8/8/8/8/8/8/K6R w", "h1h8", "the other king is gone"),
        ("paired-chess", stalemate, "g5g6", "stalemate"),
        ("paired-chess", "4k1n1/8/8/8/8/8/8/4K1N1 w", &to_and_fro, "repetition"),
        ("eigen-chess", stalemate, "g5g6", "stalemate"),
        ("eigen-chess", "7k/8/8/8/8/8/1r6/K7 w", "a1b2", "only kings remain"),
        ("hidden-chess", "7k/8/8/8/8/8/1R6/K7 w - - 99 80", "b2b3", "too long without progress"),
        ("cloud-chess", "7k/R7/8/8/8/8/8/4K3 b", "h8g8 a7g7@g7", "a king is taken"),
        ("cloud-chess", "7k/8/6K1/8/8/8/8/R7 w", "a1a8", "checkmate"),
    ] {
        let position = json!({"game": game, "options": {"fen": fen}, "moves": Vec::from_iter(moves.split_whitespace())});
        assert_eq!(
            client.ask("look", json!({"position": position, "for": "view"}))["ending"],
            reason,
            "{game}"
        );
    }
}

#[test]
fn a_seat_is_taken_only_once_the_whole_request_has_come() {
    let (_folder, server, mut client) = serve("");
    let host = client.begin(json!({"black": "guest"}));
    let path = format!("games/{}/join", text(&client.state(&host)["invitations"][0]["key"]));
    let mut broken = server.client().stream;
    write!(
        broken.get_mut(),
        "POST /api/{path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n"
    )
    .unwrap();
    broken.get_ref().shutdown(std::net::Shutdown::Write).unwrap();
    _ = broken.read_to_end(&mut Vec::new());
    let guest = text(&client.ask(&path, json!({}))["key"]);
    assert_eq!(client.state(&guest)["sides"], json!(["black"]));
}
