//! A position and its moves as numbers, for agents that learn. `docs/learning.md` has the layout.
//!
//! Both are as one side sees them: for Black the board is turned round.

use super::{
    moves::{Jump, Move, PAIRS},
    position::Position,
    squares::Square,
};
use crate::Side;

/// Numbers for each square.
pub const PLANES: usize = 14;
/// Actions for each square: four steps or jumps from it, six splits from it and six merges to it.
pub const ACTIONS: usize = 16;

impl Position {
    /// A square's place, counting along each rank from a viewer's near left corner.
    fn place(&self, square: Square, viewer: Side) -> usize {
        let size = usize::from(self.settings.size);
        let place = usize::from(square.rank()) * size + usize::from(square.file());
        if viewer == Side::White { place } else { size * size - 1 - place }
    }

    /// Back left, back right, forward left or forward right.
    fn way(&self, from: Square, to: Square) -> usize {
        let way = 2 * usize::from(to.rank() > from.rank()) + usize::from(to.file() > from.file());
        if self.side == Side::White { way } else { 3 - way }
    }

    pub fn action(&self, chosen: Move) -> usize {
        let pair = |centre: Square, ends: [Square; 2]| {
            let [a, b] = ends.map(|end| self.way(centre, end));
            PAIRS.iter().take_while(|&&pair| pair != (a.min(b), a.max(b))).count()
        };
        let (square, kind) = match chosen {
            Move::Step { from, to } | Move::Jump(Jump { from, to }) => (from, self.way(from, to)),
            Move::Split { from, to } => (from, 4 + pair(from, to)),
            Move::Merge { from, to } => (to, 10 + pair(to, from)),
        };
        self.place(square, self.side) * ACTIONS + kind
    }

    /// Fills in the planes of each square.
    pub fn observe(&self, viewer: Side, squares: &mut [[f32; PLANES]]) {
        let mut blank = [0.0; PLANES];
        if self.settings.draw > 0 {
            blank[12] = (self.clock as f32 / self.settings.draw as f32).min(1.0);
        }
        blank[13] = f32::from(viewer == Side::Black);
        squares.fill(blank);
        let clusters = &self.clusters;
        let count = squares.len() as f32;
        let label = |first: Option<Square>| {
            first.map_or(0, |own| self.place(own, viewer) + 1) as f32 / count
        };
        for square in self.occupied() {
            let planes = &mut squares[self.place(square, viewer)];
            let is_theirs = self.owner(square) != viewer;
            planes[2 * usize::from(is_theirs) + usize::from(self.kings.has(square))] =
                clusters.chance(square).min(1.0) as f32;
            if let Some(cluster) = clusters.cluster_at(square) {
                let [missed, hit] = clusters.amplitudes(square);
                planes[4] = if is_theirs { -1.0 } else { 1.0 };
                planes[5..9].copy_from_slice(
                    &[missed.re, missed.im, hit.re, hit.im]
                        .map(|part| part.clamp(-1.0, 1.0) as f32),
                );
                planes[9] = label(clusters.squares_of(cluster).first());
                planes[10] = f32::from(clusters.is_captor(square));
            }
            planes[11] = f32::from(self.chain == Some(square));
        }
    }
}
