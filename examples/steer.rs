//! A puzzle for one player: steer a merge by phases. It shows how to make a game of your own in Rust.
//!
//! A piece is split over two paths, and a sheet of glass on the left one delays it. Turn the paths'
//! phases until the two parts agree, and then merge them. You win if the piece is found on the goal.
//!
//! `cargo run --example steer` lets search solve it. With arguments it is the whole `ketboard` command,
//! as in `cargo run --example steer -- play steer`, or `-- serve`.

#![expect(clippy::print_stdout, reason = "an example shows its results")]

use std::{f64::consts::FRAC_PI_4, process::ExitCode};

use ketboard::{Error, GameType, Rules, Session, Side, Status, World, WorldError};

/// The glass's delay, in eighths of a turn.
const GLASS: f64 = 3.0;

/// The rules, and the part of the position that is classical.
#[derive(Clone)]
pub struct Steer {
    turns_left: u32,
    status: Status,
}

impl Default for Steer {
    fn default() -> Self {
        Self { turns_left: 4, status: Status::Ongoing }
    }
}

impl Rules for Steer {
    fn name(&self) -> String {
        "steer".into()
    }

    fn summary(&self) -> String {
        "turn the phases of two paths, until a merge brings the piece to the goal".into()
    }

    fn world(&self) -> Result<World, WorldError> {
        World::grid([["", "start", ""], ["left", "", "right"], ["", "goal", ""]], ["piece"])
    }

    fn start(&mut self, world: &mut World) -> Result<(), WorldError> {
        world.place("start", None)?;
        world.split("start", "left", "right")?;
        world.phase("left", GLASS * FRAC_PI_4)
    }

    fn moves(&self, _: &World) -> Result<Vec<String>, WorldError> {
        let moves = ["merge", "turn left", "turn right", "peek"];
        let allowed = if self.turns_left > 0 { &moves[..] } else { &moves[..1] };
        Ok(allowed.iter().map(|&text| text.into()).collect())
    }

    fn play(&mut self, world: &mut World, chosen: &str) -> Result<(), WorldError> {
        self.turns_left = self.turns_left.saturating_sub(1);
        match chosen {
            "turn left" => world.phase("left", FRAC_PI_4),
            "turn right" => world.phase("right", FRAC_PI_4),
            // Once the path is known, nothing interferes, and a merge is a coin flip.
            "peek" => world.measure(&["left"]).map(drop),
            _ => {
                world.merge("left", "right", "goal")?;
                let has_arrived = world.measure(&["goal"])?["goal"].is_some();
                self.status = if has_arrived { Status::White } else { Status::Black };
                Ok(())
            }
        }
    }

    fn status(&self, _: &World) -> Result<Status, WorldError> {
        Ok(self.status)
    }

    fn turn(&self, _: &World) -> Result<Side, WorldError> {
        Ok(Side::White)
    }
}

fn main() -> Result<ExitCode, Error> {
    let steer = GameType::of_rules(Steer::default())?;
    if std::env::args_os().len() > 1 {
        return Ok(ketboard::command_line(&[steer]));
    }
    let mut game = Session::of(steer)?;
    while let Some(chosen) = game.choose("search")? {
        println!(
            "A merge now could give {:.3?}. Search plays `{chosen}`.",
            game.outcomes("merge")?
        );
        game.play(&chosen)?;
    }
    println!("{game}");
    Ok(ExitCode::SUCCESS)
}
