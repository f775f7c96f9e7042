//! Another program, spoken to in lines. It may stall or flood, and can always be left behind.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::{
        Mutex, MutexGuard,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use ketboard_support::{files, interrupt, sync::locked};

use super::BotLog;

const LONGEST_LINE: u64 = 1 << 16;

/// Where a process's standard error goes.
pub enum Errors {
    Inherit,
    Discard,
    Relay(BotLog),
}

pub struct Process {
    child: Child,
    requests: Sender<String>,
    replies: Receiver<Vec<u8>>,
    /// Is disconnected once all of its standard error has been relayed.
    relayed: Receiver<()>,
}

/// Passes on each line of a stream, until it ends or `each` has had enough.
fn read_lines(stream: impl Read, mut each: impl FnMut(Vec<u8>) -> bool) {
    let mut stream = BufReader::new(stream);
    loop {
        let mut line = Vec::new();
        let read = stream.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
        if !matches!(read, Ok(1..)) || !each(line) {
            return;
        }
    }
}

impl Process {
    pub fn start(words: &[String], errors: &Errors) -> io::Result<Self> {
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(match errors {
            Errors::Inherit => Stdio::inherit(),
            Errors::Discard => Stdio::null(),
            Errors::Relay(_) => Stdio::piped(),
        });
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut running = running();
        let mut child = command.spawn()?;
        running.push(child.id());
        drop(running);
        let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;

        // It may refuse to read as well as to write, so each happens on a thread that can be left.
        let (requests, asked) = mpsc::channel::<String>();
        thread::Builder::new()
            .spawn(move || asked.iter().try_for_each(|line| input.write_all(line.as_bytes())))?;
        let (answered, replies) = mpsc::sync_channel(64);
        thread::Builder::new()
            .spawn(move || read_lines(output, |line| answered.send(line).is_ok()))?;
        let (relaying, relayed) = mpsc::channel();
        if let (Errors::Relay(log), Some(stream)) = (errors, child.stderr.take()) {
            let log = log.clone();
            thread::Builder::new().spawn(move || {
                read_lines(stream, |line| {
                    log(&String::from_utf8_lossy(&line));
                    true
                });
                drop(relaying);
            })?;
        }
        Ok(Self { child, requests, replies, relayed })
    }

    /// Sends some lines, and returns the first line back that is `wanted`, or else why none came.
    pub fn ask(
        &self,
        lines: &str,
        time: Duration,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<String, String> {
        _ = self.requests.send(format!("{lines}\n"));
        let began = Instant::now();
        loop {
            let Some(left) = time.checked_sub(began.elapsed()).filter(|_| !interrupt::is_asked())
            else {
                return Err(format!("it gave no move within {}", humantime::format_duration(time)));
            };
            let line = match self.replies.recv_timeout(left.min(interrupt::POLL_INTERVAL)) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err("it crashed or exited without giving a move".into());
                }
            };
            let line = files::decode_line(&line);
            if wanted(line.trim()) {
                return Ok(line);
            }
        }
    }
}

/// The processes that are running. Each leads a group, which Ctrl-C does not reach.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

fn running() -> MutexGuard<'static, Vec<u32>> {
    locked(&RUNNING)
}

/// Stops some of them, with any children of theirs.
fn stop(running: &mut Vec<u32>, is_meant: impl Fn(u32) -> bool) {
    for _leader in running.extract_if(.., |leader| is_meant(*leader)) {
        #[cfg(unix)]
        if let Some(group) = rustix::process::Pid::from_raw(_leader as i32) {
            _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

/// Stops every bot and chess engine, for a program that is about to exit.
///
/// A thread that then starts or drops one waits for that exit. So no bot is left behind, and none
/// forfeits its game for having been stopped.
pub fn stop_bots() {
    let mut running = running();
    stop(&mut running, |_| true);
    std::mem::forget(running);
}

impl Drop for Process {
    fn drop(&mut self) {
        stop(&mut running(), |leader| leader == self.child.id());
        _ = self.child.kill();
        _ = self.child.wait();
        // Its last words may say why it failed.
        _ = self.relayed.recv_timeout(Duration::from_secs(1));
    }
}
