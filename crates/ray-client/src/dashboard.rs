//! Requests to one dashboard, each with a deadline and a limit on the answer's size.

use std::time::Duration;

use reqwest::header::HeaderValue;
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, StatusCode, Url};
use serde::de::DeserializeOwned;

/// Ray itself waits up to ten seconds for a job agent.
const DEADLINE: Duration = Duration::from_secs(15);
const LARGEST_ANSWER: usize = 8 << 20;
const QUOTED_CHARACTERS: usize = 300;

/// A cluster's authentication token. It cannot be printed.
pub struct Token(HeaderValue);

impl Token {
    /// Takes the token as it is stored, where it often ends in a newline.
    pub fn new(stored: &[u8]) -> Result<Self, Error> {
        let mut header = HeaderValue::from_bytes(&[b"Bearer ", stored.trim_ascii()].concat())
            .map_err(|_| Error::UnusableToken)?;
        header.set_sensitive(true);
        Ok(Self(header))
    }
}

/// A call to Ray that did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The address is not a host and a port.
    #[error("{0:?} is not an address of the form host:port")]
    UnusableAddress(String),
    /// The token cannot be sent in a header.
    #[error("the authentication token holds a control character; store it as one line of text")]
    UnusableToken,
    /// No whole answer came in time.
    #[error("cannot reach Ray's dashboard")]
    Unreachable(#[from] reqwest::Error),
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
    /// The answer is too large, or is not what Ray sends.
    #[error("the answer is not one that Ray's dashboard gives")]
    Garbled,
}

/// The dashboard of one cluster.
pub struct Dashboard {
    client: Client,
    root: Url,
    token: Option<Token>,
}

impl Dashboard {
    /// `address` is `host:port`. Give a token only where the cluster wants one.
    pub fn new(address: &str, token: Option<Token>) -> Result<Self, Error> {
        let root = Url::parse(&format!("http://{address}"))
            .map_err(|_| Error::UnusableAddress(address.to_owned()))?;
        // The dashboard runs its users' code, and must not send us, with the token, elsewhere.
        let client =
            Client::builder().no_proxy().redirect(Policy::none()).timeout(DEADLINE).build()?;
        Ok(Self { client, root, token })
    }

    /// Each part of the path is escaped, so that an id stays an id.
    pub(crate) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.root.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.clear().extend(path);
        }
        let request = self.client.request(method, url);
        match &self.token {
            Some(Token(header)) => request.header("x-ray-authorization", header),
            None => request,
        }
    }
}

pub(crate) async fn answer<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Error> {
    let mut response = request.send().await?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > LARGEST_ANSWER {
            return Err(Error::Garbled);
        }
        body.extend_from_slice(&chunk);
    }
    match response.status() {
        code if code.is_success() => serde_json::from_slice(&body).map_err(|_| Error::Garbled),
        code @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => Err(Error::Unauthorized(code)),
        code => Err(Error::Refused {
            code,
            text: String::from_utf8_lossy(&body).chars().take(QUOTED_CHARACTERS).collect(),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_stays_one_part_of_the_path_and_the_token_is_never_shown() {
        let dashboard =
            Dashboard::new("head:8265", Some(Token::new(b"hunter2\n").unwrap())).unwrap();
        let request = dashboard.request(Method::GET, &["api", "jobs", "../a?b#c"]).build().unwrap();
        assert_eq!(request.url().as_str(), "http://head:8265/api/jobs/..%2Fa%3Fb%23c");
        assert_eq!(request.headers()["x-ray-authorization"], "Bearer hunter2");
        assert!(!format!("{request:?}").contains("hunter2"));
    }
}
