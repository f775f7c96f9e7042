//! Experiments and tournaments.

use serde_json::{Value, json};

use crate::common::*;

fn cells(words: &str) -> Vec<Value> {
    json(&format!("experiment checkers {words}"))["cells"].as_array().unwrap().clone()
}

#[test]
fn a_sweep_has_a_cell_for_each_combination_but_a_fen_keeps_its_commas() {
    let swept = cells("-o size=5..6,8 -o level=0,3 --games 3");
    let settings: Vec<String> = swept
        .iter()
        .map(|cell| {
            format!("{}{}", cell["options"]["size"], cell["options"]["level"]).replace('"', "")
        })
        .collect();
    assert_eq!(settings, ["50", "53", "60", "63", "80", "83"]);
    assert_eq!(cells("-o fen=W:Wc3,e3:Bd6,f6 --games 3").len(), 1);
}

#[test]
fn the_figures_of_a_game_small_enough_to_work_out_are_right() {
    // White has two steps and a split. After c3-d4, Black must capture; the rule ends the rest.
    let [cell] = &cells("-o fen=W:Wc3:Be5 -o draw=2 -o level=1 --games 60000 --seed 1")[..] else {
        panic!()
    };
    // A split leaves the piece on d4 half the time, so Black wins 1/3 + 1/6 of the games.
    for (name, want) in
        [("black", 0.5), ("draws", 0.5), ("white", 0.0), ("mean_moves", 2.0), ("white_score", 0.25)]
    {
        let [low, high] = [0, 1].map(|end| number(&cell[format!("{name}_interval")][end]));
        assert!(
            (low - 0.003..=high + 0.003).contains(&want) && high - low < 0.01,
            "{name}: {cell}"
        );
    }
    // Black then has 1, 1 or 3 moves.
    assert!((number(&cell["mean_branching"]) - (3.0 + 5.0 / 3.0) / 2.0).abs() < 0.01);
    assert!((number(&cell["events"]["splits"]["loser"]) - 1.0 / 3.0).abs() < 0.01);
    assert!((number(&cell["events"]["lost_turns"]["black"]) - 1.0 / 6.0).abs() < 0.01);
}

#[test]
fn slow_intervals_hold_the_true_value_95_times_in_100() {
    let truth = &cells("-o size=6 -o rows=1 --games 200000 --seed 0")[0];
    let samples: Vec<Value> = (1..=200)
        .map(|seed| {
            cells(&format!("-o size=6 -o rows=1 --games 200 --threads 1 --seed {seed}")).remove(0)
        })
        .collect();
    for name in ["mean_moves", "mean_branching", "white", "draws", "white_score"] {
        let holds = |cell: &&Value| {
            let [low, high] = [0, 1].map(|end| number(&cell[format!("{name}_interval")][end]));
            (low..=high).contains(&number(&truth[name]))
        };
        assert!((180..=198).contains(&samples.iter().filter(holds).count()), "{name}");
    }
}

#[test]
fn results_do_not_depend_on_threads_or_on_where_each_range_runs() {
    let folder = Folder::new();
    for agents in [
        "--games 3000",
        "--games 30 --white mcts:20 --black search:depth=2",
        "--games 30 --backend noisy:iqm_garnet",
    ] {
        let run = "experiment checkers -o size=6 -o level=1,3 --seed 5";
        let games = agents.split(' ').nth(1).unwrap();
        let whole = folder.json(&format!("{run} {agents} --threads 1"));
        assert_eq!(folder.json(&format!("{run} {agents} --threads 7")), whole);
        let rest = format!("{} --first 11", games.parse::<u32>().unwrap() - 11);
        for (name, part) in [("a.json", "11"), ("b.json", &rest)] {
            folder
                .write(name, "")
                .text(&format!("{run} {} --save {name}", agents.replacen(games, part, 1)));
        }
        assert_eq!(folder.json("experiment --load b.json a.json"), whole);
        assert_eq!(folder.json(&format!("{run} {agents} --save b.json")), whole);
        folder.refuses("experiment --load a.json b.json", "already in another file");
    }
}

#[test]
fn a_saved_run_goes_on_with_its_own_seed_and_is_never_saved_over() {
    let folder = Folder::new();
    let seed = folder.json("experiment checkers --games 20 --save run.json")["seed"].clone();
    assert_eq!(
        folder.json("experiment checkers --games 50 --save run.json"),
        json(&format!("experiment checkers --games 50 --seed {seed}"))
    );
    let saved = folder.read("run.json");
    for (flags, cause) in [
        ("--games 10", "outside those asked for"),
        ("--seed 1", "another seed"),
        ("-o level=1", "options or agents"),
    ] {
        folder.refuses(&format!("experiment checkers {flags} --save run.json"), cause);
    }
    let older = saved.replace(env!("CARGO_PKG_VERSION"), "0.0.1");
    folder
        .write("old.json", older)
        .refuses("experiment checkers --save old.json", "another version");
    folder
        .write("notes.txt", "mine")
        .refuses("experiment checkers --save notes.txt", "not a valid saved run");
    folder
        .write("bad.json", saved.replace(r#""end":50"#, r#""end":51"#))
        .refuses("experiment --load bad.json", "damaged");
    assert_eq!((folder.read("run.json"), folder.read("notes.txt")), (saved, "mine".into()));
}

#[test]
fn parts_are_joined_into_a_file_that_goes_on_as_one_run() {
    let folder = Folder::new();
    let run = "experiment checkers -o size=5 --seed 1";
    folder.json(&format!("{run} --games 3 --save a.json"));
    folder.json(&format!("{run} --first 3 --games 4 --save b.json"));
    folder.json("experiment --load a.json b.json --save all.json");
    assert_eq!(folder.json("experiment --load all.json"), json(&format!("{run} --games 7")));
    assert_eq!(
        folder.json(&format!("{run} --games 9 --save all.json")),
        json(&format!("{run} --games 9"))
    );
    folder.refuses("experiment --load a.json b.json --save a.json", "already an input");
}

#[test]
fn a_simulator_gives_the_exact_odds_results_and_the_output_says_which_was_used() {
    let run = "experiment checkers -o size=5 -o rows=1 --seed 1 --games";
    let exact = json(&format!("{run} 50000"));
    let simulated = json(&format!("{run} 1500 --backend sim"));
    assert_eq!((&exact["outcomes"], &simulated["outcomes"]), (&json!("exact"), &json!("sim")));
    for (name, tolerance) in [("mean_moves", 0.8), ("white", 0.04), ("mean_branching", 0.08)] {
        assert!(
            (number(&exact["cells"][0][name]) - number(&simulated["cells"][0][name])).abs()
                < tolerance,
            "{name}"
        );
    }
    assert!(
        number(
            &json(&format!("{run} 50 --backend noisy:ibm_fez,scale=30"))["cells"][0]["rejected_shots"]
        ) > 10.0
    );
    assert!(text(&format!("{run} 1")).contains("from the exact odds"));
}

#[test]
fn slow_the_agents_rank_as_they_should() {
    let report = json(
        "tournament checkers -o size=6 --agent random mcts:100 --agent search:nodes=3000 --games 150 --seed 1",
    );
    let ratings = report["ratings"].as_array().unwrap();
    assert_eq!(
        ratings.iter().map(|rated| rated["agent"].as_str().unwrap()).collect::<Vec<_>>(),
        ["search:nodes=3000", "mcts:100", "random"]
    );
    assert!(
        ratings
            .windows(2)
            .all(|pair| number(&pair[0]["interval"][0]) > number(&pair[1]["interval"][1]))
    );
    assert!(
        report["pairs"]
            .as_array()
            .unwrap()
            .iter()
            .all(|pair| pair["significant"] == true && pair["games"] == 150)
    );
}

#[test]
fn equal_agents_are_not_told_apart_and_each_gets_both_colours() {
    // Here White always wins, by its only move.
    let report =
        json("tournament checkers -o fen=W:Wc3:Bd4 --agent random mcts:5 --games 200 --seed 1");
    let pair = &report["pairs"][0];
    assert_eq!(
        (&pair["wins"], &pair["losses"], &pair["significant"]),
        (&json!(100), &json!(100), &json!(false))
    );
    assert!(
        number(&report["ratings"][0]["interval"][0]) < number(&report["ratings"][1]["interval"][1])
    );
}

#[test]
fn a_classical_agent_neither_splits_nor_merges() {
    for agent in ["random", "mcts:20", "search:depth=2"] {
        let events = &cells(&format!("--white classical:{agent} --games 20 --seed 1"))[0]["events"];
        assert_eq!([&events["splits"]["white"], &events["merges"]["white"]], [0.0; 2]);
        assert!(number(&events["splits"]["black"]) > 1.0);
    }
    let ran =
        Folder::new().typing("play checkers --white classical:human --seed 1", "c3^b4d4\nhint\n");
    assert!(
        ran.err.contains("limited to classical")
            && ran.out.contains("Try ")
            && !ran.out.contains("plays")
    );
}

#[test]
fn a_game_that_does_not_end_is_stopped_and_said_to_be() {
    let words = "experiment checkers -o draw=0 --max-moves 5 --games 7";
    let cell = &json(words)["cells"][0];
    assert_eq!(
        [&cell["stopped"], &cell["moves"], &cell["draws"]],
        [&json!(7), &json!(35), &json!(1.0)]
    );
    assert!(text(words).contains("7 games reached --max-moves"));
}

#[test]
fn reports_come_in_each_form() {
    let folder = Folder::new();
    for run in [
        "experiment checkers",
        "experiment checkers -o size=5,6 -o level=0,3 -o rules=paper,standard",
        "tournament checkers --agent random mcts:2",
    ] {
        let report = folder
            .json(&format!("{run} --games 4 --out a.html --out a.csv --out a.svg --out a.json"));
        assert_eq!(serde_json::from_str::<Value>(&folder.read("a.json")).unwrap(), report);
        let rows = report.get("cells").unwrap_or(&report["ratings"]).as_array().unwrap().len();
        assert_eq!(
            csv::Reader::from_path(folder.path("a.csv")).unwrap().records().flatten().count(),
            rows
        );
        assert!(
            ["a.html", "a.svg"]
                .map(|name| folder.read(name))
                .iter()
                .all(|page| page.contains("<svg") && !page.contains("NaN"))
        );
    }
}

#[test]
fn an_agents_name_stays_text_in_a_report() {
    let folder = Folder::new();
    // The bot stops at once, so its name is in the notes on forfeits too.
    for run in ["experiment checkers --white", "tournament checkers --agent random"] {
        folder.text(&format!("{run} cmd:true\u{a0}<img>& --games 2 --out a.html --out a.svg"));
        assert!(folder.read("a.html").contains("cmd:true &lt;img&gt;&amp;"), "{run}");
        assert!(!folder.read("a.html").contains("<img") && !folder.read("a.svg").contains("<img"));
    }
}

#[test]
fn bad_runs_are_refused_before_any_game() {
    for (words, cause) in [
        ("experiment checkers -o size=5,99", "from 4 to 16"),
        ("experiment checkers -o draw=0..9999 -o size=5..6", "limit of 10000 cells"),
        ("experiment checkers --games 0", "games must be"),
        ("experiment checkers --white human", "`human` cannot"),
        ("experiment checkers --white mcts:0", "rollouts"),
        ("experiment checkers --white serach", "did you mean `search`"),
        ("experiment checkers --white search:fast", "a time such as 5ms"),
        ("experiment checkers --white cmd:./nonesuch", "cannot start the bot"),
        ("experiment checkers --backend ibm:ibm_fez", "only a simulator"),
        ("experiment checkers --backend manual", "only a simulator"),
        ("experiment checkers --out a.txt", "--out writes"),
        ("experiment checkers -o level=0,3 -o Level=1", "given twice"),
        ("experiment checkers --white cmd:true --move-time 0s", "more than 0"),
        ("tournament checkers --agent random mcts --first 5", "must be even"),
        ("tournament checkers --agent random", "from 2 to"),
        ("tournament checkers --agent mcts mcts:800", "entered twice"),
        ("tournament checkers --agent random mcts -o size=5,6", "no lists"),
    ] {
        Folder::new().refuses(words, cause);
    }
}

#[test]
fn slow_the_ratings_of_equal_agents_hold_25_in_their_intervals() {
    // At level 0 all three play at random.
    let run = "tournament checkers --agent random mcts:1 classical:random -o level=0 -o size=5 -o rows=1 --games 2000";
    let holds = |seed: &u32| {
        let interval = &json(&format!("{run} --seed {seed}"))["ratings"][0]["interval"];
        (number(&interval[0])..number(&interval[1])).contains(&25.0)
    };
    assert!((0..20).filter(holds).count() >= 17);
}

#[test]
fn a_stopped_run_reports_only_what_it_can() {
    let folder = Folder::new();
    let stop = |run: &str| {
        folder.write("run.json", "").text(&format!("{run} --games 2 --save run.json"));
        let mut saved: Value = serde_json::from_str(&folder.read("run.json")).unwrap();
        saved["accounts"][1]["done"] = json!([]);
        saved["accounts"][1]["tally"]["results"] = json!([0, 0, 0]);
        folder.write("run.json", saved.to_string())
    };
    assert_eq!(
        stop("experiment checkers -o level=0,1").json("experiment --load run.json")["cells"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    stop("tournament checkers --agent random mcts:2")
        .refuses("tournament --load run.json", "was stopped");
    let one = folder.json("experiment checkers -o level=0,1 --games 1 --out one.html");
    assert!(
        one["cells"][0]["mean_moves_interval"][1].is_null()
            && !folder.read("one.html").contains("NaN")
    );
}

#[test]
fn search_keeps_to_its_budget_among_endless_jumps() {
    let squares = |ranks: &dyn Fn(u8) -> bool, every: usize| {
        let all = (1..=16).filter(|&rank| ranks(rank)).flat_map(|rank: u8| {
            (0..16)
                .filter(move |file| file % 2 != rank % 2)
                .map(move |file| format!("K{}{rank}", (b'a' + file) as char))
        });
        all.step_by(every).collect::<Vec<_>>().join(",")
    };
    let fen =
        format!("W:W{}:B{}", squares(&|rank| rank % 4 == 1, 2), squares(&|rank| rank % 2 == 0, 1));
    let cell =
        &cells(&format!("-o size=16 -o fen={fen} --white search:nodes=1 --max-moves 1 --games 1"))
            [0];
    assert!(cell["moves"] == 1 && number(&cell["mean_branching"]) > 20.0);
}
