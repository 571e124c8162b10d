//! RESP2, Redis's wire format, with a bound on the memory that an answer can take.

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use super::Error;

/// The most bytes that all the replies to one pipeline may take.
const MEMORY: usize = 32 << 20;
/// The longest string that is kept. Longer ones are Ray's values, which old servers send along with fields.
const LONGEST_KEPT: u64 = 64 << 10;
const LONGEST_LINE: u64 = 4 << 10;
const DEEPEST: usize = 8;
/// How a TLS record that holds an alert begins.
const TLS_ALERT: u8 = 0x15;

/// A command is one request with a fixed name. Arguments go with their lengths, so none can become a command.
pub struct Command {
    pub(super) name: &'static str,
    /// These are the bytes to send.
    pub encoded: Vec<u8>,
}

impl Command {
    /// Encodes a command.
    /// `name` may include a subcommand, after a space.
    pub fn new(name: &'static str, arguments: &[&[u8]]) -> Self {
        let mut words: Vec<_> = name.split(' ').map(str::as_bytes).collect();
        words.extend(arguments);
        let mut encoded = format!("*{}\r\n", words.len()).into_bytes();
        for word in words {
            encoded.extend(format!("${}\r\n", word.len()).bytes());
            encoded.extend(word);
            encoded.extend(b"\r\n");
        }
        Self { name, encoded }
    }
}

/// A reply is Redis's answer to one command.
#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Text(Vec<u8>),
    Integer(i64),
    List(Vec<Reply>),
    Nil,
    /// A string that was too long to keep.
    Skipped,
    Failure(Failure),
}

/// A failure is an error reply, without its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    NoAuth,
    WrongPassword,
    NoPasswordSet,
    NoPermission,
    Protected,
    WrongType,
    Moved,
    Unsettled,
    Other,
}

impl Failure {
    fn of(text: &str) -> Self {
        match text.split(' ').next().unwrap_or_default() {
            "NOAUTH" => Self::NoAuth,
            "WRONGPASS" => Self::WrongPassword,
            "NOPERM" => Self::NoPermission,
            "DENIED" => Self::Protected,
            "WRONGTYPE" => Self::WrongType,
            "MOVED" => Self::Moved,
            "ASK" | "BUSY" | "CLUSTERDOWN" | "LOADING" | "MASTERDOWN" | "READONLY" | "TRYAGAIN" => {
                Self::Unsettled
            }
            _ if text.contains("invalid password") => Self::WrongPassword,
            _ if text.contains("without any password") || text.contains("no password is set") => {
                Self::NoPasswordSet
            }
            _ => Self::Other,
        }
    }

    pub(super) fn explain(self, command: &'static str) -> Error {
        match self {
            Self::NoAuth => Error::PasswordNeeded,
            Self::WrongPassword => Error::PasswordRefused,
            Self::NoPermission => Error::Denied(command),
            Self::Protected => Error::ProtectedMode,
            Self::Moved | Self::Unsettled => Error::Unsettled,
            Self::NoPasswordSet | Self::WrongType | Self::Other => Error::Refused(command),
        }
    }
}

impl Reply {
    pub(super) fn accepted(self, command: &'static str) -> Result<Self, Error> {
        match self {
            Self::Failure(failure) => Err(failure.explain(command)),
            reply => Ok(reply),
        }
    }

    pub(super) fn bytes(&self) -> Option<&[u8]> {
        if let Self::Text(bytes) = self { Some(bytes) } else { None }
    }

    pub(super) fn text(&self) -> Option<&str> {
        str::from_utf8(self.bytes()?).ok()
    }

    pub(super) fn list(&self) -> Result<&[Self], Error> {
        if let Self::List(items) = self { Ok(items) } else { Err(Error::NotRedis) }
    }
}

/// A reader reads the replies to one pipeline. A connection that ends gives [`Error::NoAnswer`].
pub struct Reader<'a, R> {
    input: &'a mut R,
    memory_left: usize,
}

impl<'a, R: AsyncBufRead + Unpin> Reader<'a, R> {
    /// Makes a reader with a fresh allowance of memory.
    pub fn new(input: &'a mut R) -> Self {
        Self { input, memory_left: MEMORY }
    }

    /// Reads the next reply.
    pub async fn reply(&mut self) -> Result<Reply, Error> {
        let mut open_lists: Vec<(Vec<Reply>, i64)> = Vec::new();
        loop {
            let (kind, line) = self.line().await?;
            self.spend(size_of::<Reply>() + line.len())?;
            let number = || line.parse::<i64>().map_err(|_| Error::NotRedis);
            let mut reply = match kind {
                b'+' => Reply::Text(line.into_bytes()),
                b'-' => Reply::Failure(Failure::of(&line)),
                b':' => Reply::Integer(number()?),
                _ if number()? < 0 => Reply::Nil,
                b'$' => self.string(number()?.unsigned_abs()).await?,
                _ if number()? == 0 => Reply::List(Vec::new()),
                _ if open_lists.len() == DEEPEST => return Err(Error::TooLarge),
                _ => {
                    open_lists.push((Vec::new(), number()?));
                    continue;
                }
            };
            loop {
                let Some((mut items, missing)) = open_lists.pop() else { return Ok(reply) };
                items.push(reply);
                if missing > 1 {
                    open_lists.push((items, missing - 1));
                    break;
                }
                reply = Reply::List(items);
            }
        }
    }

    async fn line(&mut self) -> Result<(u8, String), Error> {
        let kind = match self.input.read_u8().await {
            Ok(kind @ (b'+' | b'-' | b':' | b'$' | b'*')) => kind,
            Ok(TLS_ALERT) | Err(_) => return Err(Error::NoAnswer),
            Ok(_) => return Err(Error::NotRedis),
        };
        let mut line = Vec::new();
        let mut input = (&mut *self.input).take(LONGEST_LINE);
        input.read_until(b'\n', &mut line).await.map_err(|_| Error::NoAnswer)?;
        match line.strip_suffix(b"\r\n") {
            Some(line) => Ok((kind, String::from_utf8_lossy(line).into_owned())),
            None if input.limit() == 0 => Err(Error::TooLarge),
            None if line.ends_with(b"\n") => Err(Error::NotRedis),
            None => Err(Error::NoAnswer),
        }
    }

    async fn string(&mut self, length: u64) -> Result<Reply, Error> {
        let mut body = (&mut *self.input).take(length);
        let mut kept = Vec::new();
        let read = if length > LONGEST_KEPT {
            tokio::io::copy_buf(&mut body, &mut tokio::io::sink()).await
        } else {
            tokio::io::copy_buf(&mut body, &mut kept).await
        };
        read.map_err(|_| Error::NoAnswer)?;
        self.spend(kept.len())?;
        match self.input.read_u16().await.map(u16::to_be_bytes) {
            Ok([b'\r', b'\n']) if length > LONGEST_KEPT => Ok(Reply::Skipped),
            Ok([b'\r', b'\n']) => Ok(Reply::Text(kept)),
            Ok(_) => Err(Error::NotRedis),
            Err(_) => Err(Error::NoAnswer),
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Error> {
        self.memory_left = self.memory_left.checked_sub(bytes).ok_or(Error::TooLarge)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn parse(wire: &str) -> Result<Reply, Error> {
        Reader::new(&mut wire.as_bytes()).reply().await
    }

    #[test]
    fn an_argument_cannot_become_a_command() {
        let command = Command::new("UNLINK", &[b"a\r\nFLUSHALL"]);
        assert_eq!(command.encoded, b"*2\r\n$6\r\nUNLINK\r\n$11\r\na\r\nFLUSHALL\r\n");
    }

    #[tokio::test]
    async fn lists_nest_and_long_strings_are_skipped() {
        let wire =
            format!("*3\r\n*2\r\n:7\r\n$-1\r\n$70000\r\n{}\r\n$0\r\n\r\n", "x".repeat(70000));
        let inner = Reply::List(vec![Reply::Integer(7), Reply::Nil]);
        let expected = Reply::List(vec![inner, Reply::Skipped, Reply::Text(Vec::new())]);
        assert_eq!(parse(&wire).await, Ok(expected));
    }

    #[tokio::test]
    async fn a_hostile_reply_is_an_error() {
        let string = format!("$60000\r\n{}\r\n", "x".repeat(60000));
        for (wire, expected) in [
            ("HTTP/1.1 400 Bad Request\r\n".to_owned(), Error::NotRedis),
            ("$2\r\nabcd\r\n".to_owned(), Error::NotRedis),
            ("*many\r\n".to_owned(), Error::NotRedis),
            (format!("${}\r\nab", i64::MAX), Error::NoAnswer),
            (format!("*{}\r\n:1\r\n", i64::MAX), Error::NoAnswer),
            ("*1\r\n".repeat(100), Error::TooLarge),
            ("+".repeat(5000), Error::TooLarge),
            (format!("*600\r\n{}", string.repeat(600)), Error::TooLarge),
        ] {
            assert_eq!(parse(&wire).await, Err(expected), "{wire:.20}");
        }
    }
}
