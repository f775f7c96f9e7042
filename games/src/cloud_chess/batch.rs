//! Which questions can share a job, because no answer among them can change another's odds.

use super::state::{Phase, Position, Question};
use crate::chess::BitBoard;

impl Position {
    /// The waiting question, and as many of the next as no earlier answer can affect.
    ///
    /// A cloud changes only when a piece lands on one of its squares. That may be an asked cloud,
    /// or one that such landings squeeze onto its last square.
    pub fn questions(&self) -> Vec<Question<'_>> {
        let mut questions = Vec::<Question>::new();
        // The pieces that may have landed by now, and where.
        let mut landers = Vec::new();
        let mut landings = BitBoard::EMPTY;
        for (place, cloud) in self.army.clouds().filter(|&(place, _)| place >= self.next) {
            let squares = self.asked_of(place, cloud);
            let is_asked = !cloud.squares.is_disjoint(squares);
            let may_settle =
                matches!(self.phase, Phase::Collapse(_)) && self.settings.settle.is_some();
            if !cloud.squares.is_disjoint(landings) && (is_asked || may_settle) {
                break;
            } else if !is_asked {
                continue;
            }
            questions.push(Question { place, cloud, squares });
            landers.push(place);
            landings |= cloud.squares & squares;
            loop {
                // An asked cloud that misses keeps only its other squares.
                let left = |place: usize, all: BitBoard| {
                    questions
                        .iter()
                        .find(|asked| asked.place == place)
                        .map_or(all, |asked| all - asked.squares)
                };
                let squeezed = self
                    .army
                    .clouds()
                    .map(|(place, cloud)| (place, left(place, cloud.squares)))
                    .find(|&(place, left)| {
                        let others = landers.len() - usize::from(landers.contains(&place));
                        let is_new = !left.is_subset(landings)
                            || !left.is_empty() && !landers.contains(&place);
                        is_new && (left - landings).len() <= 1 && left.len() as usize <= others + 1
                    });
                let Some((place, left)) = squeezed else { break };
                if !landers.contains(&place) {
                    landers.push(place);
                }
                landings |= left;
            }
        }
        questions
    }
}
