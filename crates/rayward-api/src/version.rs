//! Ray's release numbers.

use std::fmt;
use std::str::FromStr;

/// A release of Ray, read from `rayVersion` or an image tag.
///
/// What follows the numbers is ignored, so `2.61.0-py311-gpu` and `2.61.0.dev0` are both 2.61.0. Neither those nor
/// `2.9` are semantic versions, which is why this is not the `semver` crate's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RayVersion {
    major: u32,
    minor: u32,
    patch: u32,
}

impl RayVersion {
    /// The release `major.minor.patch`.
    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self { major, minor, patch }
    }
}

/// The text does not start with a release number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a Ray version such as 2.61.0")]
#[non_exhaustive]
pub struct ParseVersionError;

impl FromStr for RayVersion {
    type Err = ParseVersionError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let text = text.strip_prefix('v').unwrap_or(text);
        let numeric =
            text.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
        let mut numbers = numeric.split('.').take_while(|part| !part.is_empty());
        let mut next = || numbers.next().map(|part| part.parse().map_err(|_| ParseVersionError));
        Ok(Self {
            major: next().unwrap_or(Err(ParseVersionError))?,
            minor: next().unwrap_or(Err(ParseVersionError))?,
            patch: next().unwrap_or(Ok(0))?,
        })
    }
}

impl fmt::Display for RayVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_numbers_and_ignores_the_rest() {
        for (text, expected) in [
            ("2.61.0", "2.61.0"),
            ("2.9", "2.9.0"),
            (" v2.9.3 ", "2.9.3"),
            ("2.61.1-py311-gpu", "2.61.1"),
            ("2.52.0.dev0", "2.52.0"),
            ("2.52.dev0", "2.52.0"),
            ("2.0.0rc1", "2.0.0"),
            ("2.46.0.0e19ea-py39", "2.46.0"),
        ] {
            assert_eq!(text.parse::<RayVersion>().unwrap().to_string(), expected, "{text}");
        }
    }

    #[test]
    fn refuses_what_names_no_release() {
        for text in [
            "",
            "2",
            "2.",
            ".2.3",
            "2..3",
            "latest",
            "nightly-2.9.0",
            "20240101",
            "2.99999999999",
            "٢.٩",
        ] {
            assert_eq!(text.parse::<RayVersion>(), Err(ParseVersionError), "{text}");
        }
    }

    #[test]
    fn orders_by_number() {
        assert!(RayVersion::new(2, 9, 3) < RayVersion::new(2, 10, 0));
        assert!(RayVersion::new(2, 61, 9) < RayVersion::new(3, 0, 0));
    }
}
