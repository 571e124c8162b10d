//! Requests to one dashboard, each with a deadline.

use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, Request, StatusCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Answer, Budget, Error, Network, Transport};

const READ_DEADLINE: Duration = Duration::from_secs(10);
/// The timeout for a write. Ray itself waits up to ten seconds for a job agent, and longer for
/// Serve to start.
const WRITE_DEADLINE: Duration = Duration::from_secs(45);
const QUOTED_CHARACTERS: usize = 600;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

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

/// The dashboard of one cluster.
pub struct Dashboard {
    transport: Box<dyn Transport>,
    token: Option<Token>,
}

impl Dashboard {
    /// Makes a client for a dashboard. `address` is `host:port`. Give a token only where the
    /// cluster wants one.
    pub fn new(address: &str, token: Option<Token>) -> Result<Self, Error> {
        Ok(Self::over(Network::new()?.to(address, Budget::default())?, token))
    }

    /// The dashboard at the other end of a transport.
    pub fn over(transport: Box<dyn Transport>, token: Option<Token>) -> Self {
        Self { transport, token }
    }

    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        decode(&self.read(path).await?)
    }

    pub(crate) async fn read(&self, path: &str) -> Result<Vec<u8>, Error> {
        self.call(self.request(Method::GET, path, Vec::new())?, READ_DEADLINE).await
    }

    /// Sends `body` as JSON, and returns the body of the response.
    pub(crate) async fn write(
        &self,
        method: Method,
        path: &str,
        body: &impl Serialize,
    ) -> Result<Vec<u8>, Error> {
        self.write_json(method, path, serde_json::to_vec(body).map_err(|_| Error::Garbled)?).await
    }

    pub(crate) async fn write_json(
        &self,
        method: Method,
        path: &str,
        body: Vec<u8>,
    ) -> Result<Vec<u8>, Error> {
        let mut request = self.request(method, path, body)?;
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.call(request, WRITE_DEADLINE).await
    }

    pub(crate) fn request(
        &self,
        method: Method,
        path: &str,
        body: Vec<u8>,
    ) -> Result<Request<Vec<u8>>, Error> {
        let mut request = Request::builder().method(method).uri(path);
        if let Some(Token(header)) = &self.token {
            request = request.header("x-ray-authorization", header);
        }
        request.body(body).map_err(|error| Error::unreachable(&error))
    }

    async fn call(&self, request: Request<Vec<u8>>, deadline: Duration) -> Result<Vec<u8>, Error> {
        let Answer { code, body } = within(deadline, self.transport.as_ref(), request).await?;
        match code {
            _ if code.is_success() => Ok(body),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Err(Error::Unauthorized(code)),
            _ => Err(Error::Refused {
                code,
                text: String::from_utf8_lossy(&body).chars().take(QUOTED_CHARACTERS).collect(),
            }),
        }
    }
}

pub(crate) async fn within(
    deadline: Duration,
    transport: &dyn Transport,
    request: Request<Vec<u8>>,
) -> Result<Answer, Error> {
    let answer = tokio::time::timeout(deadline, transport.send(request)).await;
    answer.map_err(|_| Error::Unreachable(format!("no answer within {deadline:?}")))?
}

pub(crate) fn decode<T: DeserializeOwned>(body: &[u8]) -> Result<T, Error> {
    serde_json::from_slice(body).map_err(|_| Error::Garbled)
}

/// Escapes a user's text as one segment of a URL path.
pub(crate) fn escaped(text: &str) -> impl std::fmt::Display {
    utf8_percent_encode(text, RESERVED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_stays_one_part_of_the_path_and_the_token_is_never_shown() {
        let dashboard =
            Dashboard::new("head:8265", Some(Token::new(b"hunter2\n").unwrap())).unwrap();
        let path = format!("/api/jobs/{}", escaped("../a?b#c"));
        let request = dashboard.request(Method::GET, &path, Vec::new()).unwrap();
        assert_eq!(request.uri(), "/api/jobs/..%2Fa%3Fb%23c");
        assert_eq!(request.headers()["x-ray-authorization"], "Bearer hunter2");
        assert!(!format!("{request:?}").contains("hunter2"));
    }
}
