//! `plan`, against the games that it foretells.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use ketboard::{
    Collecting, Session, Status, Terms,
    plan::{PlanRequest, plan},
    position::Position,
};

use crate::{common::*, stand_ins::Queued};

#[test]
fn slow_the_range_holds_the_real_jobs_and_measurements_in_nine_games_of_ten() {
    let collecting = Collecting { shots: Some(20), verify: true };
    let start = Session::new("checkers", [("", ""); 0]).unwrap();
    let mut request =
        PlanRequest { collecting, games: Some(400), ..PlanRequest::new(Position::of(&start)) };
    request.measuring.seed = Some(1);
    let jobs = Arc::<AtomicUsize>::default();
    let plan = plan(&request, &mut Queued(jobs.clone()), &Terms::default()).unwrap();
    assert_eq!(jobs.load(Ordering::SeqCst), 0);

    let mut real = Vec::new();
    for seed in 0..100 {
        let mut game = start.copy().with_seed(seed).with_backend(Box::new(Queued(jobs.clone())));
        game.collect(collecting).unwrap();
        while game.status() == Status::Ongoing {
            let chosen = game.choose("random").unwrap().unwrap();
            game.play(&chosen).unwrap();
        }
        game.verify_merges().unwrap();
        real.push([jobs.swap(0, Ordering::SeqCst), game.as_record().measurements.len()]);
    }
    for (place, spread) in [plan.jobs, plan.measurements].into_iter().enumerate() {
        let counts = || real.iter().map(|game| game[place] as f64);
        assert!(
            counts().filter(|count| (spread.p5..=spread.p95).contains(count)).count() >= 90,
            "{spread:?}"
        );
        assert!(counts().filter(|&count| count < spread.median).count() < 60, "{spread:?}");
        assert!(counts().filter(|&count| count > spread.median).count() < 60, "{spread:?}");
    }
}

#[test]
fn a_plan_counts_the_shots_that_were_asked_for_and_a_simulator_is_free() {
    let plan = json("plan checkers --backend noisy:ibm_fez --shots 1000 --games 50 --seed 1");
    assert_eq!(number(&plan["shots"]["p95"]), 1000.0 * number(&plan["measurements"]["p95"]));
    assert_facts(&plan, "cost.p95=0 seconds.median=0 within_limits=1 games=50", "a simulator");
    assert_facts(
        &json("plan checkers -o level=0 --backend sim --games 5"),
        "jobs.p95=0",
        "level 0",
    );
    Folder::new().refuses("plan checkers --backend sim --games 0", "--games must be");
}

#[test]
fn an_experiment_counts_measurements_and_sweeps_the_noise() {
    let words = "experiment checkers --games 30 --seed 1";
    let exact = json("experiment checkers --games 2000 --seed 1")["cells"][0].take();
    assert!((7.5..8.5).contains(&number(&exact["mean_measurements"])), "{exact}");
    let swept = json(&format!("{words} --backend noisy:iqm_garnet --noise-scale 0,1,8"));
    let cells = swept["cells"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(cells.iter().map(|cell| number(&cell["noise_scale"]))),
        [0.0, 1.0, 8.0]
    );
    assert!(
        cells[0]["rejected_shots"] == 0
            && cells
                .is_sorted_by(|a, b| number(&a["rejected_shots"]) < number(&b["rejected_shots"]))
    );
    assert!(
        (number(&cells[0]["mean_measurements"]) - number(&exact["mean_measurements"])).abs() < 2.0
    );
    Folder::new().refuses(&format!("{words} --backend sim --noise-scale 1,2"), "no noise to scale");
}
