//! A client of the examples' application. It never pauses or retries, and opens a connection for each request.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// The requests that are under way at any moment, so that every change meets some.
const IN_FLIGHT: usize = 2;
const TIMEOUT: Duration = Duration::from_mins(1);

#[derive(Clone, Debug, Deserialize)]
pub(super) struct Answer {
    pub(super) greeting: String,
    pub(super) release: String,
    pub(super) pod: String,
}

/// What became of the requests, in the order in which they ended.
#[derive(Default)]
pub(super) struct Record {
    pub(super) answers: Vec<Answer>,
    pub(super) failures: Vec<String>,
    pub(super) slowest: Duration,
}

/// Sends requests until it is dropped.
#[derive(Default)]
pub(super) struct Client(Arc<Mutex<Record>>);

impl Client {
    pub(super) fn start(&self, address: SocketAddr) {
        for _ in 0..IN_FLIGHT {
            let record = Arc::downgrade(&self.0);
            thread::spawn(move || {
                loop {
                    let start = Instant::now();
                    let outcome = request(address);
                    let Some(record) = record.upgrade() else { return };
                    let mut record = record.lock().unwrap();
                    record.slowest = record.slowest.max(start.elapsed());
                    match outcome {
                        Ok(answer) => record.answers.push(answer),
                        Err(error) => record.failures.push(format!("{error:#}")),
                    }
                }
            });
        }
    }

    pub(super) fn read<T>(&self, read: impl FnOnce(&mut Record) -> T) -> T {
        read(&mut self.0.lock().unwrap())
    }
}

pub(super) fn request(address: SocketAddr) -> Result<Answer> {
    let mut connection = TcpStream::connect(address)?;
    connection.set_read_timeout(Some(TIMEOUT))?;
    connection.write_all(b"GET / HTTP/1.1\r\nHost: greeter\r\nConnection: close\r\n\r\n")?;
    let mut response = String::new();
    connection.read_to_string(&mut response)?;
    let (head, body) = response.split_once("\r\n\r\n").context("closed without an answer")?;
    ensure!(head.split(' ').nth(1) == Some("200"), "{response}");
    // The answer is one line, with or without a chunk's framing around it.
    let answer = body.lines().find(|line| line.starts_with('{')).unwrap_or(body);
    serde_json::from_str(answer).with_context(|| response.clone())
}
