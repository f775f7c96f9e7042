//! A running `ketboard serve`, and a client just large enough to talk to it.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::Path,
    process::{Child, Command, Stdio},
};

use serde_json::Value;

pub struct Server {
    pub process: Child,
    pub address: String,
}

impl Server {
    pub fn start(home: &Path, flags: &str) -> Self {
        Self::start_with(Command::new(env!("CARGO_BIN_EXE_ketboard")), home, flags)
    }

    /// With a command that runs `ketboard` in its own way.
    pub fn start_with(mut ketboard: Command, home: &Path, flags: &str) -> Self {
        let mut process = ketboard
            .args(["serve", "--port", "0"].into_iter().chain(flags.split_whitespace()))
            .env("KETBOARD_HOME", home)
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let address = url.trim().strip_prefix("http://").unwrap().trim_end_matches('/').to_owned();
        Self { process, address }
    }

    pub fn client(&self) -> Client {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_nodelay(true).unwrap();
        Client { stream: BufReader::new(stream), headers: format!("Host: {}", self.address) }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

pub struct Client {
    pub stream: BufReader<TcpStream>,
    pub headers: String,
}

impl Client {
    /// The status and the body. It is a GET if there is nothing to send.
    pub fn send(&mut self, path: &str, body: &str) -> (u16, String) {
        let method = if body.is_empty() { "GET" } else { "POST" };
        let headers = &self.headers;
        let head = format!(
            "{headers}\r\nContent-Type: application/json\r\nContent-Length: {}",
            body.len()
        );
        // A server that refuses a body may hang up before all of it is sent.
        _ = self
            .stream
            .get_mut()
            .write_all(format!("{method} {path} HTTP/1.1\r\n{head}\r\n\r\n{body}").as_bytes());
        let lines = self.stream.by_ref().lines().map(Result::unwrap);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        self.stream.read_exact(&mut body).unwrap();
        (head[0][9..12].parse().unwrap(), String::from_utf8(body).unwrap())
    }

    #[track_caller]
    pub fn ask(&mut self, path: &str, body: Value) -> Value {
        let (status, text) = self.send(
            &format!("/api/{path}"),
            &if body.is_null() { String::new() } else { body.to_string() },
        );
        assert_eq!(status, 200, "{path} {body}: {text}");
        serde_json::from_str(&text).unwrap()
    }
}
