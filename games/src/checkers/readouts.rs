//! The circuits of a question, of a position and of a merge.

use ketboard_circuits::compile::Mode;

use super::{
    Checkers,
    clusters::{Cluster, Term},
    moves::Move,
    squares::Squares,
};
use crate::{BuiltIn, Game, Merge, Readout, merge::MergeFacts};

impl Checkers {
    /// A cluster's squares and terms, even if the last move has made it certain.
    pub(super) fn contents(&self, cluster: Cluster) -> (Squares, Vec<Term>) {
        let clusters = &self.position.clusters;
        match self.histories.made_certain {
            Some((certain, squares)) if certain == cluster => {
                (squares, vec![Term { squares, amplitude: 1.0.into() }])
            }
            _ => (clusters.squares_of(cluster), clusters.terms(cluster).collect()),
        }
    }

    fn readout(&self, cluster: Cluster, extra: Squares, mode: Mode) -> Readout {
        let (squares, terms) = self.contents(cluster);
        let terms = terms.into_iter().map(|term| (term.squares, self.outcome(term))).collect();
        self.histories.readout(cluster, squares, terms, extra, mode)
    }

    pub(super) fn readout_of_question(&self, cluster: Cluster, mode: Mode) -> Readout {
        self.readout(cluster, Squares::NONE, mode).asked_by(Some(self.histories.moves))
    }

    /// After a merge, both ways out of it are read. Or else a failed merge would look like a lost piece.
    pub(super) fn readouts_of_position(&self, mode: Mode) -> Vec<Readout> {
        let made_certain = self.histories.made_certain.map(|(cluster, _)| cluster);
        let readout = |cluster: Cluster| match self.histories.exits(cluster) {
            Some(exits) => self
                .readout(cluster, Squares::from_iter(exits), mode)
                .with_exits(&exits.map(|square| square.to_string())),
            None => self.readout(cluster, Squares::NONE, mode),
        };
        let clusters = self.position.clusters.iter().chain(made_certain);
        clusters.map(|cluster| readout(cluster).asked_by(None)).collect()
    }

    pub(super) fn merge_of(&self, chosen: Move, mode: Mode) -> Option<Merge> {
        let Move::Merge { from: [a, b], to } = chosen else { return None };
        let before = &self.position.clusters;
        let cluster = before.cluster_at(a)?;
        let mut after = self.clone();
        after.play(chosen);

        let read = Squares::from_iter([a, b, to]);
        let mut ways: Vec<(Squares, f64)> = Vec::new();
        for term in after.contents(cluster).1 {
            let way = term.squares & read;
            match ways.iter_mut().find(|(known, _)| *known == way) {
                Some((_, chance)) => *chance += term.chance(),
                None => ways.push((way, term.chance())),
            }
        }
        let histories = &after.histories;
        let title = Merge::title(Self::ABOUT.name, histories.moves, chosen);
        Some(Merge::of(MergeFacts {
            number: histories.moves,
            exits: histories.exits(cluster)?.map(|square| square.to_string()),
            cone: histories.cone(cluster, title, read, ways.iter().map(|(way, _)| *way), mode),
            ways: ways.iter().map(|(way, chance)| (way.names(), *chance)).collect(),
            classical: [(before.chance(a) + before.chance(b)).min(1.0) / 2.0; 2],
            mode,
        }))
    }
}
