//! What a person can ask at the prompt without making a move.

use std::collections::BTreeSet;

use ketboard_games::Measurement;
use ketboard_support::format::{percent, text_table};
use ketboard_workflows::{
    Result,
    circuits::Selection,
    refuse,
    session::{Preview, Session},
};

use super::{
    circuit_formats::Showing,
    explain,
    output::{Output, bold},
};

const MOST_OUTCOMES: usize = 12;

pub fn odds(session: &Session, text: &str) -> Result<String> {
    if text.is_empty() {
        return refuse("name a move after `odds`; `moves` lists them");
    }
    let side = session.turn();
    let view = session.view(Some(side));
    if view.is_blind {
        let tried = session.one_move(text)?;
        let chance = view.fields.get("tries").and_then(|tries| tries.get(&tried)?.as_f64());
        return Ok(format!("{tried} is legal with chance {}.", percent(chance.unwrap_or(1.0))));
    }
    let after = match session.preview(text, side)? {
        Preview::Questions(questions) => return Ok(questions.into_iter().map(question).collect()),
        Preview::Board(board, _) => board.squares(),
    };
    let before = view.board.squares();
    let squares = BTreeSet::from_iter(before.keys().chain(after.keys()));
    let rows = squares.into_iter().filter_map(|square| {
        let [was, will] =
            [&before, &after].map(|own| percent(own.get(square).copied().unwrap_or(0.0)));
        (was != will).then(|| vec![square.clone(), was, "→".into(), will])
    });
    Ok(format!("Nothing is measured.\n{}", text_table("<>>>", rows)))
}

fn question(Measurement { question, mut outcomes }: Measurement) -> String {
    outcomes.sort_by(|a, b| b.chance.total_cmp(&a.chance));
    let rows = outcomes.iter().take(MOST_OUTCOMES);
    let rows =
        rows.map(|own| vec![percent(own.chance), own.meaning.clone(), format!("@{}", own.name)]);
    let more = match outcomes.len().saturating_sub(MOST_OUTCOMES) {
        0 => String::new(),
        more => format!("  and {more} more\n"),
    };
    format!("It measures: {question}\n{}{more}", text_table("><<", rows))
}

/// Those of the position or, if `text` is a move, of its first measurement.
pub fn circuits(session: &Session, text: &str, out: Output) -> Result<String> {
    let next = Some(text).filter(|text| !text.is_empty());
    let readouts = session.position_circuits(next, None)?.compiled(&Selection::All)?;
    if readouts.is_empty() {
        return Ok("No square is quantum here, so there is nothing to measure.".into());
    }
    let parts = readouts.iter().map(|own| {
        let drawn = explain::drawn_if_small(own, &Showing::default(), None, out);
        format!("{}\n{drawn}\n{}", bold(&own.circuit.title), explain::odds(own))
    });
    Ok(Vec::from_iter(parts).join("\n"))
}

pub fn history(session: &Session) -> String {
    let view = session.view(Some(session.turn()));
    let lines = view.moves.iter().zip(&view.stories).zip(1..).map(|((text, story), number)| {
        if story.is_empty() {
            format!("{number:>3}. {text}")
        } else {
            format!("{number:>3}. {story} ({text})")
        }
    });
    if view.moves.is_empty() {
        "No move has been made.".into()
    } else {
        Vec::from_iter(lines).join("\n")
    }
}
