//! The command line: it parses, calls a workflow and prints, with a file for each command.

mod arena;
#[cfg(feature = "cloud")]
mod bank;
mod check;
mod circuit;
mod circuit_formats;
mod compare;
mod completions;
mod decode;
mod devices;
mod engine;
mod explain;
mod games;
mod human;
mod inquiries;
#[cfg(feature = "cloud")]
mod jobs;
mod kets;
mod legal;
mod one_move;
mod output;
mod own_games;
mod paying;
mod person;
mod plan;
mod play;
mod position;
mod prompt;
#[cfg(feature = "cloud")]
mod providers;
#[cfg(not(feature = "cloud"))]
#[path = "no_providers.rs"]
mod providers;
mod remedies;
mod reports;
mod review;
mod run;
mod serve;
mod show;
mod signals;
mod stopping;
mod waiting;

use std::ffi::OsString;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};
use ketboard_games::GameType;
use ketboard_workflows::Error;
use output::Output;

/// Quantum board games, played on quantum computers
#[derive(Parser)]
#[command(name = "ketboard", version, after_help = "Try:  ketboard play checkers --explain")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON, and nothing else, on standard output
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Play a game, or go on with a saved one
    Play(play::Args),
    /// Foretell what a whole game will cost on a backend
    Plan(plan::Args),
    /// Report what noise did to a saved game
    Review(review::Args),
    /// Show a position
    Show(show::Args),
    /// Print the circuits that would measure a position
    Circuit(circuit::Args),
    /// Run an OpenQASM 2 or 3 program
    Run(run::Args),
    /// Turn counts obtained elsewhere into boards
    Decode(decode::Args),
    /// Compare backends with the exact odds, and with each other
    Compare(compare::Args),
    /// Play many games, and report their length, branching and results
    Experiment(arena::ExperimentArgs),
    /// Rate agents by a round robin
    Tournament(arena::TournamentArgs),
    /// Serve games as JSON Lines on standard input and output
    Engine(engine::Args),
    /// Serve the web page: play, see the circuits, and take the lessons
    Serve(serve::Args),
    /// Grade students' answers to a lesson
    Check(check::Args),
    /// List the games and their options
    Games,
    /// List devices, describe one, or check a login
    Devices(devices::Args),
    /// List, fetch and cancel jobs at providers
    #[cfg(feature = "cloud")]
    Jobs(jobs::Args),
    /// Fill and list stores of shots that are taken ahead of play
    #[cfg(feature = "cloud")]
    Bank(bank::Args),
    /// Print a script that makes a shell complete these commands
    Completions(completions::Args),
}

/// The command line, and where each of its command's words was typed.
fn parse(arguments: impl IntoIterator<Item = OsString>) -> clap::error::Result<(Cli, ArgMatches)> {
    let mut matches = Cli::command().try_get_matches_from(arguments)?;
    let cli = Cli::from_arg_matches(&matches)?;
    let (_, typed) = matches.remove_subcommand().unwrap_or_default();
    Ok((cli, typed))
}

/// Runs the command line, whose first argument is the program's name, and returns its exit code.
/// It offers these `games` beside the built-in ones, and with a `loader` files of Python too.
pub fn run(
    arguments: impl IntoIterator<Item = OsString>,
    games: &[&'static GameType],
    loader: Option<own_games::Loader>,
) -> u8 {
    own_games::offer(games, loader);
    let (cli, typed) = match parse(arguments) {
        Ok(parsed) => parsed,
        Err(error) => {
            _ = error.print();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    let out = Output::new(cli.json);
    let result = match cli.command {
        Command::Play(args) => play::run(args, out),
        Command::Plan(args) => plan::run(args, out),
        Command::Review(args) => review::run(args, out),
        Command::Show(args) => show::run(args, out),
        Command::Circuit(args) => circuit::run(args, out),
        Command::Run(args) => run::run(args, out),
        Command::Decode(args) => decode::run(args, out),
        Command::Compare(args) => compare::run(args, &typed, out),
        Command::Experiment(args) => arena::experiment(args, out),
        Command::Tournament(args) => arena::tournament(args, out),
        Command::Engine(args) => engine::run(args, out),
        Command::Serve(args) => serve::run(args, out),
        Command::Check(args) => check::run(args, out),
        Command::Games => games::run(out),
        Command::Devices(args) => devices::run(args, out),
        #[cfg(feature = "cloud")]
        Command::Jobs(args) => jobs::run(args, out),
        #[cfg(feature = "cloud")]
        Command::Bank(args) => bank::run(args, out),
        Command::Completions(args) => completions::run(args, out),
    };
    signals::wait_for_action();
    let result = match result.map_err(remedies::worded) {
        Err(Error::DryRun(requests)) => output::dry_run(&requests, out),
        other => other,
    };
    match result {
        Ok(()) => 0,
        Err(error) if output::has_no_reader(&error) => 0,
        Err(Error::Interrupted(message)) => {
            output::note(format!("\n{message}"));
            1
        }
        Err(error) => {
            output::complain(&error);
            stopping::advise(false);
            if matches!(error, Error::Input(_) | Error::Declined(_)) { 2 } else { 1 }
        }
    }
}
