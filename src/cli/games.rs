//! `ketboard games`

use ketboard_games::{About, GAMES};
use ketboard_support::format::text_table;
use ketboard_workflows::Result;
use serde_json::json;

use super::{
    output::{Output, bold},
    own_games,
};

pub fn notation(about: &About) -> String {
    if about.notation.is_empty() {
        return "  any of those that `moves` lists\n".into();
    }
    text_table(
        "<<",
        about.notation.iter().map(|&(example, meaning)| vec![example.into(), meaning.into()]),
    )
}

pub fn run(out: Output) -> Result {
    let games: Vec<&About> =
        GAMES.iter().chain(own_games::linked()).map(|game| &game.about).collect();
    if out.json {
        return out.print_json(&json!({ "games": games }));
    }
    games.into_iter().try_for_each(|about| {
        let options = about
            .options
            .iter()
            .map(|spec| vec![spec.name.into(), spec.default.into(), spec.meaning.into()]);
        let name = bold(about.name);
        let options = text_table("<<<", options);
        out.say(format!(
            "{name}: {}\n\nMoves\n{}\nOptions (-o KEY=VALUE) and their defaults\n{options}",
            about.summary,
            notation(about)
        ))
    })
}
