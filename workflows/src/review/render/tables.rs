//! The tables and sentences of a review, as plain text. The first row of a table is its header.

use ketboard_support::{
    format::{Rows, headed, percent},
    text::{counted, plain, quote},
};

use crate::review::{
    Review,
    account::{Account, MeasurementReport, MergeReport},
    merge_test::MergeTest,
};

pub const READING: &str = "A measurement's odds are those of the outcome that it had, among valid shots. \
    A merge's are those of arriving on its target, among all shots. Ranges are 95% intervals.";

pub fn share(value: Option<f64>, interval: Option<[f64; 2]>) -> String {
    match value.zip(interval) {
        Some((value, [low, high])) => {
            format!("{} ({} to {})", percent(value), percent(low), percent(high))
        }
        None => "-".into(),
    }
}

fn or_dash<T>(value: Option<T>, words: impl Fn(T) -> String) -> String {
    value.map_or("-".into(), words)
}

/// Where an account's shots come from.
pub fn provenance(account: &Account) -> String {
    let words = Vec::from_iter(account.origins.iter().map(|origin| origin.words()));
    if words.is_empty() { "no shots".into() } else { words.join(" and ") }
}

pub fn measurements(account: &Account) -> Rows {
    let row = |own: &MeasurementReport| {
        let numbers = |moves: &Vec<usize>| match &moves[..] {
            [] => "none".to_owned(),
            _ => Vec::from_iter(moves.iter().map(usize::to_string)).join(" "),
        };
        vec![
            own.number.to_string(),
            format!("{}@{}", own.text.split('@').next().unwrap_or_default(), quote(&own.outcome)),
            percent(own.odds[&own.outcome]),
            share(
                own.measured.get(&own.outcome).copied(),
                own.measured_interval.get(&own.outcome).copied(),
            ),
            or_dash(own.shots, |shots| shots.to_string()),
            or_dash(own.invalid, percent),
            or_dash(own.moves_run.as_ref(), numbers),
        ]
    };
    let header = ["move", "measurement", "exact", "measured", "shots", "invalid", "moves run"];
    headed(&header, account.measurements.iter().map(row))
}

pub fn merges(account: &Account) -> Rows {
    let row = |own: &MergeReport| {
        vec![
            own.number.to_string(),
            own.text.clone(),
            percent(own.exact),
            percent(own.classical),
            share(own.measured, own.measured_interval),
            or_dash(own.shots, |shots| shots.to_string()),
        ]
    };
    headed(
        &["move", "merge", "exact", "a coin", "measured", "shots"],
        account.merges.iter().map(row),
    )
}

fn merge_finding(test: MergeTest) -> String {
    let MergeTest { merges, visibility, visibility_interval: [low, high], p_value, interferes } =
        test;
    let verdict = if interferes {
        "The merges interfered"
    } else {
        "The merges did no better than coin flips could"
    };
    let p = if p_value < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p_value:.3}") };
    format!(
        "{verdict} ({p}). Over {}, the visibility is {visibility:.3} ({low:.3} to {high:.3}), where coins give 0.",
        counted(merges, "merge")
    )
}

/// What an account says of the whole game, a sentence each.
pub fn findings(account: &Account) -> Vec<String> {
    let mut lines = Vec::new();
    if !account.origins.is_empty() {
        lines.push(format!(
            "The shots of {} are {}.",
            plain(&account.backend),
            provenance(account)
        ));
    }
    if let Some(changed) = account.changed {
        lines.push(format!(
            "By the noise model, the chance that noise changed this game is {}.",
            percent(changed)
        ));
    }
    if let Some(counts) = account.changed_by_counts {
        let chance = share(Some(counts.value), Some(counts.interval));
        lines.push(format!("By the counts, with shot noise allowed for, that chance is {chance}."));
    }
    match account.merge_test {
        Some(test) => lines.push(merge_finding(test)),
        None if account.merges.iter().any(|own| own.measured.is_some()) => {
            lines.push(
                "No merge of this game can be told from a coin flip, even on a perfect machine."
                    .into(),
            );
        }
        None => {}
    }
    lines
}

/// What the review cannot show.
pub fn gaps(review: &Review) -> Vec<String> {
    let failed =
        review.failed.iter().map(|failed| format!("This review is partial. It lacks {failed}"));
    failed.chain(review.lacks.iter().cloned()).collect()
}
