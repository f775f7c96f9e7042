//! The posterior over worlds, for an opponent who picks evenly among its legal moves.

use super::{
    report::{Cause, Observation, RefereeReport, Targets, targets_after_pass},
    world::World,
};
use crate::{
    Side,
    chess::{self, BitBoard, Position},
};

/// Worlds with their weights.
pub type Worlds = Vec<(World, f64)>;

/// A report, made ready to be held against many worlds.
struct ReportTest<'a> {
    report: &'a RefereeReport,
    player: Side,
    /// Where the opponent's pieces may be.
    allowed: BitBoard,
}

impl<'a> ReportTest<'a> {
    fn of(report: &'a RefereeReport, player: Side) -> Self {
        Self {
            report,
            player,
            allowed: report.unseen_squares(player) | report.visible_board(player).side(!player),
        }
    }

    /// Whether a world would show the same pieces, captures and check.
    #[inline]
    fn looks_right(&self, world: &World, position: &Position) -> bool {
        let Self { report, player, allowed } = *self;
        position.side(!player).is_subset(allowed)
            && position.side(player) == report.own.side(player)
            && world.includes(&report.visible)
            && position.is_in_check(player) == report.check
    }

    /// The legal moves that the player must now have, if the report's changes fit a world at all.
    fn expected(&self, before: &Position) -> Option<Targets> {
        let report = self.report;
        let passed = targets_after_pass(*before, self.player);
        let had = |change: &chess::Move| passed[change.from as usize].has(change.to);
        (report.lost.iter().all(had) && !report.gained.iter().any(had)).then_some(())?;
        let mut now = passed;
        for lost in &report.lost {
            now[lost.from as usize] -= lost.to.bitboard();
        }
        for gained in &report.gained {
            now[gained.from as usize] |= gained.to.bitboard();
        }
        let captured = before.side(self.player) - report.own.side(self.player);
        let is_idle =
            |squares: BitBoard| squares.into_iter().all(|from| now[from as usize].is_empty());
        (is_idle(captured) && is_idle(before.side(self.player)) == report.is_stuck).then_some(now)
    }

    /// Adds a world's successors by the opponent's moves that fit the report.
    fn expand(
        &self,
        (world, weight): (World, f64),
        before: &Position,
        mover: Option<usize>,
        out: &mut Worlds,
    ) {
        let player = self.player;
        let first = out.len();
        let source = mover.and_then(|place| world.get(place)).map(|piece| piece.square);
        let mut expected = None;
        let mut moves = 0;
        for reach in before.reaches(!player, BitBoard::FULL) {
            for chosen in reach.moves(reach.safe) {
                moves += 1;
                if source.is_some_and(|source| source != chosen.from) {
                    continue;
                }
                let (next, after) = world.after(before, !player, chosen);
                if !self.looks_right(&next, &after) {
                    continue;
                }
                let Some(now) = expected.get_or_insert_with(|| self.expected(before)) else {
                    return;
                };
                if after
                    .reaches(player, BitBoard::FULL)
                    .all(|reach| reach.safe == now[reach.from as usize])
                {
                    out.push((next, weight));
                }
            }
        }
        for successor in &mut out[first..] {
            successor.1 /= f64::from(moves);
        }
    }
}

/// The worlds that fit an observation, merged and rescaled. `last` is the latest report before it.
pub fn update(
    worlds: &[(World, f64)],
    last: &RefereeReport,
    observation: &Observation,
    player: Side,
) -> Worlds {
    let mut next = Worlds::new();
    let each = worlds.iter().copied();
    let position = |world: &World| world.beside(last.own, !player);
    match observation {
        Observation::Refused(refused) => {
            next.extend(each.filter(|(world, _)| !position(world).allows(player, *refused)))
        }
        Observation::Shown(place, shown) => next.extend(
            each.filter(|(world, _)| world.get(*place).is_some_and(|own| shown.contains(&own))),
        ),
        Observation::Report(report) => {
            let test = ReportTest::of(report, player);
            match report.cause {
                Cause::Start => {
                    next.extend(each.filter(|(world, _)| test.looks_right(world, &position(world))))
                }
                Cause::Opponent(mover) => {
                    for entry in each {
                        test.expand(entry, &position(&entry.0), mover, &mut next);
                    }
                }
                Cause::Own(chosen) => next.extend(each.filter_map(|(world, weight)| {
                    let before = position(&world);
                    let (world, after) = world.after(&before, !player, chosen);
                    let fits = test.looks_right(&world, &after)
                        && (0..)
                            .zip(report.standing)
                            .all(|(place, stands)| world.get(place).is_some() == stands)
                        && before.allows(player, chosen)
                        && after.legal(!player).next().is_none() == report.is_stuck;
                    fits.then_some((world, weight))
                })),
            }
        }
    }
    merged(next)
}

/// Two samples of the same odds as one, in which each counts by its size.
pub fn pooled(first: Worlds, second: Worlds) -> Worlds {
    let mut all = Worlds::new();
    for sample in [first, second] {
        let size = sample.len() as f64;
        all.extend(sample.into_iter().map(|(world, weight)| (world, weight * size)));
    }
    merged(all)
}

/// Each world once, with weights that add up to 1.
fn merged(mut worlds: Worlds) -> Worlds {
    worlds.sort_unstable_by_key(|(world, _)| world.order());
    worlds.dedup_by(|other, kept| {
        let is_same = other.0 == kept.0;
        if is_same {
            kept.1 += other.1;
        }
        is_same
    });
    let total: f64 = worlds.iter().map(|entry| entry.1).sum();
    // A weight that underflows would rule out a world that can be the true one.
    for entry in worlds.iter_mut() {
        entry.1 = (entry.1 / total).max(1e-290);
    }
    worlds
}

/// Systematic resampling: `draws` evenly spaced points, the first of them `offset` of a step in.
pub fn thin(worlds: &mut Worlds, draws: usize, offset: f64) {
    let total = worlds.iter().map(|entry| entry.1).sum::<f64>();
    let mut sum = 0.0;
    let mut drawn = 0.0;
    worlds.retain_mut(|(_, weight)| {
        sum += *weight;
        let reached = (sum / total * draws as f64 - offset).ceil().clamp(0.0, draws as f64);
        *weight = (reached - std::mem::replace(&mut drawn, reached)) / draws as f64;
        *weight > 0.0
    });
    worlds.shrink_to_fit();
}
