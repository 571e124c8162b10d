//! How a call to Ray's REST APIs can fail.

use http::StatusCode;

/// A call to Ray that did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The address is not a host and a port.
    #[error("{0:?} is not an address of the form host:port")]
    UnusableAddress(String),
    /// The token cannot be sent in a header.
    #[error("the authentication token holds a control character; store it as one line of text")]
    UnusableToken,
    /// The token could not be fetched, for this reason.
    #[error("cannot get the cluster's token: {0}")]
    NoToken(String),
    /// No whole answer came in time, for this reason.
    #[error("cannot reach Ray's dashboard: {0}")]
    Unreachable(String),
    /// The token is missing or wrong, or was sent to a cluster that wants none.
    #[error("Ray's dashboard refuses the request ({0}); check the cluster's authOptions and token")]
    Unauthorized(StatusCode),
    /// Any other error.
    #[error("Ray's dashboard answered {code}: {text:?}")]
    Refused {
        /// The HTTP status.
        code: StatusCode,
        /// The start of the answer.
        text: String,
    },
    /// The answer is larger than a transport reads.
    #[error("the answer of Ray's dashboard is over the limit of {} MiB", crate::transport::LARGEST_ANSWER >> 20)]
    TooLarge,
    /// The answer is not what Ray sends, or lists more than the caller's type takes.
    #[error("the response is not one that Ray's dashboard gives, or is over Rayward's limits")]
    Garbled,
}

impl Error {
    /// Makes a [`Self::Unreachable`] from the innermost cause, since the outer ones say only "error
    /// sending request".
    pub fn unreachable(error: &(dyn std::error::Error + 'static)) -> Self {
        let root = std::iter::successors(Some(error), |&error| error.source()).last();
        Self::Unreachable(root.unwrap_or(error).to_string())
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        Self::unreachable(&error)
    }
}
