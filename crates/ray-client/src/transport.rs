//! The ways to reach an HTTP port of a Ray node.

use std::pin::Pin;

use http::{Request, StatusCode};
use reqwest::redirect::Policy;
use reqwest::{Client, Url};

use crate::Error;

/// A transport reads no more of an answer than this.
pub const LARGEST_ANSWER: usize = 8 << 20;

/// What Ray said.
pub struct Answer {
    /// The HTTP status.
    pub code: StatusCode,
    /// The whole body.
    pub body: Vec<u8>,
}

/// A request under way.
pub type Sending<'a> = Pin<Box<dyn Future<Output = Result<Answer, Error>> + Send + 'a>>;

/// Carries requests to one port.
pub trait Transport: Send + Sync {
    /// The request's URI is a path and a query. Only Ray's own words may be given as an [`Answer`],
    /// never those of something in between.
    fn send(&self, request: Request<Vec<u8>>) -> Sending<'_>;
}

/// Connections made by this process. Clones share them.
#[derive(Clone)]
pub struct Network(Client);

impl Network {
    /// Ignores `HTTP_PROXY`, since Ray is inside the cluster.
    pub fn new() -> Result<Self, Error> {
        // The dashboard runs its users' code, and must not send us, with the token, elsewhere.
        Ok(Self(Client::builder().no_proxy().redirect(Policy::none()).build()?))
    }

    /// `address` is `host:port`.
    pub fn to(&self, address: &str) -> Result<Box<dyn Transport>, Error> {
        let root = Url::parse(&format!("http://{address}"))
            .map_err(|_| Error::UnusableAddress(address.to_owned()))?;
        Ok(Box::new(Direct { client: self.0.clone(), root }))
    }
}

struct Direct {
    client: Client,
    root: Url,
}

impl Transport for Direct {
    fn send(&self, request: Request<Vec<u8>>) -> Sending<'_> {
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let mut url = self.root.clone();
            url.set_path(head.uri.path());
            url.set_query(head.uri.query());
            let request = self.client.request(head.method, url).headers(head.headers).body(body);
            let mut response = request.send().await?;
            let mut body = Vec::new();
            while let Some(chunk) = response.chunk().await? {
                if body.len() + chunk.len() > LARGEST_ANSWER {
                    return Err(Error::Garbled);
                }
                body.extend_from_slice(&chunk);
            }
            Ok(Answer { code: response.status(), body })
        })
    }
}
