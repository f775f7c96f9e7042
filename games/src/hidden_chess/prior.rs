//! The odds of the opponent's back rank in Double 960.

use ketboard_support::text::quote;

use crate::chess::{
    File, Kind,
    duel::{BACK_RANKS, BackRank},
};

/// The ranks that can be dealt, with their chances.
pub type Prior = Vec<(BackRank, f64)>;

/// An item such as `Qc:3`, or the pin `Kg`, which has no factor.
fn item(text: &str) -> Option<(Kind, File, Option<f64>)> {
    let (name, factor) =
        text.split_once(':').map_or((text, None), |(name, factor)| (name, Some(factor)));
    let [kind, file] = Vec::from_iter(name.trim().to_lowercase().chars())[..] else { return None };
    let factor = factor.map(|factor| {
        factor.trim().parse().ok().filter(|factor| (0.0..f64::INFINITY).contains(factor)).ok_or(())
    });
    Some((
        kind.try_into().ok().filter(|&kind| kind != Kind::Pawn)?,
        file.try_into().ok()?,
        factor.transpose().ok()?,
    ))
}

pub fn read(text: &str) -> Result<Prior, String> {
    let mut prior = Prior::from_iter(BACK_RANKS.iter().map(|&rank| (rank, 1.0)));
    for part in text.split(',').map(str::trim).filter(|part| !part.is_empty()) {
        let (kind, file, factor) = item(part).ok_or_else(|| {
            format!(
                "`{}` in the prior is neither a pin such as Kg nor a weight from 0 such as Qc:3",
                quote(part)
            )
        })?;
        for (rank, weight) in &mut prior {
            *weight *= if rank[file as usize] == kind {
                factor.unwrap_or(1.0)
            } else {
                f64::from(factor.is_some())
            };
        }
        // Rescaling as we go keeps huge factors from overflowing.
        let most = prior.iter().map(|entry| entry.1).fold(f64::MIN_POSITIVE, f64::max);
        for entry in prior.iter_mut() {
            entry.1 /= most;
        }
    }
    let total: f64 = prior.iter().map(|entry| entry.1).sum();
    for entry in prior.iter_mut() {
        entry.1 /= total;
    }
    prior.retain(|entry| entry.1 > 0.0);
    if prior.is_empty() {
        Err(format!("the prior `{}` leaves no back rank", quote(text)))
    } else {
        Ok(prior)
    }
}
