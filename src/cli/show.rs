//! `ketboard show`

use ketboard_workflows::{Result, refuse, session::Session};

use super::{legal, output::Output, position::Setting};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Svg,
}

#[derive(clap::Args)]
pub struct Args {
    /// Show the board before the first move and after each (with --json, as JSON Lines)
    #[arg(long)]
    trace: bool,
    /// How to draw the board
    #[arg(long, default_value = "text")]
    format: Format,
    /// In SVG, draw the last move's arrows
    #[arg(long)]
    arrows: bool,
    /// In SVG, give each uncertain piece a dial with its phase
    #[arg(long)]
    phases: bool,
    #[command(flatten)]
    setting: Setting,
}

pub fn run(args: Args, out: Output) -> Result {
    if (args.arrows || args.phases) && args.format != Format::Svg {
        return refuse("--arrows and --phases are drawn only with --format svg");
    }
    let session = args.setting.session()?;
    print(&session, &args, out)?;
    session.confirm().map(drop)
}

fn print(session: &Session, args: &Args, out: Output) -> Result {
    let svg = |session: &Session| session.annotated_svg(args.arrows, args.phases);
    let show = |session: &Session| match (args.format, out.json) {
        (format, true) => {
            let mut fields = session.to_json();
            if format == Format::Svg {
                fields.insert("svg".to_owned(), svg(session)?.into());
            }
            out.print_json(&fields)
        }
        (Format::Svg, _) if args.trace => {
            refuse("an SVG holds one board; add --json to get one for each move")
        }
        (Format::Svg, _) => out.say(svg(session)?),
        (Format::Text, _) => {
            if let Some(last) = session.moves().last() {
                out.say(format!("After {}. {last}", session.moves().len()))?;
            }
            let view = session.view(None);
            out.say(view.text(out.screen))?;
            out.say(if args.trace {
                String::new()
            } else {
                legal::moves(session, &view.legal, out)
            })
        }
    };
    if args.trace { session.trace(session.moves().len(), show).map(drop) } else { show(session) }
}
