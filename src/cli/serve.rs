//! `ketboard serve`

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, ToSocketAddrs},
    path::PathBuf,
};

use ketboard_backends::BackendName;
use ketboard_support::{files, text::quote};
use ketboard_workflows::{Error, Result, backends, lessons::Library, refuse, seed::Seed};
use serde_json::json;

use super::{
    output::{Output, note},
    own_games,
    paying::Budget,
    stopping,
};
use crate::server::{Folder, Quota, Server, Settings};

#[derive(clap::Args)]
pub struct Args {
    /// The port; 0 picks a free one
    #[arg(long, default_value_t = 8642)]
    port: u16,
    /// The address to listen on; 0.0.0.0 opens the page to your network
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// A name that people will type for this machine, besides its address
    #[arg(long = "name", value_name = "NAME")]
    names: Vec<String>,
    /// Offer the game in this Python file too
    #[arg(long = "game", value_name = "FILE")]
    games: Vec<String>,
    /// Serve the lessons in this folder too
    #[arg(long, value_name = "DIR")]
    lessons: Option<PathBuf>,
    /// Where to keep the games [default: `served` in the data folder]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The most games to keep there
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    max_games: usize,
    /// Make the simulators repeat themselves, for the same requests in the same order
    #[arg(long)]
    seed: Option<u64>,
    /// Offer this backend too; a paid one needs a budget, such as --max-jobs
    #[arg(long = "backend", value_name = "BACKEND", num_args = 1..)]
    backends: Vec<String>,
    /// The most paid jobs that one game or lesson may join
    #[arg(long, value_name = "N", default_value_t = 20, help_heading = "Paid backends")]
    game_jobs: usize,
    /// Likewise shots
    #[arg(long, value_name = "N", default_value_t = 10_000, help_heading = "Paid backends")]
    game_shots: usize,
    #[command(flatten)]
    budget: Budget,
}

impl Args {
    fn listen(&self) -> Result<TcpListener> {
        let host = self.host.trim().trim_matches(['[', ']']);
        let failed = |error| {
            Error::Input(format!("cannot listen on {} port {}: {error}", quote(host), self.port))
        };
        let addresses = Vec::from_iter((host, self.port).to_socket_addrs().map_err(failed)?);
        TcpListener::bind(&addresses[..]).map_err(failed)
    }

    fn settings(&self) -> Result<Settings> {
        let lessons = self
            .lessons
            .iter()
            .try_fold(Library::built_in()?, |all, folder| all.with_folder(folder))?;
        for warning in lessons.warnings() {
            note(format!("Warning: {warning}."));
        }
        let own_games = own_games::with_named(&self.games)?;
        let terms = self.budget.agreed_terms();
        let mut backends = Vec::new();
        for name in &self.backends {
            let name: BackendName = name.parse()?;
            if name.kind().capabilities().needs_terminal {
                return refuse(
                    "`manual` needs a terminal for each game, so the page cannot use it",
                );
            }
            let mut backend = backends::open(&name, &terms)?;
            if backend.is_paid() {
                self.budget.agree(backend.name())?;
            }
            // Wrong credentials must not wait for the first visitor.
            backend.device()?;
            backends.push(backend);
        }
        Ok(Settings {
            folder: Folder::claim(self.folder.as_deref())?,
            most_games: self.max_games,
            backends,
            terms,
            quota: Quota { jobs: self.game_jobs, shots: self.game_shots },
            seed: self.seed.map(Seed),
            lessons,
            own_games,
        })
    }
}

pub fn run(args: Args, out: Output) -> Result {
    stopping::exit_on_signal(|| {});
    let settings = args.settings()?;
    let folder = files::name(&settings.folder.path);
    let server = Server::new(settings)?;
    let listener = args.listen()?;
    let address = listener.local_addr()?;
    let own =
        if address.ip().is_unspecified() { IpAddr::V4(Ipv4Addr::LOCALHOST) } else { address.ip() };
    let url = format!("http://{}/", SocketAddr::new(own, address.port()));
    if out.json { out.print_json(&json!({"url": url})) } else { out.say(&url) }?;
    note(format!("Games are kept in {folder}. Ctrl-C stops the server, and loses none."));
    if !address.ip().is_loopback() {
        note(format!(
            "Anyone on your network can open it, at this machine's address and port {}.",
            address.port()
        ));
    }
    server.run(listener, args.names.into_iter().chain([args.host]).collect())
}
