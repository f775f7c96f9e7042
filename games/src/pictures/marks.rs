//! What a board's picture may show on top of its pieces.

use crate::{Board, Term};

const ARROW: &str = "#d9480f";

/// Arrows, and dials for phases.
#[derive(Default)]
pub struct Marks {
    /// Each from one square to another.
    pub arrows: Vec<[String; 2]>,
    /// The terms from which uncertain pieces take their phases.
    pub terms: Vec<Term>,
}

impl Marks {
    /// `centre` finds a file and a rank in the picture.
    pub(super) fn svg(&self, board: &Board, centre: impl Fn(usize, usize) -> [f64; 2]) -> String {
        let mut drawn = String::new();
        for [from, to] in &self.arrows {
            if let Some((from, to)) = board.place_of(from).zip(board.place_of(to)) {
                drawn += &arrow(centre(from.0, from.1), centre(to.0, to.1));
            }
        }
        for piece in board.pieces.iter().filter(|piece| piece.quantum) {
            if let Some(phase) = piece.phase(&self.terms) {
                let [x, y] = centre(piece.file, piece.rank);
                drawn += &dial([x + 16.0, y - 16.0], phase);
            }
        }
        drawn
    }
}

fn arrow([x, y]: [f64; 2], [to_x, to_y]: [f64; 2]) -> String {
    let tip = (to_x - x).hypot(to_y - y) - 16.0;
    let degrees = (to_y - y).atan2(to_x - x).to_degrees();
    format!(
        r#"<path class="arrow" transform="translate({x} {y}) rotate({degrees:.1})" d="M8 -2.5H{:.1}v-5.5l13 8l-13 8v-5.5H8z" fill="{ARROW}" opacity="0.8"/>"#,
        tip - 13.0
    )
}

/// Its hand points right at 0°, and turns anticlockwise, as on the complex plane.
fn dial([x, y]: [f64; 2], phase: f64) -> String {
    let degrees = phase.to_degrees().round().rem_euclid(360.0).abs();
    format!(
        r##"<g class="phase" transform="translate({x} {y})" stroke="#1f2430"><title>{degrees}°</title><circle r="7.5" fill="#fff"/><path d="M0 0H7.5" stroke-width="2" transform="rotate(-{degrees})"/></g>"##
    )
}

impl Board {
    /// The file and the rank of the square with this name.
    fn place_of(&self, name: &str) -> Option<(usize, usize)> {
        let is_it = |&(file, rank): &(usize, usize)| match &self.layout {
            Some(layout) => {
                layout.rows.get(rank).and_then(|row| row.get(file)).is_some_and(|own| own == name)
            }
            None => name == format!("{}{}", Self::file_name(file), rank + 1),
        };
        (0..self.size).flat_map(|file| (0..self.size).map(move |rank| (file, rank))).find(is_it)
    }
}
