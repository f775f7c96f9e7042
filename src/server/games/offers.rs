//! Undos, draws and resignations. Between two links, an undo or a draw needs both sides.

use std::sync::atomic::Ordering;

use ketboard_games::{Side, Status};
use ketboard_support::sync::locked;
use ketboard_workflows::{Result, record::Concession, refuse, session::Session};

use super::{
    access::GameAccess,
    snapshot::{Offer, Proposal},
};
use crate::server::refusal::Reply;

fn undo_point(session: &Session, sides: &[Side]) -> Result<usize> {
    session.undo_point_of(sides).map_or_else(|| refuse("there is no move to take back"), Ok)
}

impl GameAccess {
    /// Goes back to this seat's last move, or to that of one `side` of it. Given the `revision` that
    /// the page shows, two presses at once take back only one move.
    pub async fn undo(&self, side: Option<Side>, revision: Option<u64>) -> Reply<()> {
        let mut sides = self.player_sides()?;
        sides.retain(|&own| side.is_none_or(|side| side == own));
        let snapshot = self.game.snapshot.borrow().clone();
        if !locked(&self.game.seats).are_apart() {
            return self.take_back(sides, revision.unwrap_or(snapshot.revision)).await;
        }
        if !self.accept(Proposal::Undo).await?
            && revision.is_none_or(|own| own == snapshot.revision)
        {
            // With no side there is no move, so the list is not empty after this.
            snapshot.read(|session| undo_point(session, &sides))?;
            self.propose(sides[0], Proposal::Undo);
        }
        Ok(())
    }

    pub async fn draw(&self) -> Reply<()> {
        let sides = self.player_sides()?;
        if sides.len() == 2 {
            return self.concede(Concession::DrawAgreed).await;
        }
        if !locked(&self.game.seats).are_apart() {
            return Ok(refuse("the computer takes no offers of a draw")?);
        }
        let status = self.game.snapshot.borrow().read(Session::status);
        if status == Status::Ongoing && !self.accept(Proposal::Draw).await? {
            self.propose(sides[0], Proposal::Draw);
        }
        Ok(())
    }

    /// At one screen, it is the side to move that resigns.
    pub async fn resign(&self) -> Reply<()> {
        let side = match self.player_sides()?[..] {
            [side] => side,
            _ => self.game.snapshot.borrow().read(Session::turn),
        };
        self.concede(Concession::resignation(side)).await
    }

    /// Returns whether the other side had proposed that.
    pub async fn accept(&self, proposal: Proposal) -> Reply<bool> {
        let sides = self.player_sides()?;
        let snapshot = self.game.snapshot.borrow().clone();
        let is_it = |offer: &Offer| offer.proposal == proposal && !sides.contains(&offer.side);
        let Some(offer) = snapshot.offer.filter(is_it) else { return Ok(false) };
        match proposal {
            Proposal::Undo => self.take_back(vec![offer.side], snapshot.revision).await?,
            Proposal::Draw => self.concede(Concession::DrawAgreed).await?,
        }
        Ok(true)
    }

    /// Declines the other side's offer, or withdraws one's own.
    pub fn decline(&self) -> Reply<()> {
        self.player_sides()?;
        self.game.publish(|snapshot| snapshot.offer = None);
        Ok(())
    }

    fn propose(&self, side: Side, proposal: Proposal) {
        self.game.publish(|snapshot| snapshot.offer = Some(Offer { side, proposal }));
    }

    async fn take_back(&self, sides: Vec<Side>, revision: u64) -> Reply<()> {
        let check = move |now: u64| match now == revision {
            true => Ok(()),
            false => refuse("the game has changed meanwhile, so nothing more is taken back"),
        };
        // A place in a queue is not given up for nothing.
        let snapshot = self.game.snapshot.borrow().clone();
        check(snapshot.revision)?;
        snapshot.read(|session| undo_point(session, &sides))?;
        self.cancel_job_and_change(move |game, session| {
            check(game.revision.load(Ordering::SeqCst))?;
            let kept = undo_point(session, &sides)?;
            game.revision.fetch_add(1, Ordering::SeqCst);
            session.take_back(kept)
        })
        .await
    }

    async fn concede(&self, concession: Concession) -> Reply<()> {
        self.cancel_job_and_change(move |_, session| session.concede(concession)).await
    }
}
