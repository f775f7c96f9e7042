//! Every game of this server. Each is two files in one folder, and those in use are also in memory.

use std::{
    collections::HashMap,
    fs,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
};

use ketboard_support::files;
use ketboard_workflows::{Error, Result, record::Record, seed::Seed, session::Session};

use super::{
    access::GameAccess,
    live::LiveGame,
    new_game::NewGameRequest,
    seats::{Seats, secret},
};
use crate::server::{
    backends::Backends,
    folder::Folder,
    limits,
    lock::locked,
    refusal::{Refusal, Reply},
    workload::Workload,
};

const ID_LENGTH: usize = 12;
const SEATS: &str = "seats";

pub struct GameStore {
    folder: Folder,
    backends: Arc<Backends>,
    most_games: usize,
    games: AtomicUsize,
    /// With how many seeds have been drawn from it.
    seed: Option<(Seed, AtomicUsize)>,
    open: Mutex<HashMap<String, Arc<LiveGame>>>,
    /// Held while a game is read, so that none is ever in memory twice.
    reading: tokio::sync::Mutex<()>,
}

impl GameStore {
    pub fn new(
        folder: Folder,
        backends: Arc<Backends>,
        most_games: usize,
        seed: Option<Seed>,
    ) -> Result<Self> {
        let files = fs::read_dir(&folder.path)?.flatten();
        let games = files
            .filter(|file| file.path().extension().is_some_and(|ending| ending == SEATS))
            .count()
            .into();
        Ok(Self {
            folder,
            backends,
            most_games,
            games,
            seed: seed.map(|seed| (seed, 0.into())),
            open: Mutex::default(),
            reading: Default::default(),
        })
    }

    /// For a game or an experiment. The page never names one, because it would know the outcomes.
    pub fn next_seed(&self) -> Seed {
        let drawn = self
            .seed
            .as_ref()
            .map(|(seed, count)| seed.for_game(count.fetch_add(1, Ordering::SeqCst) as u64).0);
        Seed::or_fresh(drawn)
    }

    fn path(&self, id: &str, ending: &str) -> PathBuf {
        self.folder.path.join(id).with_extension(ending)
    }

    /// Keeps a game in memory, if need be in place of the one that has been idle for longest.
    fn keep_open(&self, game: LiveGame) -> Reply<Arc<LiveGame>> {
        let mut open = locked(&self.open);
        if open.len() >= limits::OPEN_GAMES {
            let unused = open.values().filter(|game| Arc::strong_count(game) == 1);
            let oldest = unused.max_by_key(|game| game.idle_time()).map(|game| game.id.clone());
            let Some(oldest) = oldest else {
                return Err(Refusal::busy("too many games are being played; try again soon"));
            };
            open.remove(&oldest);
        }
        Ok(open.entry(game.id.clone()).or_insert(game.into()).clone())
    }

    fn live_game(&self, id: String, mut session: Session, seats: Seats, backend: &str) -> LiveGame {
        session.set_save_path(self.path(&id, "json"));
        let seats_path = self.path(&id, SEATS);
        LiveGame::new(id, session, seats, seats_path, self.backends.clone(), backend)
    }

    /// Counts one more game, unless that would pass the limit.
    fn count_game(&self) -> Result {
        let one_more = |games| (games < self.most_games).then_some(games + 1);
        match self.games.fetch_update(Ordering::SeqCst, Ordering::SeqCst, one_more) {
            Ok(_) => Ok(()),
            Err(games) => Err(Error::Declined(format!(
                "this server holds its limit of {games} games; `serve --max-games` raises it"
            ))),
        }
    }

    /// Returns the key of its maker's seat.
    pub async fn create(self: &Arc<Self>, new_game: NewGameRequest) -> Reply<String> {
        let store = self.clone();
        let backend = new_game.backend.clone();
        self.backends.check(&backend)?;
        let work = move || {
            let (session, seats) = new_game.start()?;
            store.count_game()?;
            let session = session.with_seed(store.next_seed().0);
            let id = secret()[..ID_LENGTH].to_owned();
            let makers_secret = seats.seats[0].secret.clone();
            let game = store.live_game(id, session, seats, &backend);
            game.save()?;
            Ok((game.key(&makers_secret), game))
        };
        let (key, game) = Workload::Positions.run(work).await?;
        // If memory is full now, it is read from the disk later.
        _ = self.keep_open(game);
        Ok(key)
    }

    /// The game and the seat that a key opens.
    pub async fn access(self: &Arc<Self>, key: &str) -> Reply<GameAccess> {
        let missing = || Refusal::missing("game");
        if !key.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')) {
            return Err(missing());
        }
        let (id, secret) = key.split_at_checked(ID_LENGTH).ok_or_else(missing)?;
        let found = locked(&self.open).get(id).cloned();
        let game = match found {
            Some(game) => game,
            None => self.reopen(id.into(), secret.into()).await?.ok_or_else(missing)?,
        };
        GameAccess::open(game, secret).ok_or_else(missing)
    }

    async fn reopen(self: &Arc<Self>, id: String, secret: String) -> Reply<Option<Arc<LiveGame>>> {
        let _alone = self.reading.lock().await;
        if let Some(game) = locked(&self.open).get(&id) {
            return Ok(Some(game.clone()));
        }
        let store = self.clone();
        // These files are the server's own, so their faults and their paths are not the visitor's.
        let as_internal = |error: Error| Error::Io(std::io::Error::other(error));
        match Workload::Moves.run(move || store.read(id, &secret).map_err(as_internal)).await? {
            Some(game) => Ok(Some(self.keep_open(game)?)),
            None => Ok(None),
        }
    }

    /// A game from the disk, if it is there and the secret opens one of its seats.
    fn read(&self, id: String, secret: &str) -> Result<Option<LiveGame>> {
        let seats_path = self.path(&id, SEATS);
        if !seats_path.exists() {
            return Ok(None);
        }
        let seats = Seats::read(&seats_path)?;
        if seats.find(secret).is_none() {
            return Ok(None);
        }
        let record = Record::read(&files::read_text(&self.path(&id, "json"))?)?;
        let backend = record.backend.clone().unwrap_or("sim".into());
        Ok(Some(self.live_game(id, Session::from_record(record)?, seats, &backend)))
    }
}
