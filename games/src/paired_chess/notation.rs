//! Reads turns, in our spelling, in SAN or in the source's, and says why one is illegal.

use super::{
    halves::{Candidate, Half, Move, Scan, candidates},
    state::{Phase, Position},
};
use crate::chess::{
    self, Kind,
    notation::{Origin, Pattern, bare, only, readings},
    refusal::{OVER, why_not},
};

impl Position {
    pub fn read(&self, text: &str) -> Result<Move, String> {
        if self.phase != Phase::Choose {
            return Err(OVER.into());
        }
        if text.split('+').any(|part| bare(part).contains("0.")) {
            return Err(
                "the halves of a pair are always equally likely, so a weight must be 0.5".into()
            );
        }
        let scans = self.scans();
        let all = candidates(&scans);
        let parts = text.split('+').filter(|part| part.contains(char::is_alphanumeric));
        let halves = parts
            .take(3)
            .map(|part| self.read_half(part, &scans, &all))
            .collect::<Result<Vec<_>, _>>()?;
        match halves[..] {
            [one] if one.is_sure => Ok(Move(one.half, None)),
            [one] => Err(format!(
                "not every world can play {0}, so it needs a partner, as in {0}+MOVE",
                one.half
            )),
            [a, b] if a.half == b.half => Err("the two halves of a pair must differ".into()),
            [a, b] if a.pairs_with(b) => Ok(Move::pair(a.half, b.half)),
            [a, b] if a.is_sure == b.is_sure => Err("some world can play neither half".into()),
            [a, b] => {
                let (sure, other) = if a.is_sure { (a.half, b.half) } else { (b.half, a.half) };
                Err(format!(
                    "{other} is conditional, so its partner must be safe in every world, and {sure} may leave the king attacked"
                ))
            }
            _ => Err("a turn is one move, or two joined by `+`".into()),
        }
    }

    fn read_half<'a>(
        &self,
        text: &str,
        scans: &[Scan],
        all: &'a [Candidate],
    ) -> Result<&'a Candidate, String> {
        let patterns = readings(text)?;
        let fits = |pattern: Pattern, half: Half| {
            let worlds = scans.iter().zip(self.worlds.positions());
            worlds.map(move |(scan, position)| {
                scan.fit(half).is_some_and(|(own, _)| pattern.fits(position, own))
            })
        };
        let fitting = |pattern: Pattern| {
            let (gathering, plain): (Vec<Half>, _) = all
                .iter()
                .map(|candidate| candidate.half)
                .partition(|half| matches!(half, Half::Gathering { .. }));
            let gathers = |half: &Half| fits(any_pawn(pattern), *half).all(|fits| fits);
            match gathering.into_iter().find(gathers) {
                Some(half) => vec![half],
                None => {
                    plain.into_iter().filter(|&half| fits(pattern, half).any(|fits| fits)).collect()
                }
            }
        };
        let half = only(&patterns, fitting)?;
        all.iter()
            .find(|candidate| Some(candidate.half) == half)
            .ok_or_else(|| self.why_not(patterns[0]))
    }

    /// The fault in the world that comes nearest to playing a move.
    fn why_not(&self, pattern: Pattern) -> String {
        let has_mover = |position: &&chess::Position| match pattern {
            Pattern::Move { origin, .. } => {
                position.side(self.setup.side).into_iter().any(|from| origin.fits(position, from))
            }
            Pattern::Castle { .. } => true,
        };
        let fault = |position: &chess::Position| {
            why_not(position, self.setup.side, pattern, position.occupied())
        };
        let nearest =
            self.worlds.positions().find(has_mover).unwrap_or(&self.worlds.list[0].position);
        let fault = fault(nearest)
            .filter(|_| self.worlds.positions().all(|position| fault(position).is_some()));
        fault.unwrap_or("it leaves the king attacked in every world that can play it".into())
    }
}

/// A bare square means a pawn's push, but a gathering pawn may capture in some worlds.
fn any_pawn(pattern: Pattern) -> Pattern {
    match pattern {
        Pattern::Move {
            origin: Origin { kind: kind @ Some(Kind::Pawn), file, rank: None },
            to,
            promotion,
        } if file == Some(to.file()) => {
            Pattern::Move { origin: Origin { kind, file: None, rank: None }, to, promotion }
        }
        other => other,
    }
}
