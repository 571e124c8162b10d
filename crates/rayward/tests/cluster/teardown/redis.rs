//! A real Redis on the sandbox's node. The test watches it through a socket file, even while it is
//! down for everyone else.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::sync::atomic::{AtomicU16, Ordering};

use rayward_sandbox::Sandbox;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Child;

use crate::rig::{RAYWARD, eventually};

pub(crate) const PASSWORD: &str = "teardown-password";
/// The node as pods see it. The operator never dials loopback.
const NODE: &str = "10.244.0.1";

/// The fields and values of each hash, by its key.
pub(crate) type Hashes = BTreeMap<String, BTreeMap<String, String>>;

pub(crate) struct Redis {
    port: u16,
    _process: Child,
    folder: TempDir,
}

impl Redis {
    pub(crate) async fn start(sandbox: &Sandbox) -> Self {
        static PORT: AtomicU16 = AtomicU16::new(20_000);
        Self::on_port(sandbox, PORT.fetch_add(1, Ordering::Relaxed)).await
    }

    pub(crate) async fn on_port(sandbox: &Sandbox, port: u16) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let socket = folder.path().join("socket");
        let program = rayward_sandbox::redis_programs().await.unwrap().join("redis-server");
        let mut command = sandbox.on_node(program).unwrap();
        command.args(["--bind", NODE, "--port", &port.to_string(), "--requirepass", PASSWORD]);
        command.args(["--save", "", "--hz", "1", "--unixsocket"]).arg(&socket);
        let process = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
        eventually("Redis", async || UnixStream::connect(&socket).ok()).await;
        Self { port, _process: process, folder }
    }

    pub(crate) fn address(&self) -> String {
        format!("{NODE}:{}", self.port)
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.run(&format!("EXISTS {key}")) == ":1"
    }

    pub(crate) fn write(&self, key: &str) {
        self.run(&format!("HSET {key} field value"));
    }

    pub(crate) fn count_keys(&self) -> usize {
        self.run("DBSIZE")[1..].parse().unwrap()
    }

    pub(crate) fn erase(&self, key: &str) {
        assert_eq!(self.run(&format!("DEL {key}")), ":1");
    }

    /// Refuses connections and drops those it has, but keeps its data.
    pub(crate) fn go_down(&self) {
        self.run("CONFIG SET port 0");
        self.run("CLIENT KILL TYPE normal");
    }

    pub(crate) fn come_back(&self) {
        self.run(&format!("CONFIG SET port {}", self.port));
    }

    /// The verdict of `rayward sweep` on a storage namespace, if it ties its keys to a cluster.
    pub(super) async fn sweep_finds(&self, sandbox: &Sandbox, name: &str) -> Option<String> {
        let mut sweep = sandbox.on_node(RAYWARD).unwrap();
        sweep.args(["sweep", &self.address(), "-o", "json"]).env("REDIS_PASSWORD", PASSWORD);
        let output = sweep.stdin(Stdio::null()).output().await.unwrap();
        let report: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
        let is_it = |item: &&Value| {
            item["storageNamespace"] == name
                && item["keys"] != 0
                && item["markers"][0]["clusterUid"] == name
        };
        let item = report["items"].as_array().unwrap().iter().find(is_it)?;
        item["verdict"].as_str().map(str::to_owned)
    }

    /// Every hash, with its fields and values.
    pub(crate) fn hashes(&self) -> Hashes {
        let hash = |key: String| {
            let entries = self.call(&["HGETALL", &key]);
            (key, entries.as_chunks().0.iter().cloned().map(Into::into).collect())
        };
        self.call(&["KEYS", "*"]).into_iter().map(hash).collect()
    }

    pub(crate) fn restore(&self, hashes: &Hashes) {
        for (key, entries) in hashes {
            for (field, value) in entries {
                self.call(&["HSET", key, field, value]);
            }
        }
    }

    /// Runs a command whose words have no spaces and whose reply is one line.
    fn run(&self, command: &str) -> String {
        self.call(&command.split(' ').collect::<Vec<_>>()).remove(0)
    }

    /// Gives the reply's one line or, if it is a list of one-line strings, those.
    fn call(&self, words: &[&str]) -> Vec<String> {
        let mut stream = UnixStream::connect(self.folder.path().join("socket")).unwrap();
        write!(stream, "AUTH {PASSWORD}\r\n*{}\r\n", words.len()).unwrap();
        for word in words {
            write!(stream, "${}\r\n{word}\r\n", word.len()).unwrap();
        }
        let mut lines = BufReader::new(stream).lines().skip(1).map(Result::unwrap);
        let reply = lines.next().unwrap();
        assert!(!reply.starts_with('-'), "{words:?}: {reply}");
        match reply.strip_prefix('*') {
            Some(count) => lines.skip(1).step_by(2).take(count.parse().unwrap()).collect(),
            None => vec![reply],
        }
    }
}
