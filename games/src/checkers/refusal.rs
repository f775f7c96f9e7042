//! Names the rule that an illegal move breaks.

use super::{moves::Move, position::Position, squares::Square};
use crate::{Side, State, Status, Turn};

/// The list of legal moves decides. The rest of this file only explains.
pub fn check(position: &Position, tried: Move) -> Result<(), String> {
    let mut legal = Vec::new();
    position.moves(&mut legal);
    if legal.contains(&tried) {
        return Ok(());
    }
    match position.turn() {
        Turn::Over(Status::Draw) => {
            let moves = position.settings.draw;
            return Err(format!(
                "the game is over, drawn after {moves} moves without a capture (the option draw=0 lifts that rule)"
            ));
        }
        Turn::Over(_) => return Err(format!("the game is over, and {} has won", !position.side)),
        _ => by_itself(position, tried)?,
    }
    let jumps = legal.iter().take(8).map(Move::to_string).collect::<Vec<_>>().join(" or ");
    Err(match position.chain {
        Some(square) => format!("the piece on {square} must jump on: {jumps}"),
        None => format!("a jump is compulsory: {jumps}"),
    })
}

/// The rules that a move can break whatever other moves there are.
fn by_itself(position: &Position, tried: Move) -> Result<(), String> {
    let level = position.settings.level;
    match tried {
        Move::Step { from, to } => travel(position, from, to, 1),
        Move::Jump(jump) => {
            travel(position, jump.from, jump.to, 2)?;
            let enemy = position.sides[!position.side as usize].has(jump.over());
            require(enemy, || {
                format!(
                    "a jump must cross an enemy piece, and {} has none on {}",
                    !position.side,
                    jump.over()
                )
            })
        }
        Move::Split { from, to } => {
            require(level >= 1, || {
                "splits need level 1 or higher, and this game is at level 0".into()
            })?;
            require(to[0] != to[1], || "a split needs two different targets".into())?;
            to.into_iter().try_for_each(|to| travel(position, from, to, 1))
        }
        Move::Merge { from: [a, b], to } => {
            require(level == 3, || {
                format!("merges need level 3, and this game is at level {level}")
            })?;
            require(a != b, || "a merge needs two different sources".into())?;
            [a, b].into_iter().try_for_each(|from| travel(position, from, to, 1))?;
            let clusters = &position.clusters;
            let one_piece =
                clusters.squares.has(a) && clusters.squares.has(b) && clusters.same_piece(a, b);
            require(one_piece, || {
                format!(
                    "only parts of the same piece can merge, and {a} and {b} are different pieces"
                )
            })?;
            require(position.kings.has(a) == position.kings.has(b), || {
                "a king's part cannot merge with a man's".into()
            })
        }
    }
}

fn travel(position: &Position, from: Square, to: Square, steps: u8) -> Result<(), String> {
    let side = position.side;
    require(position.occupied().has(from), || format!("there is no piece on {from}"))?;
    require(position.owner(from) == side, || {
        format!("the piece on {from} is {}'s, and it is {side}'s turn", !side)
    })?;
    require(from.steps_to(to) == Some(steps), || match steps {
        1 => format!("a piece moves one square diagonally, and {to} is not next to {from}"),
        _ => format!(
            "a jump lands two squares away on a diagonal, and {to} is not that far from {from}"
        ),
    })?;
    let forward = (to.rank() > from.rank()) == (side == Side::White);
    require(forward || position.kings.has(from), || {
        format!("only kings move backward, and the piece on {from} is a man")
    })?;
    require(!position.clusters.squares.has(to), || {
        format!("a target must be certainly empty, and {to} is a quantum square")
    })?;
    require(!position.occupied().has(to), || {
        format!("a target must be empty, and {to} is occupied")
    })
}

fn require(holds: bool, rule: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule()) }
}
