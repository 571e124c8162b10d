//! A real Redis for one test, on loopback. It ends when it is dropped.

use std::collections::BTreeSet;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use ray_client::redis::{Reach, Target};
use tempfile::TempDir;
use tokio::process::{Child, Command};

/// The test's own way in, whatever the configuration asks of others.
const COMMON: &str = "bind 127.0.0.1\nunixsocket admin.sock\nlogfile redis.log\n\
    user admin on >admin ~* &* +@all\n";

pub(crate) struct RedisServer {
    pub(crate) port: u16,
    programs: PathBuf,
    process: Child,
    folder: TempDir,
}

impl RedisServer {
    /// `config` is lines of `redis.conf`, such as `requirepass hunter2`. In it, `{port}` is the
    /// server's port and `{spare}` another free one.
    pub(crate) async fn start(config: &str) -> Self {
        let programs = rayward_sandbox::redis_programs().await.unwrap();
        let is_sentinel = config.contains("sentinel monitor");
        let mut log = String::new();
        // Another test may take a free port before Redis does.
        for _ in 0..5 {
            let (folder, [port, spare]) = (tempfile::tempdir().unwrap(), free_ports());
            let config = format!("port {port}\n{COMMON}{config}\n")
                .replace("{port}", &port.to_string())
                .replace("{spare}", &spare.to_string());
            std::fs::write(folder.path().join("redis.conf"), config).unwrap();
            let process = Command::new(programs.join("redis-server"))
                .arg("redis.conf")
                .args(if is_sentinel { &["--sentinel"][..] } else { &["--save", ""] })
                .current_dir(&folder)
                .stdin(Stdio::null())
                .kill_on_drop(true)
                .spawn()
                .unwrap();
            let mut server = Self { port, programs: programs.clone(), process, folder };
            if server.comes_up().await {
                return server;
            }
            log = std::fs::read_to_string(server.folder.path().join("redis.log")).unwrap_or(log);
        }
        panic!("Redis does not start:\n{log}");
    }

    async fn comes_up(&mut self) -> bool {
        for _ in 0..3000 {
            if self.process.try_wait().unwrap().is_some() {
                break;
            } else if self.run(&["PING"]).await == "PONG" {
                return true;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        false
    }

    /// This server, with no credentials and no TLS.
    pub(crate) fn target(&self) -> Target {
        Target {
            host: "127.0.0.1".into(),
            port: self.port,
            tls: None,
            username: None,
            password: None,
            search: Vec::new(),
            reach: Reach::Anywhere,
        }
    }

    /// Runs a command with all rights, and gives what `redis-cli` prints.
    pub(crate) async fn run(&self, command: &[&str]) -> String {
        let output = Command::new(self.programs.join("redis-cli"))
            .args(["-s", "admin.sock", "--user", "admin", "--raw"])
            .args(command)
            .env("REDISCLI_AUTH", "admin")
            .current_dir(&self.folder)
            .output()
            .await
            .unwrap();
        String::from_utf8_lossy(&output.stdout).trim_end().to_owned()
    }

    pub(crate) async fn keys(&self) -> BTreeSet<String> {
        self.run(&["KEYS", "*"]).await.lines().map(str::to_owned).collect()
    }

    /// Writes two of the keys that Ray would: `RAY<namespace>@KV` and `RAY<namespace>@JobCounter`.
    pub(crate) async fn fill(&self, storage_namespace: &str) {
        self.run(&["HSET", &format!("RAY{storage_namespace}@KV"), "field", "value"]).await;
        self.run(&["SET", &format!("RAY{storage_namespace}@JobCounter"), "1"]).await;
    }
}

fn free_ports() -> [u16; 2] {
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.each_ref().map(|listener| listener.local_addr().unwrap().port())
}
