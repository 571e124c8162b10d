//! What can go wrong. Every text is fixed, so none can carry a credential or a server's words.

/// Why Redis could not be used, and what to do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error("Redis's host name does not exist; check the address")]
    UnknownHost,
    #[error("DNS gives no answer for Redis's host name; check the name server")]
    LookupFailed,
    #[error(
        "Redis is at a loopback, link-local, multicast or metadata address, which is never dialled for a cluster; use its Service's address"
    )]
    Barred,
    #[error("cannot connect to Redis; check the address, that it runs, and any network policy")]
    NoConnection,
    #[error("Redis stopped answering; check that it runs and is not overloaded")]
    NoAnswer,
    #[error(
        "the server hangs up on plain text; if it expects TLS, use a rediss:// address, and otherwise check whether a service mesh turns the client away"
    )]
    TlsNeeded,
    #[error("the server does not answer in TLS; if its port is plain, use a redis:// address")]
    NoTls,
    #[error(
        "the TLS handshake failed; give a client certificate if Redis wants one, and check that it offers TLS 1.2 or 1.3"
    )]
    Handshake,
    #[error("Redis's certificate is not trusted; give the CA that signed it")]
    UntrustedCertificate,
    #[error("Redis's certificate has expired or is not valid yet; renew it")]
    ExpiredCertificate,
    #[error("Redis's certificate is for another name; use that name, or set the server name")]
    WrongName,
    #[error("Redis's certificate is of a kind that is not supported; issue an X.509 v3 one")]
    UnsupportedCertificate,
    #[error("Redis wants a client certificate that it trusts; give one, with its key")]
    ClientCertificateNeeded,
    #[error("the {0} cannot be used; give it as unencrypted PEM")]
    UnusablePem(&'static str),
    #[error("the TLS server name is not a host name or an IP address; correct it")]
    UnusableServerName,
    #[error("Redis needs a password; give one")]
    PasswordNeeded,
    #[error("Redis refuses the user name or password; check both, and that the user is enabled")]
    PasswordRefused,
    #[error("Redis is in protected mode; give it a password, so that it serves other hosts")]
    ProtectedMode,
    #[error("Redis's ACL denies {0} to this user; allow that command, and the keys that it names")]
    Denied(&'static str),
    #[error("the server does not answer as Redis does; check the address and the port")]
    NotRedis,
    #[error("Redis's answer is too large or has no end; check that the address is the right one")]
    TooLarge,
    #[error("the Sentinel must watch exactly one primary, as Ray requires; use one that does")]
    AmbiguousSentinel,
    #[error("Redis has no stable primary: it is loading, failing over or resharding; try later")]
    Unsettled,
    #[error("Redis refuses {0}; check that the command is enabled, and see Redis's log")]
    Refused(&'static str),
    #[error("the storage namespace is empty or longer than 4 KiB; name the one that Ray was given")]
    UnusableStorageNamespace,
    #[error("erasing was stopped before it had finished; try again")]
    Stopped,
}

impl Error {
    /// Whether the error may depend on where we connect from, so that a pod elsewhere might succeed.
    pub fn is_unreachable(&self) -> bool {
        matches!(
            self,
            Self::UnknownHost
                | Self::LookupFailed
                | Self::Barred
                | Self::NoConnection
                | Self::NoAnswer
                // A service mesh hangs up on strangers in the same way.
                | Self::TlsNeeded
                // Python's OpenSSL reads certificates that rustls does not.
                | Self::UnsupportedCertificate
        )
    }

    /// Whether Redis's ACL denied a command.
    pub fn is_denied(&self) -> bool {
        matches!(self, Self::Denied(_))
    }
}
