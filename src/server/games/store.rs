//! Every game of this server. Each is two files in one folder, and those in use are also in memory.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::SystemTime,
};

use ketboard_support::{files, sync::locked};
use ketboard_workflows::{Error, Result, record::Record, seed::Seed, session::Session};
use tokio::runtime::Handle;

use super::{
    access::GameAccess,
    capacity::{Capacity, NoRoom},
    live::{LiveGame, has_moves},
    new_game::NewGameRequest,
    seats::{Seats, secret},
};
use crate::server::{
    backends::Backends,
    connections::Visitor,
    folder::Folder,
    limits, own_games,
    refusal::{Refusal, Reply},
    workload::Workload,
};

const ID_LENGTH: usize = 12;
const SEATS: &str = "seats";
/// A record with no move is smaller than this, even with a large board's FEN.
const MOVELESS_BYTES: u64 = 2048;

pub struct GameStore {
    folder: Folder,
    backends: Arc<Backends>,
    capacity: Mutex<Capacity>,
    /// With how many seeds have been drawn from it.
    seed: Option<(Seed, AtomicUsize)>,
    open: Mutex<HashMap<String, Arc<LiveGame>>>,
    /// Held while a game is read or deleted, so that none is ever in memory twice.
    reading: tokio::sync::Mutex<()>,
}

/// When a record was saved, if it is small enough to have no move.
fn moveless_since(record: &Path) -> Option<SystemTime> {
    let file = fs::metadata(record).ok()?;
    file.modified().ok().filter(|_| file.len() < MOVELESS_BYTES)
}

impl GameStore {
    pub fn new(
        folder: Folder,
        backends: Arc<Backends>,
        most_games: usize,
        seed: Option<Seed>,
    ) -> Result<Self> {
        let mut capacity = Capacity::new(most_games);
        for file in fs::read_dir(&folder.path)?.flatten() {
            let path = file.path();
            if path.extension().is_some_and(|ending| ending == SEATS) {
                let id = path.file_stem().unwrap_or_default().to_string_lossy();
                capacity.add_stored(&id, moveless_since(&path.with_extension("json")));
            }
        }
        Ok(Self {
            folder,
            backends,
            capacity: capacity.into(),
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

    /// Deletes a game, unless it has a move, is in use or cannot be read.
    async fn delete_if_moveless(self: &Arc<Self>, id: String) -> Reply<()> {
        let _alone = self.reading.lock().await;
        {
            let mut open = locked(&self.open);
            if open.get(&id).is_some_and(|game| Arc::strong_count(game) > 1) {
                return Ok(());
            }
            open.remove(&id);
        }
        let store = self.clone();
        let delete = move || {
            if store.read_record(&id).is_ok_and(|record| !has_moves(&record)) {
                fs::remove_file(store.path(&id, SEATS))?;
                locked(&store.capacity).remove(&id);
                fs::remove_file(store.path(&id, "json"))?;
            }
            Ok(())
        };
        Workload::Moves.run(delete).await
    }

    /// Counts a new game, if need be in place of one that has expired.
    async fn admit(self: &Arc<Self>, id: &str, visitor: Visitor) -> Reply<()> {
        loop {
            let added = locked(&self.capacity).add(id, visitor, SystemTime::now());
            match added {
                Ok(()) => return Ok(()),
                Err(NoRoom::UnlessDeleted(expired)) => self.delete_if_moveless(expired).await?,
                Err(NoRoom::ForVisitor) => {
                    return Err(Refusal::too_many(&format!(
                        "your address has started its limit of {} games an hour",
                        limits::GAMES_AN_HOUR
                    )));
                }
                Err(NoRoom::OnServer(games)) => {
                    return Err(Refusal::from(Error::Declined(format!(
                        "this server holds its limit of {games} games; `serve --max-games` raises it"
                    ))));
                }
            }
        }
    }

    /// Returns the key of its maker's seat.
    pub async fn create(
        self: &Arc<Self>,
        new_game: NewGameRequest,
        visitor: Visitor,
    ) -> Reply<String> {
        let store = self.clone();
        let backend = new_game.backend.clone();
        self.backends.check(&backend)?;
        let work = move || {
            let (session, seats) = new_game.start()?;
            let id = secret()[..ID_LENGTH].to_owned();
            // Here, unlike in the request, it cannot be cut short between counting and saving.
            if let Err(refusal) = Handle::current().block_on(store.admit(&id, visitor)) {
                return Ok(Err(refusal));
            }
            let session = session.with_seed(store.next_seed().0);
            let makers_secret = seats.seats[0].secret.clone();
            let game = store.live_game(id, session, seats, &backend);
            game.save().inspect_err(|_| locked(&store.capacity).remove(&game.id))?;
            Ok(Ok((game.key(&makers_secret), game)))
        };
        let (key, game) = Workload::Positions.run(work).await??;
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
            None => self.reopen(id.into(), secret.into()).await?,
        };
        let has_moves = game.has_moves();
        let access = GameAccess::open(game, secret)?;
        locked(&self.capacity).opened(id, has_moves, SystemTime::now());
        Ok(access)
    }

    async fn reopen(self: &Arc<Self>, id: String, secret: String) -> Reply<Arc<LiveGame>> {
        let _alone = self.reading.lock().await;
        if let Some(game) = locked(&self.open).get(&id) {
            return Ok(game.clone());
        }
        let store = self.clone();
        // These files are the server's own, so their faults and their paths are not the visitor's.
        let as_internal = |error: Error| Error::Io(std::io::Error::other(error));
        self.keep_open(
            Workload::Moves.run(move || store.read(id, &secret).map_err(as_internal)).await??,
        )
    }

    fn read_record(&self, id: &str) -> Result<Record> {
        Record::read(&files::read_text(&self.path(id, "json"))?)
    }

    /// A game from the disk, if it is there and the secret opens one of its seats.
    fn read(&self, id: String, secret: &str) -> Result<Reply<LiveGame>> {
        let seats_path = self.path(&id, SEATS);
        if !seats_path.exists() {
            return Ok(Err(Refusal::missing("game")));
        }
        let seats = Seats::read(&seats_path)?;
        if let Err(refusal) = seats.find(secret) {
            return Ok(Err(refusal));
        }
        let record = self.read_record(&id)?;
        let backend = record.backend.clone().unwrap_or("sim".into());
        let mut session = Session::from_record(record, own_games::offered())?;
        session.keep_stories()?;
        Ok(Ok(self.live_game(id, session, seats, &backend)))
    }
}
