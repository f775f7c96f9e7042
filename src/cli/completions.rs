//! `ketboard completions`

use clap::{Arg, CommandFactory, builder::PossibleValuesParser};
use clap_complete::Shell;
use ketboard_circuits::Device;
use ketboard_games::GAMES;
use ketboard_workflows::Result;
use serde_json::json;

use super::{Cli, output::Output};

#[derive(clap::Args)]
#[command(after_help = "Try:  source <(ketboard completions bash)")]
pub struct Args {
    /// The shell to write it for
    shell: Shell,
}

/// These arguments take any text, so the common values are added only for the script.
fn with_suggestions(argument: Arg) -> Arg {
    let words = |words: &[&str]| Vec::from_iter(words.iter().map(|&word| word.to_owned()));
    let values = match argument.get_id().as_str() {
        "words" | "game" => GAMES.iter().map(|row| row.about.name.to_owned()).collect(),
        "white" | "black" | "agents" => words(&["human", "random", "mcts", "search", "stockfish"]),
        "device" => Device::built_in_names().map(String::from).collect(),
        "backend" | "backends" | "fallback" => {
            let noisy = Device::built_in_names().map(|name| format!("noisy:{name}"));
            words(&["sim", "manual"]).into_iter().chain(noisy).collect()
        }
        _ => return argument,
    };
    argument.value_parser(PossibleValuesParser::new(values))
}

pub fn run(Args { shell }: Args, out: Output) -> Result {
    let mut command = Cli::command().mut_subcommands(|own| own.mut_args(with_suggestions));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "ketboard", &mut script);
    let script = String::from_utf8_lossy(&script);
    if out.json { out.print_json(&json!({ "script": script })) } else { out.say(script) }
}
