//! `ketboard review`

use std::path::PathBuf;

use ketboard_backends::BackendName;
use ketboard_workflows::{
    Result, backends,
    review::{ReviewRequest, review},
    session::Session,
};

use super::{
    output::Output, own_games, paying::Paying, position::MeasuringArgs, reports::Destinations,
    run::shots,
};

#[derive(clap::Args)]
pub struct Args {
    /// A saved game
    record: PathBuf,
    /// For a game of your own: the Python file with its rules
    #[arg(long, value_name = "FILE")]
    game: Option<String>,
    /// Run the game's measurements and merges again on this backend, in one job; give several
    #[arg(long = "backend", value_name = "BACKEND", num_args = 1..)]
    backends: Vec<String>,
    /// Shots of each circuit on those backends
    #[arg(long, default_value_t = ReviewRequest::default().shots, value_parser = shots, requires = "backends")]
    shots: usize,
    #[command(flatten)]
    measuring: MeasuringArgs,
    #[command(flatten)]
    destinations: Destinations,
    #[command(flatten)]
    paying: Paying,
}

pub fn run(args: Args, out: Output) -> Result {
    let names =
        args.backends.iter().map(|name| name.parse()).collect::<Result<Vec<BackendName>, _>>()?;
    let mut inputs = vec![args.record.as_path()];
    inputs.extend(names.iter().filter_map(BackendName::device_file));
    args.destinations.check(inputs, None, out)?;

    let session = Session::open_among(&args.record, &own_games::with_named(&args.game)?)?;
    let terms = args.paying.terms();
    let backends =
        names.iter().map(|name| backends::open(name, &terms)).collect::<Result<_, _>>()?;
    let request = ReviewRequest { shots: args.shots, measuring: args.measuring.measuring() };
    let review = review(&session, &request, backends, &terms)?;
    args.destinations.send(&*review, out)?;
    review.confirm().map(drop)
}
