//! Walks over keys and fields, a page at a time, so that no command keeps the server busy.

use super::Error;
use super::connection::Connection;
use super::layout::Namespace;
use super::resp::{Command, Failure, Reply};

/// The most pages in a scan, since a server could make one endless. This allows for a billion keys.
const MOST_PAGES: usize = 1_000_000;

pub(super) struct Scan {
    hash: Option<Vec<u8>>,
    options: Vec<Vec<u8>>,
    /// `None` once the walk has ended.
    cursor: Option<Vec<u8>>,
    pages: usize,
}

impl Scan {
    pub(super) fn keys(pattern: &str) -> Self {
        Self::new(None, &["MATCH", pattern, "COUNT", "1000"])
    }

    /// A scan of a hash, in which each field is followed by its value.
    pub(super) fn entries(hash: &[u8]) -> Self {
        Self::new(Some(hash), &["COUNT", "100"])
    }

    /// Like `entries`, for the few fields that match a pattern.
    pub(super) fn entries_matching(hash: &[u8], pattern: &str) -> Self {
        Self::new(Some(hash), &["MATCH", pattern, "COUNT", "1000"])
    }

    /// A scan of a hash's fields without their values. It needs Redis 7.4.
    fn fields(hash: &[u8]) -> Self {
        Self::new(Some(hash), &["COUNT", "1000", "NOVALUES"])
    }

    fn new(hash: Option<&[u8]>, options: &[&str]) -> Self {
        let options = options.iter().map(|option| option.as_bytes().to_vec()).collect();
        Self { hash: hash.map(<[u8]>::to_vec), options, cursor: Some(b"0".to_vec()), pages: 0 }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.cursor.is_none()
    }

    /// The request for the next page.
    pub(super) fn command(&self) -> Command {
        let words = self.hash.iter().chain(&self.cursor).chain(&self.options);
        let arguments: Vec<_> = words.map(Vec::as_slice).collect();
        Command::new(if self.hash.is_some() { "HSCAN" } else { "SCAN" }, &arguments)
    }

    pub(super) async fn next_page(
        &mut self,
        server: &mut Connection,
    ) -> Result<Option<Vec<Reply>>, Error> {
        if self.cursor.is_none() {
            return Ok(None);
        }
        if self.pages == MOST_PAGES {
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
