//! Walks over keys and fields, a page at a time, so that no command keeps the server busy.

use std::time::Duration;

use tokio::time::Instant;

use super::Error;
use super::connection::Connection;
use super::layout::Namespace;
use super::resp::{Command, Failure, Reply};

/// A server can make a walk endless. These allow for a hundred million keys.
const MOST_PAGES: usize = 100_000;
const DEADLINE: Duration = Duration::from_mins(10);

pub(super) struct Scan<'a> {
    hash: Option<&'a [u8]>,
    options: Vec<&'a [u8]>,
    /// `None` once the walk has ended.
    cursor: Option<Vec<u8>>,
    pages: usize,
    started: Instant,
}

impl<'a> Scan<'a> {
    pub(super) fn keys(pattern: &'a str) -> Self {
        Self::new(None, vec![b"MATCH", pattern.as_bytes(), b"COUNT", b"1000"])
    }

    /// Each field is followed by its value.
    pub(super) fn entries(hash: &'a [u8]) -> Self {
        Self::new(Some(hash), vec![b"COUNT", b"100"])
    }

    /// Needs Redis 7.4.
    fn fields(hash: &'a [u8]) -> Self {
        Self::new(Some(hash), vec![b"COUNT", b"1000", b"NOVALUES"])
    }

    fn new(hash: Option<&'a [u8]>, options: Vec<&'a [u8]>) -> Self {
        Self { hash, options, cursor: Some(b"0".to_vec()), pages: 0, started: Instant::now() }
    }

    /// The request for the next page.
    pub(super) fn command(&self) -> Command {
        let position = self.hash.into_iter().chain(self.cursor.as_deref());
        let arguments: Vec<_> = position.chain(self.options.iter().copied()).collect();
        Command::new(if self.hash.is_some() { "HSCAN" } else { "SCAN" }, &arguments)
    }

    pub(super) async fn next_page(
        &mut self,
        server: &mut Connection,
    ) -> Result<Option<Vec<Reply>>, Error> {
        if self.cursor.is_none() {
            return Ok(None);
        }
        if self.pages == MOST_PAGES || self.started.elapsed() > DEADLINE {
            return Err(Error::TooLarge);
        }
        let (cursor, items) = page(server.call(&self.command()).await?)?;
        self.cursor = (cursor != 0).then(|| cursor.to_string().into_bytes());
        self.pages += 1;
        Ok(Some(items))
    }
}

/// The cursor and the items of a reply to SCAN or HSCAN.
pub(super) fn page(reply: Reply) -> Result<(u64, Vec<Reply>), Error> {
    let Reply::List(parts) = reply else { return Err(Error::NotRedis) };
    let Ok([cursor, Reply::List(items)]) = <[Reply; 2]>::try_from(parts) else {
        return Err(Error::NotRedis);
    };
    Ok((cursor.text().and_then(|it| it.parse().ok()).ok_or(Error::NotRedis)?, items))
}

/// Whether the key named as the namespace is a hash, all of whose fields are Ray's.
pub(super) async fn is_rays_hash(
    server: &mut Connection,
    namespace: Namespace<'_>,
) -> Result<bool, Error> {
    let key = namespace.name().as_bytes();
    let (mut scan, stride) = match server.ask(&Scan::fields(key).command()).await? {
        Reply::Failure(Failure::WrongType) => return Ok(false),
        Reply::Failure(Failure::Other) => (Scan::entries(key), 2),
        _ => (Scan::fields(key), 1),
    };
    let mut has_fields = false;
    while let Some(items) = scan.next_page(server).await? {
        let mut fields = items.iter().step_by(stride).map(Reply::bytes);
        if !fields.all(|field| field.is_some_and(|field| namespace.owns_field(field))) {
            return Ok(false);
        }
        has_fields |= !items.is_empty();
    }
    Ok(has_fields)
}
