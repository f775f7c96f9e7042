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
    Opening, Room, Visit,
    seats::{Seats, secret},
};
use crate::server::{
    Folder,
    backends::Backends,
    lanes::Lane,
    limits, locked,
    refusal::{Refusal, Reply},
};

const ID_LENGTH: usize = 12;
const SEATS: &str = "seats";

pub struct Hall {
    folder: Folder,
    pub backends: Arc<Backends>,
    most_games: usize,
    games: AtomicUsize,
    /// With how many seeds have been drawn from it.
    seed: Option<(Seed, AtomicUsize)>,
    open: Mutex<HashMap<String, Arc<Room>>>,
    /// Held while a game is read, so that none is ever in memory twice.
    reading: tokio::sync::Mutex<()>,
}

impl Hall {
    pub fn new(
        folder: Folder,
        backends: Backends,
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
            backends: backends.into(),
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

    /// Makes room by putting away the game that nobody has looked at for longest.
    fn admit(&self, room: Room) -> Reply<Arc<Room>> {
        let mut open = locked(&self.open);
        if open.len() >= limits::OPEN_GAMES {
            let idle = open.values().filter(|room| Arc::strong_count(room) == 1);
            let oldest = idle.max_by_key(|room| room.unseen_for()).map(|room| room.id.clone());
            open.remove(
                &oldest.ok_or(Refusal::busy("too many games are being played; try again soon"))?,
            );
        }
        Ok(open.entry(room.id.clone()).or_insert(room.into()).clone())
    }

    fn room(&self, id: String, mut session: Session, seats: Seats, backend: &str) -> Room {
        session.set_save_path(self.path(&id, "json"));
        let path = self.path(&id, SEATS);
        Room::new(id, session, (seats, path), self.backends.clone(), backend)
    }

    /// Returns the key of its maker's seat.
    pub async fn create(self: &Arc<Self>, opening: Opening) -> Reply<String> {
        let (hall, backend) = (self.clone(), opening.backend.clone());
        self.backends.check(&backend)?;
        let work = move || {
            let (session, seats) = opening.arrange()?;
            let count = |games| (games < hall.most_games).then_some(games + 1);
            hall.games.fetch_update(Ordering::SeqCst, Ordering::SeqCst, count).map_err(|games| {
                Error::Declined(format!("this server holds its limit of {games} games; `serve --max-games` raises it"))
            })?;
            let session = session.with_seed(hall.next_seed().0);
            let id = secret()[..ID_LENGTH].to_owned();
            let (key, room) =
                (format!("{id}{}", seats.seats[0].secret), hall.room(id, session, seats, &backend));
            room.save()?;
            Ok((key, room))
        };
        let (key, room) = Lane::Looks.run(work).await?;
        // If there is no room now, it is read from the disk when there is.
        _ = self.admit(room);
        Ok(key)
    }

    /// The room and the seat that a key opens.
    pub async fn visit(self: &Arc<Self>, key: &str) -> Reply<Visit> {
        let missing = || Refusal::missing("game");
        let is_hexadecimal = key.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        let (id, secret) =
            key.split_at_checked(ID_LENGTH).filter(|_| is_hexadecimal).ok_or_else(missing)?;
        let found = locked(&self.open).get(id).cloned();
        let room = match found {
            Some(room) => room,
            None => self.read(id.into(), secret.into()).await?.ok_or_else(missing)?,
        };
        room.visit(secret).ok_or_else(missing)
    }

    async fn read(self: &Arc<Self>, id: String, secret: String) -> Reply<Option<Arc<Room>>> {
        let _alone = self.reading.lock().await;
        if let Some(room) = locked(&self.open).get(&id) {
            return Ok(Some(room.clone()));
        }
        let hall = self.clone();
        let work = move || {
            let path = hall.path(&id, SEATS);
            let seats = path.exists().then(|| Seats::read(&path)).transpose()?;
            let Some(seats) = seats.filter(|seats| seats.find(&secret).is_some()) else {
                return Ok(None);
            };
            let record = Record::read(&files::read_text(&hall.path(&id, "json"))?)?;
            let backend = record.backend.clone().unwrap_or("sim".into());
            Ok(Some(hall.room(id, Session::from_record(record)?, seats, &backend)))
        };
        // These files are the server's own, so their faults and their paths are not the visitor's.
        let own = |error: Error| Error::Io(std::io::Error::other(error));
        Lane::Moves.run(move || work().map_err(own)).await?.map(|room| self.admit(room)).transpose()
    }
}
