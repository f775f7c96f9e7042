//! Reads moves, Unitary's spelling included, and says why one is illegal.

use ketboard_support::text::quote;

use super::{
    action::Action,
    moves::Move,
    state::{Phase, Position},
};
use crate::chess::{
    self, BitBoard, Kind, Square,
    notation::{bare, find, squares},
    refusal::{OVER, why_not},
};

/// A move without Unitary's `.m1:TYPE:VARIANT`, and the answer that it gives.
fn undressed(text: &str) -> (&str, Option<bool>) {
    let text =
        text.split_once(':').filter(|(_, rest)| rest.contains(':')).map_or(text, |(text, _)| text);
    match text.rsplit_once('.') {
        Some((text, "m0" | "M0")) => (text, Some(false)),
        Some((text, "m1" | "M1")) => (text, Some(true)),
        _ => (text, None),
    }
}

/// Squares without the piece's letter that may come first, as in `Nb1`, and that piece.
fn named(text: &str) -> (Option<Kind>, String) {
    let mut text = bare(text).to_lowercase();
    let kind = text.chars().next().filter(|_| text.len() % 2 == 1).and_then(|c| c.try_into().ok());
    if kind.is_some() {
        text.remove(0);
    }
    (kind, text)
}

impl Position {
    pub fn read(&self, text: &str) -> Result<Move, String> {
        if self.phase != Phase::Choose {
            return Err(OVER.into());
        }
        let (text, _) = undressed(text);
        let Some((sources, targets)) = text.split_once('^') else {
            return self.read_standard(text);
        };
        let (kind, sources) = named(sources);
        let chosen = match (squares(&sources).as_deref(), squares(targets).as_deref()) {
            (Some(&[from]), Some(&[a, b])) => Move::Split { from, to: [a, b] },
            (Some(&[a, b]), Some(&[to])) => Move::Merge { from: [a, b], to },
            (Some([_]), None | Some([_])) => return self.read_standard(&text.replacen('^', "", 1)),
            _ => {
                return Err(format!(
                    "`{}` is neither a split such as b1^a3c3 nor a merge such as a3c3^b1",
                    quote(text)
                ));
            }
        };
        let [from, _] = chosen.ends();
        if let Some(kind) = kind
            && let Some(square) = (from - self.kinds().kind(kind)).next_square()
        {
            return Err(format!(
                "there is no {} on {square}",
                chess::Man { side: self.setup.side, kind }.name()
            ));
        }
        self.fault(chosen).map_or(Ok(chosen), Err)
    }

    fn read_standard(&self, text: &str) -> Result<Move, String> {
        let legal = self.standard_moves().collect();
        find(
            text,
            self.kinds(),
            self.setup.side,
            self.superposition.full,
            legal,
            "its target is full",
        )
        .map(Move::Standard)
    }

    /// The rule that a split or merge breaks.
    fn fault(&self, chosen: Move) -> Option<String> {
        let kinds = self.kinds();
        let [sources, targets] = chosen.ends();
        if (sources | targets).len() < 3 {
            return Some("a split or merge needs three different squares".into());
        }
        let leg = |(from, to): (Square, Square)| match kinds
            .at(from)
            .filter(|man| man.side == self.setup.side)
        {
            Some(man) if man.kind == Kind::Pawn => Some("pawns neither split nor merge".into()),
            Some(man) if self.basic_targets(from, man).has(to) => None,
            _ => {
                let pattern = chess::Move { from, to, promotion: None }.into();
                why_not(kinds, self.setup.side, pattern, self.superposition.full - to.bitboard()).or(Some(match kinds.at(to) {
                    Some(other) => format!("{to} may hold {other}, and the target of a split or merge must be empty or of the mover's kind"),
                    None => format!("{to} is out of reach"),
                }))
            }
        };
        let mut legs =
            sources.into_iter().flat_map(|from| targets.into_iter().map(move |to| (from, to)));
        let is_alike = |kind| sources.is_subset(kinds.kind(kind));
        legs.find_map(leg).or_else(|| match (sources | targets) - self.superposition.full {
            _ if !Kind::ALL.into_iter().any(is_alike) => {
                Some("only pieces of one kind can merge".into())
            }
            BitBoard::EMPTY => {
                Some("its three squares are all full, so it would change nothing".into())
            }
            _ => None,
        })
    }

    /// The outcome that Unitary's `.m` stands for, unless there is no measurement to have it.
    pub fn implied_outcome(&self, text: &str) -> Result<Option<String>, String> {
        let Some(answer) = undressed(text).1 else { return Ok(None) };
        let question =
            Action::of(self.read(text)?, self.kinds()).and_then(|action| action.question);
        match question.map(|question| self.superposition.sure(question)) {
            Some(None) => Ok(Some(u8::from(answer).to_string())),
            Some(Some(sure)) if sure != answer => Err(format!(
                "the outcome .m{} is impossible; the answer is surely {}",
                u8::from(answer),
                u8::from(sure)
            )),
            _ => Ok(None),
        }
    }
}
