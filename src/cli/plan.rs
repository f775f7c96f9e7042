//! `ketboard plan`

use ketboard_games::agents::Agent;
use ketboard_workflows::{
    Result,
    backends::open_backend,
    plan::{PlanRequest, plan},
};

use super::{
    output::Output,
    paying::LimitArgs,
    person::Person,
    position::{CollectingArgs, MeasuringArgs, PositionArgs},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    position: PositionArgs,
    /// The backend that the game would be played on
    #[arg(long)]
    backend: String,
    /// Who plays White; a person is taken to move at random [default: random]
    #[arg(long, value_name = "AGENT")]
    white: Option<Agent>,
    /// Who plays Black [default: random]
    #[arg(long, value_name = "AGENT")]
    black: Option<Agent>,
    /// How many games to simulate [default: 400, or fewer if they are slow]
    #[arg(long, value_name = "N")]
    games: Option<usize>,
    #[command(flatten)]
    collecting: CollectingArgs,
    #[command(flatten)]
    measuring: MeasuringArgs,
    /// Accepted so that the flags of `play` can be copied; a plan buys nothing
    #[arg(long, short, hide = true)]
    yes: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: Args, out: Output) -> Result {
    let request = PlanRequest {
        position: args.position.position()?,
        measuring: args.measuring.measuring(),
        collecting: args.collecting.collecting(),
        white: args.white,
        black: args.black,
        games: args.games,
    };
    let terms = args.limits.terms_of(Person { yes: false });
    let plan = plan(&request, &mut *open_backend(&args.backend, &terms)?, &terms)?;
    if out.json { out.print_json(&plan) } else { out.say(plan.text()) }
}
