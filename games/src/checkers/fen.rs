//! Reads starting positions such as `W:Wc3,Ke3:Bd4`.

use super::{notation::read_square, settings::Setup, squares::Squares};
use crate::Side;

const FORM: &str = "it needs the side to move and each side's pieces, as in W:Wc3,Ke3:Bd4";

pub fn read(fen: &str, size: u8) -> Result<Setup, String> {
    let fen: String = fen.to_lowercase().split_whitespace().collect();
    let mut fields: Vec<&str> = fen.trim_matches(['"', '.']).split(':').collect();
    // PDN may end with counts of half-moves and of full moves, as in `:H0:F1`.
    fields.retain(|field| {
        field.strip_prefix(['h', 'f']).is_none_or(|count| count.parse::<u32>().is_err())
    });
    // With square numbers the text is PDN's, whose Black moves first and so is our White.
    let items = fields.iter().flat_map(|field| field.get(1..).unwrap_or_default().split(','));
    let numbered = size == 8
        && items
            .map(|item| item.trim_start_matches('k'))
            .any(|item| item.starts_with(|c: char| c.is_ascii_digit()));
    let side_of = |letter: &str| match letter {
        "w" | "b" => Ok(if (letter == "w") != numbered { Side::White } else { Side::Black }),
        _ => Err(FORM),
    };
    let [turn, first, second] = fields[..] else { return Err(FORM.into()) };
    let mut setup = Setup { sides: [Squares::NONE; 2], kings: Squares::NONE, side: side_of(turn)? };
    if first.get(..1) == second.get(..1) {
        return Err("it needs one list of pieces for W and one for B".into());
    }
    for list in [first, second] {
        let (letter, items) = list.split_at_checked(1).unwrap_or_default();
        let side = side_of(letter)? as usize;
        for item in items.split(',').filter(|item| !item.is_empty()) {
            // On large boards `k3` is a square, and `kk3` a king on it.
            let king = item
                .strip_prefix('k')
                .filter(|rest| numbered || rest.starts_with(char::is_alphabetic));
            for square in read_run(king.unwrap_or(item), size)? {
                if (setup.sides[0] | setup.sides[1]).has(square) {
                    return Err(format!("{square} is listed twice"));
                }
                setup.sides[side] = setup.sides[side] | square;
                setup.kings = if king.is_some() { setup.kings | square } else { setup.kings };
            }
        }
    }
    Ok(setup)
}

/// One square, or a run of PDN numbers such as `1-12`.
fn read_run(text: &str, size: u8) -> Result<Squares, String> {
    match text.split_once('-').map(|(first, last)| (first.parse::<u8>(), last.parse::<u8>())) {
        Some((Ok(first), Ok(last))) if first <= last => {
            (first..=last).map(|number| read_square(&number.to_string(), size)).collect()
        }
        _ => read_square(text, size).map(Squares::from),
    }
}
