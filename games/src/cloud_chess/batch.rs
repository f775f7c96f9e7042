//! Which questions share a job: those whose odds no earlier answer can change, and then those that
//! may follow them.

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

    /// For each later cloud that this phase may ask, a question fine enough to answer whatever it is
    /// asked then. It tells apart the squares that the cloud may have lost by that time, too.
    pub fn questions_ahead(&self) -> Vec<Question<'_>> {
        let waiting = self.questions();
        let Some(last) = waiting.last().map(|question| question.place) else { return Vec::new() };
        let mut landings =
            Vec::from_iter(waiting.iter().map(|own| own.cloud.squares & own.squares));
        let mut ahead = Vec::new();
        for (place, cloud) in self.army.clouds().filter(|&(place, _)| place > last) {
            // At worst, each earlier piece lands where this one is likeliest to be.
            let mut left = cloud.squares;
            for squares in &landings {
                let within = (*squares & left).into_iter();
                let likeliest = within.max_by(|&a, &b| cloud.chance(a).total_cmp(&cloud.chance(b)));
                left -= likeliest.into_iter().collect();
            }
            let may_settle = matches!(self.phase, Phase::Collapse(_))
                && self.settings.settle.is_some_and(|settle| {
                    let least_left = cloud.chance_on(left);
                    cloud.chances().any(|(_, chance)| chance >= settle * least_left - 1e-9)
                });
            let asked = if may_settle { BitBoard::FULL } else { self.asked_of(place, cloud) };
            if cloud.squares.is_disjoint(asked) {
                continue;
            }
            let mut squares = landings.iter().fold(asked, |all, more| all | *more);
            if (cloud.squares - squares).len() == 1 {
                squares = BitBoard::FULL;
            }
            ahead.push(Question { place, cloud, squares });
            landings.push(cloud.squares & asked);
        }
        ahead
    }
}
