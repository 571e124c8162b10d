//! Redis addresses, as Ray and KubeRay read them.

use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

const DEFAULT_PORT: u16 = 6379;
const LONGEST_HOST: usize = 253;

/// Where a Redis is, with no credentials.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// A lower-case name, or an IP address without brackets.
    pub host: String,
    /// The port.
    pub port: u16,
    /// Whether it was written as `rediss://`.
    pub tls: bool,
}

/// A user name and a password. It cannot be printed.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Login {
    /// For an ACL user.
    pub username: Option<String>,
    /// The password.
    pub password: Option<String>,
}

/// Text that is no Redis address. It is not quoted, since it may hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the Redis address has {0}; write it as host:port, or rediss://host:port for TLS")]
pub struct AddressError(&'static str);

impl Address {
    /// Reads `[redis[s]://][[user]:password@]host[:port]`. Of several, separated by commas, Ray uses the first.
    pub fn parse(text: &str) -> Result<(Self, Login), AddressError> {
        let first = text.split(',').next().unwrap_or_default().trim();
        let (tls, rest) = match first.split_once("://") {
            None => (false, first),
            Some(("redis", rest)) => (false, rest),
            Some(("rediss", rest)) => (true, rest),
            Some(_) => return Err(AddressError("an unknown scheme")),
        };
        let (login, place) = rest
            .rsplit_once('@')
            .map_or((Login::default(), rest), |(login, place)| (Login::parse(login), place));
        let place = place.trim_end_matches('/');
        let (host, port) = match place.rsplit_once(':').filter(|_| !place.ends_with(']')) {
            Some((host, port)) => (
                host,
                port.parse().ok().filter(|port| *port > 0).ok_or(AddressError("no valid port"))?,
            ),
            None => (place, DEFAULT_PORT),
        };
        let bare = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        let host = match bare.parse::<IpAddr>() {
            Ok(ip) => ip.to_canonical().to_string(),
            Err(_) if (1..=LONGEST_HOST).contains(&host.len()) && host.bytes().all(is_allowed) => {
                host.to_ascii_lowercase()
            }
            Err(_) => return Err(AddressError("no valid host")),
        };
        Ok((Self { host, port, tls }, login))
    }

    /// Whether, in a pod, this means the pod itself.
    pub fn is_loopback(&self) -> bool {
        let name = self.host.trim_end_matches('.');
        let is_own = |ip: IpAddr| ip.is_loopback() || ip.is_unspecified();
        name == "localhost" || name.ends_with(".localhost") || name.parse().is_ok_and(is_own)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, tls } = self;
        let scheme = if *tls { "rediss://" } else { "" };
        if host.contains(':') {
            write!(f, "{scheme}[{host}]:{port}")
        } else {
            write!(f, "{scheme}{host}:{port}")
        }
    }
}

impl Login {
    fn parse(text: &str) -> Self {
        let (username, password) = text.split_once(':').unwrap_or((text, ""));
        let given = |part: &str| (!part.is_empty()).then(|| part.to_owned());
        Self { username: given(username), password: given(password) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_as_people_write_them() {
        for (text, shown) in [
            ("redis:6379", "redis:6379"),
            (" Redis.Example.com\n", "redis.example.com:6379"),
            ("redis://a:1/,b:2", "a:1"),
            ("rediss://user:p@ss@a:1", "rediss://a:1"),
            ("[fd00::1]:7", "[fd00::1]:7"),
            ("[fd00::1]", "[fd00::1]:6379"),
            ("[::ffff:10.0.0.1]:7", "10.0.0.1:7"),
        ] {
            assert_eq!(Address::parse(text).unwrap().0.to_string(), shown);
        }
        let (_, login) = Address::parse("redis://:p@ss@a:1").unwrap();
        assert_eq!((login.username, login.password.as_deref()), (None, Some("p@ss")));
    }

    #[test]
    fn what_is_no_address_is_refused_without_being_quoted() {
        for text in [
            "",
            "http://a:1",
            "a:0",
            "a:hunter2",
            ":1",
            "a b:1",
            "redis://:hunter2,x@a:1",
            "a\u{1b}[2J:1",
        ] {
            assert!(!Address::parse(text).err().unwrap().to_string().contains("hunter2"), "{text}");
        }
    }

    #[test]
    fn loopback_is_the_pod_itself() {
        let is_loopback = |text| Address::parse(text).unwrap().0.is_loopback();
        assert!(
            ["localhost:1", "127.9.9.9:1", "[::1]:1", "0.0.0.0:1", "[::ffff:127.0.0.1]:1"]
                .into_iter()
                .all(is_loopback)
        );
        assert!(!is_loopback("localhost.example.com:1"));
    }
}
