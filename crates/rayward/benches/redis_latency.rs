//! How long other clients of a Redis wait while a 300 MB store is erased.
//!
//! Run it with `cargo bench --workspace --profile dev --bench redis_latency`.
#![allow(clippy::unwrap_used, reason = "a benchmark may panic, as a test does")]

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cluster/redis_server.rs"]
mod redis_server;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use ray_client::redis::Store;
use redis_server::RedisServer;

const TABLES: [&str; 5] =
    ["RAYbench@KV", "RAYbench@NODE", "RAYbench@JOB", "RAYbench@ACTOR", "RAYbench@WORKERS"];
/// 60 MB of values for each table.
const FILL: &str = "local value = string.rep('x', 300) \
    for i = 1, 200000 do redis.call('HSET', KEYS[1], 'entry-' .. i, value) end";
const ROUNDS: usize = 7;
/// Each way is watched for the same time, since a longer watch meets more noise.
const WINDOW: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug)]
enum Cleaning {
    None,
    Rayward,
    Del,
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let redis = RedisServer::start("").await;
    let mut results = [Cleaning::None, Cleaning::Rayward, Cleaning::Del].map(|it| (it, Vec::new()));
    for _ in 0..ROUNDS {
        for (cleaning, slowest) in &mut results {
            slowest.push(slowest_ping(&redis, *cleaning).await.as_secs_f64() * 1000.0);
        }
    }
    for (_, slowest) in &mut results {
        slowest.sort_by(f64::total_cmp);
    }
    let baseline = results[0].1[ROUNDS / 2];
    println!("Slowest PING in {WINDOW:?}, over {ROUNDS} rounds");
    println!("{:10}{:>12}{:>20}{:>10}", "CLEANING", "MEDIAN ms", "RANGE ms", "RATIO");
    for (cleaning, slowest) in results {
        let (name, median) = (format!("{cleaning:?}"), slowest[ROUNDS / 2]);
        let range = format!("{:.1} to {:.1}", slowest[0], slowest[ROUNDS - 1]);
        println!("{name:10}{median:12.1}{range:>20}{:10.1}", median / baseline);
    }
}

async fn slowest_ping(redis: &RedisServer, cleaning: Cleaning) -> Duration {
    if redis.keys().await.is_empty() {
        for table in TABLES {
            redis.run(&["EVAL", FILL, "1", table]).await;
        }
    }
    let (started, has_started) = mpsc::channel();
    let port = redis.port;
    let pinger = thread::spawn(move || ping_throughout_window(port, &started));
    has_started.recv().unwrap();
    match cleaning {
        Cleaning::None => {}
        Cleaning::Rayward => {
            let mut store = Store::connect(&redis.target()).await.unwrap();
            let keys = rayward_cleanup::find_keys(&mut store, "bench").await.unwrap();
            assert_eq!(store.delete(&keys, || true).await, Ok(TABLES.len()));
        }
        Cleaning::Del => {
            let mut deleter = TcpStream::connect(("127.0.0.1", port)).unwrap();
            for table in TABLES {
                deleter.write_all(format!("DEL {table}\r\n").as_bytes()).unwrap();
                expect_reply(&mut deleter, *b":1\r\n");
            }
        }
    }
    assert!(!pinger.is_finished(), "the cleaning outlasted the window");
    let slowest = pinger.join().unwrap();
    let memory = redis.run(&["INFO", "memory"]).await;
    assert!(memory.contains("lazyfree_pending_objects:0"), "the freeing outlasted the window");
    slowest
}

fn ping_throughout_window(port: u16, started: &mpsc::Sender<()>) -> Duration {
    let mut connection = TcpStream::connect(("127.0.0.1", port)).unwrap();
    connection.set_nodelay(true).unwrap();
    started.send(()).unwrap();
    let (start, mut slowest) = (Instant::now(), Duration::ZERO);
    while start.elapsed() < WINDOW {
        let sent = Instant::now();
        connection.write_all(b"PING\r\n").unwrap();
        expect_reply(&mut connection, *b"+PONG\r\n");
        slowest = slowest.max(sent.elapsed());
        thread::sleep(Duration::from_micros(200));
    }
    slowest
}

fn expect_reply<const LENGTH: usize>(connection: &mut TcpStream, expected: [u8; LENGTH]) {
    let mut reply = [0; LENGTH];
    connection.read_exact(&mut reply).unwrap();
    assert_eq!(reply, expected);
}
