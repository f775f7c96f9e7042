//! A person's turn at the terminal: moves, and the commands beside them.

use std::path::{Path, PathBuf};

use ketboard_games::agents::Strategy;
use ketboard_support::{
    files,
    format::text_table,
    text::{counted, suggestion},
};
use ketboard_workflows::{Error, Result, play::Match, refuse, session::Session};

use super::{
    games, inquiries, legal,
    output::{Output, complain},
    play::Narrator,
    prompt::Prompt,
    remedies, stopping,
};

const COMMANDS: [(&str, &str); 11] = [
    ("moves", "list the legal moves; `moves c3` or `moves knight` lists some"),
    ("hint", "suggest a move"),
    ("odds", "`odds MOVE` says what a move would do, and makes none"),
    ("circuit", "draw the position's circuits; `circuit MOVE` draws the one that would decide it"),
    ("board", "show the board again"),
    ("history", "say what each move did"),
    ("undo", "take back your last move and any reply"),
    ("save", "`save FILE` saves now and after every move"),
    ("resign", "give the game up"),
    ("help", "show this"),
    ("quit", "stop, as Ctrl-D does"),
];

/// What a typed line leads to.
enum Next {
    AskAgain,
    PlayOn,
    Quit,
}

/// Takes a person's lines until one changes the position. Returns whether they play on.
pub fn take_turn(game: &mut Match, prompt: &mut Prompt, narrator: Narrator) -> Result<bool> {
    show_board(game.session(), narrator.out)?;
    let side = game.session().turn();
    loop {
        let mut words = game.session().spellings(game.agent(side).classical);
        words.extend(COMMANDS.map(|(name, _)| name.to_owned()));
        let Some(line) = prompt.line(&format!("{side}> "), words)? else { return Ok(false) };
        match obey(game, &line, narrator).map_err(remedies::worded) {
            Ok(Next::AskAgain) => {}
            Ok(Next::PlayOn) => return Ok(true),
            Ok(Next::Quit) => return Ok(false),
            Err(Error::Input(cause)) if !game.session().is_waiting() => complain(cause),
            Err(error) => return Err(error),
        }
    }
}

fn obey(game: &mut Match, line: &str, narrator: Narrator) -> Result<Next> {
    let out = narrator.out;
    let session = game.session();
    let classical = game.agent(session.turn()).classical;
    let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    match word.to_lowercase().as_str() {
        "" => {}
        "quit" | "exit" | "q" => return Ok(Next::Quit),
        "help" | "?" => {
            let commands =
                text_table("<<", COMMANDS.map(|(name, meaning)| vec![name.into(), meaning.into()]));
            out.say(format!("Moves\n{}Commands\n{commands}", games::notation(session.about())))?;
        }
        "moves" => out.say(list(session, classical, &rest.trim().to_lowercase(), out))?,
        "hint" => {
            let hint = session.choice_of(Strategy { classical, ..Strategy::SEARCH });
            out.say(format!("Try {}.", hint.unwrap_or_default()))?;
        }
        "odds" => out.say(inquiries::odds(session, rest.trim())?)?,
        "circuit" => out.say(inquiries::circuits(session, rest.trim(), out)?)?,
        "history" => out.say(inquiries::history(session))?,
        "resign" => {
            game.resign()?;
            return Ok(Next::PlayOn);
        }
        "board" => show_board(session, out)?,
        "save" => save(game, rest.trim(), out)?,
        "undo" => {
            out.say(format!("Took back {}.", counted(game.undo()?, "move")))?;
            return Ok(Next::PlayOn);
        }
        _ => {
            // Every move has a digit, so a word with none may be a command that was mistyped.
            let may_be_command = !word.contains(|c: char| c.is_ascii_digit());
            return match game.play(line, &mut |event| narrator.tell(event)) {
                Ok(()) => Ok(Next::PlayOn),
                Err(Error::Input(rule)) if may_be_command => {
                    refuse(rule + &suggestion(word, COMMANDS.map(|(name, _)| name)))
                }
                Err(error) => Err(error),
            };
        }
    }
    Ok(Next::AskAgain)
}

fn show_board(session: &Session, out: Output) -> Result {
    out.say(format!("\n{}", session.view(Some(session.turn())).text(out.screen)))
}

/// The legal moves, or those of a kind of piece, or those with a part that starts as `wanted` does.
fn list(session: &Session, classical: bool, wanted: &str, out: Output) -> String {
    let mut moves = session.legal_for(classical);
    if wanted.is_empty() {
        return legal::moves(session, &moves, out);
    }
    moves.retain(|text| {
        let text = text.to_lowercase();
        text.starts_with(wanted) || text.split(['+', ':', '=']).any(|part| part.starts_with(wanted))
    });
    let is_wanted = |word: &str| word.trim_end_matches('s') == wanted.trim_end_matches('s');
    let mut guide = session.guide();
    guide.retain(|group| !group.words.is_empty() && group.heading.split(' ').any(is_wanted));
    if !guide.is_empty() && !(1..=legal::MOST_LISTED).contains(&moves.len()) {
        legal::grouped(&guide, out)
    } else if moves.is_empty() {
        "No legal move starts there.".into()
    } else {
        legal::wrapped(&moves, out)
    }
}

fn save(game: &mut Match, name: &str, out: Output) -> Result {
    let path = match name.trim_matches(['"', '\'']) {
        "" => game.session().save_path().map(Path::to_owned),
        name => Some(PathBuf::from(name)),
    };
    let Some(path) = path else { return refuse("name a file, as in `save game.json`") };
    let name = files::name(&path);
    game.save_as(path)?;
    stopping::watch_game(game);
    out.say(format!("Saved to {name}, as every later move will be."))
}
