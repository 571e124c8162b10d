//! The names that an operator gives to what it stores.

use std::sync::Arc;

use crate::Error;

/// The end of the annotation in which any operator built on this library keeps its progress.
pub(crate) const PROGRESS_SUFFIX: &str = "/handler-progress";

/// An operator's DNS domain, such as `greeter.example.com`.
#[derive(Clone, Debug)]
pub(crate) struct Domain(Arc<str>);

impl Domain {
    pub(crate) fn new(text: &str) -> Result<Self, Error> {
        let is_valid = text.len() <= 128 && text.contains('.') && text.split('.').all(is_label);
        if is_valid { Ok(Self(text.into())) } else { Err(Error::Domain(text.to_owned())) }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The first label, such as `greeter`.
    pub(crate) fn short(&self) -> &str {
        self.0.split('.').next().unwrap_or_default()
    }

    /// The full name of a label, annotation or finalizer: `DOMAIN/NAME`.
    pub(crate) fn key(&self, name: &str) -> String {
        format!("{}/{name}", self.0)
    }

    pub(crate) fn progress(&self) -> String {
        format!("{}{PROGRESS_SUFFIX}", self.0)
    }
}

/// Whether `text` can stand between the dots of a DNS name.
pub(crate) fn is_label(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    (1..=63).contains(&text.len())
        && text.bytes().all(is_allowed)
        && !text.starts_with('-')
        && !text.ends_with('-')
}

/// A short, stable fingerprint.
pub(crate) fn digest(text: &str) -> String {
    use sha2::Digest;
    let hash = sha2::Sha256::digest(text);
    format!(
        "{:016x}",
        hash.iter().take(8).fold(0_u64, |number, byte| number << 8 | u64::from(*byte))
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dns_domain_will_do() {
        assert_eq!(Domain::new("greeter.example.com").unwrap().short(), "greeter");
        for text in ["", "greeter", "Greeter.example.com", "a..b", "a/b.c", "-a.b"] {
            assert!(Domain::new(text).is_err(), "{text}");
        }
    }

    /// Digests name stored debts and stand in stored progress.
    #[test]
    fn the_digest_is_the_start_of_sha_256() {
        assert_eq!(digest("abc"), "ba7816bf8f01cfea");
    }
}
