//! Versions of the programs that a caller can choose.

use std::{fmt, str::FromStr};

use anyhow::bail;
use serde::{Deserialize, Serialize};

/// An exact release, such as `1.34.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Version(pub u16, pub u16, pub u16);

impl Version {
    /// The Kubernetes that a sandbox runs unless told otherwise.
    pub const KUBERNETES: Self = Self(1, 34, 3);
    /// The Ray that the process node offers unless told otherwise.
    pub const RAY: Self = Self(2, 61, 0);
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

impl FromStr for Version {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        match text.split('.').map(str::parse).collect::<Result<Vec<u16>, _>>().as_deref() {
            Ok(&[major, minor, patch]) => Ok(Self(major, minor, patch)),
            _ => bail!("{text:?} is not a version: give three numbers, as in 1.34.3"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_three_numbers_are_a_version() {
        assert_eq!("1.32.3".parse::<Version>().unwrap(), Version(1, 32, 3));
        for text in ["", "1.32", "v1.32.3", "1.32.3.0", "1.32.*", "../1.2"] {
            assert!(text.parse::<Version>().is_err(), "{text}");
        }
    }
}
