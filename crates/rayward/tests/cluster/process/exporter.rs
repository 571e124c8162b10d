//! An operator's `/metrics`.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::rig::eventually;

const REFERENCE: &str = include_str!("../../../../../docs/reference.md");

pub(crate) struct Exporter {
    /// For `--metrics-addr`.
    pub(crate) address: String,
}

impl Exporter {
    pub(crate) fn new() -> Self {
        let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        Self { address: free.local_addr().unwrap().to_string() }
    }

    /// Nothing until the operator listens. Fails on a metric that the reference lacks.
    pub(crate) async fn scrape(&self) -> Option<String> {
        let (mut stream, mut text) = (TcpStream::connect(&self.address).await.ok()?, String::new());
        stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").await.ok()?;
        stream.read_to_string(&mut text).await.ok()?;
        assert!(text.starts_with("HTTP/1.0 200") && text.ends_with("# EOF\n"), "{text}");
        for (name, kind) in
            text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split_once(' '))
        {
            let name = format!("`{name}{}`", if kind == "counter" { "_total" } else { "" });
            assert!(REFERENCE.contains(&name), "docs/reference.md lacks {name}");
        }
        Some(text)
    }

    /// Waits for a line that starts so, and gives the whole scrape.
    pub(crate) async fn shows(&self, start: &str) -> String {
        let has_it = |text: &String| text.lines().any(|line| line.starts_with(start));
        eventually(start, async || self.scrape().await.filter(has_it)).await
    }
}
