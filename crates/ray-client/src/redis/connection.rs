//! One connection to one server. Every address that is dialled passes through here.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::rustls::pki_types::ServerName;

use super::resp::{Command, Failure, Reader, Reply};
use super::{Error, Target, lookup, tls};

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
const COMMAND_DEADLINE: Duration = Duration::from_secs(10);
const MOST_ADDRESSES: u32 = 4;

trait Stream: AsyncRead + AsyncWrite + Send + Sync + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Stream for T {}

pub(super) struct Connection {
    /// The name that resolved to `address`.
    pub(super) host: String,
    pub(super) address: SocketAddr,
    /// The server's `run_id`, once `INFO` has been read.
    pub(super) run_id: Option<String>,
    /// The name that a certificate is to have.
    server_name: String,
    stream: BufReader<Box<dyn Stream>>,
    /// Whether a call failed or was cancelled before its replies were read. The next command would
    /// then get the wrong reply.
    replies_owed: bool,
}

impl Connection {
    /// Connects to the target itself, or to a server that it announced, and logs in.
    pub(super) async fn open(target: &Target, host: &str, port: u16) -> Result<Self, Error> {
        let resolved = lookup::resolve(host, &target.search).await?;
        let addresses = resolved.addresses.iter().map(|&ip| SocketAddr::new(ip, port));
        // An announced IP address is in no public certificate, but the target's name is.
        let name = if host.parse::<IpAddr>().is_ok() { &target.host } else { host };
        let name = target.tls.as_ref().and_then(|tls| tls.server_name.as_deref()).unwrap_or(name);
        let mut connection = Self::dial(target, resolved.host, addresses.collect(), name).await?;
        match connection.greet(target, target.password()).await? {
            // PING is only there to get a first answer, so it may be denied.
            None | Some(Failure::NoPasswordSet | Failure::NoPermission) => Ok(connection),
            Some(Failure::Other) if target.password().is_none() => Ok(connection),
            Some(failure) => Err(failure.explain("AUTH")),
        }
    }

    /// Whether this server, on another connection, turns a wrong password away.
    pub(super) async fn refuses_wrong_password(&self, target: &Target) -> Result<bool, Error> {
        let mut probe =
            Self::dial(target, self.host.clone(), vec![self.address], &self.server_name).await?;
        let answer = probe.greet(target, Some("rayward-checks-that-this-is-refused")).await?;
        Ok(answer == Some(Failure::WrongPassword))
    }

    async fn dial(
        target: &Target,
        host: String,
        addresses: Vec<SocketAddr>,
        server_name: &str,
    ) -> Result<Self, Error> {
        let connector = target.tls.as_ref().map(tls::Tls::connector).transpose()?;
        let (tcp, address) = first_to_accept(target, addresses).await?;
        let stream: Box<dyn Stream> = match connector {
            None => Box::new(tcp),
            Some(connector) => {
                let name = ServerName::try_from(server_name.trim_end_matches('.').to_owned())
                    .map_err(|_| Error::UnusableServerName)?;
                // A plain Redis waits in silence for the rest of what it takes for a command.
                let handshake = timeout(CONNECT_DEADLINE, connector.connect(name, tcp));
                let stream = handshake.await.map_err(|_| Error::NoTls)?;
                Box::new(stream.map_err(|error| tls::explain_handshake(&error))?)
            }
        };
        let (stream, server_name) = (BufReader::new(stream), server_name.to_owned());
        Ok(Self { host, address, run_id: None, server_name, stream, replies_owed: false })
    }

    /// Sends the first command, `AUTH` or `PING`. A server that hangs up here points to a TLS
    /// misconfiguration.
    async fn greet(
        &mut self,
        target: &Target,
        password: Option<&str>,
    ) -> Result<Option<Failure>, Error> {
        let command = [match (target.username(), password) {
            (_, None) => Command::new("PING", &[]),
            (None, Some(password)) => Command::new("AUTH", &[password.as_bytes()]),
            (Some(user), Some(password)) => {
                Command::new("AUTH", &[user.as_bytes(), password.as_bytes()])
            }
        }];
        let answer = timeout(CONNECT_DEADLINE, self.exchange(&command)).await;
        match answer.map_err(|_| Error::NoAnswer)?.as_deref() {
            Ok([Reply::Failure(failure)]) => Ok(Some(*failure)),
            Ok(_) => Ok(None),
            // In TLS 1.3 the server judges the client only after the handshake.
            Err(Error::NoAnswer) if target.tls.is_some() => Err(Error::ClientCertificateNeeded),
            Err(Error::NoAnswer) => Err(Error::TlsNeeded),
            Err(error) => Err(*error),
        }
    }

    /// Sends a command that has to succeed.
    pub(super) async fn call(&mut self, command: &Command) -> Result<Reply, Error> {
        self.ask(command).await?.accepted(command.name)
    }

    /// Sends a command whose reply may be a [`Reply::Failure`].
    pub(super) async fn ask(&mut self, command: &Command) -> Result<Reply, Error> {
        self.pipeline(std::slice::from_ref(command)).await?.pop().ok_or(Error::NotRedis)
    }

    /// Sends the commands at once, and gives a reply for each.
    pub(super) async fn pipeline(&mut self, commands: &[Command]) -> Result<Vec<Reply>, Error> {
        timeout(COMMAND_DEADLINE, self.exchange(commands)).await.unwrap_or(Err(Error::NoAnswer))
    }

    async fn exchange(&mut self, commands: &[Command]) -> Result<Vec<Reply>, Error> {
        if std::mem::replace(&mut self.replies_owed, true) {
            return Err(Error::NoAnswer);
        }
        let request: Vec<u8> = commands.iter().flat_map(|it| &it.encoded).copied().collect();
        self.stream.write_all(&request).await.map_err(|_| Error::NoAnswer)?;
        self.stream.flush().await.map_err(|_| Error::NoAnswer)?;
        let mut reader = Reader::new(&mut self.stream);
        let mut replies = Vec::new();
        for _ in commands {
            replies.push(reader.reply().await?);
        }
        self.replies_owed = false;
        Ok(replies)
    }
}

async fn first_to_accept(
    target: &Target,
    mut addresses: Vec<SocketAddr>,
) -> Result<(TcpStream, SocketAddr), Error> {
    addresses.retain(|address| target.reach.allows(address.ip()));
    let count = u32::try_from(addresses.len()).unwrap_or(u32::MAX).min(MOST_ADDRESSES);
    let share = CONNECT_DEADLINE.checked_div(count).ok_or(Error::Barred)?;
    for (address, _) in addresses.into_iter().zip(0..count) {
        if let Ok(Ok(tcp)) = timeout(share, TcpStream::connect(address)).await {
            tcp.set_nodelay(true).map_err(|_| Error::NoConnection)?;
            return Ok((tcp, address));
        }
    }
    Err(Error::NoConnection)
}
