//! Another program, spoken to in lines. It may stall or flood, and can always be left behind.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::{
        Mutex,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use ketboard_backends::interrupt;

const LONGEST_LINE: u64 = 1 << 16;

pub struct Process {
    child: Child,
    requests: Sender<String>,
    replies: Receiver<Vec<u8>>,
}

impl Process {
    /// Its standard error goes to `errors`.
    pub fn start(words: &[String], errors: Stdio) -> io::Result<Self> {
        let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        RUNNING.lock().into_iter().for_each(|mut running| running.push(child.id()));
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let ((requests, asked), (answered, replies)) =
            (mpsc::channel::<String>(), mpsc::sync_channel(64));
        // It may refuse to read as well as to write, so each happens on a thread that can be left.
        thread::Builder::new()
            .spawn(move || asked.iter().try_for_each(|line| input.write_all(line.as_bytes())))?;
        thread::Builder::new().spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while output
                .by_ref()
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut line)
                .is_ok_and(|length| length > 0)
                && answered.send(std::mem::take(&mut line)).is_ok()
            {}
        })?;
        Ok(Self { child, requests, replies })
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
            let line = match self.replies.recv_timeout(left.min(interrupt::GLANCE)) {
                Ok(line) => line,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err("it crashed or exited without giving a move".into());
                }
            };
            let line = String::from_utf8_lossy(&line).replace('\u{feff}', "");
            if wanted(line.trim()) {
                return Ok(line);
            }
        }
    }
}

/// The processes that are running. Each leads a group, which Ctrl-C does not reach.
static RUNNING: Mutex<Vec<u32>> = Mutex::new(Vec::new());

/// Stops some of them, with any children of theirs.
fn stop(is_meant: impl Fn(u32) -> bool) {
    let Ok(mut running) = RUNNING.lock() else { return };
    for _leader in running.extract_if(.., |leader| is_meant(*leader)) {
        #[cfg(unix)]
        if let Some(group) = rustix::process::Pid::from_raw(_leader as i32) {
            _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

/// For a program that is about to exit.
pub(crate) fn stop_bots() {
    stop(|_| true);
}

impl Drop for Process {
    fn drop(&mut self) {
        stop(|leader| leader == self.child.id());
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
