//! Writes squares and moves. Listing a turn's moves is mostly this, and nested `write!`s are slow.

use std::fmt::{self, Display};

use super::{Move, Square};

const NAMES: &str = "\
    a1b1c1d1e1f1g1h1\
    a2b2c2d2e2f2g2h2\
    a3b3c3d3e3f3g3h3\
    a4b4c4d4e4f4g4h4\
    a5b5c5d5e5f5g5h5\
    a6b6c6d6e6f6g6h6\
    a7b7c7d7e7f7g7h7\
    a8b8c8d8e8f8g8h8";

/// The squares' names, with nothing between them.
pub fn write_squares(f: &mut fmt::Formatter<'_>, squares: &[Square]) -> fmt::Result {
    for &square in squares {
        let start = 2 * square as usize;
        f.write_str(&NAMES[start..start + 2])?;
    }
    Ok(())
}

/// A move as UCI has it, such as `e7e8q`.
pub fn write_move(f: &mut fmt::Formatter<'_>, chosen: Move) -> fmt::Result {
    write_squares(f, &[chosen.from, chosen.to])?;
    match chosen.promotion {
        Some(kind) => kind.fmt(f),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_square_has_the_name_that_cozy_chess_gives_it() {
        for square in Square::ALL {
            let ours = fmt::from_fn(|f| write_squares(f, &[square]));
            assert_eq!(ours.to_string(), square.to_string());
        }
    }
}
