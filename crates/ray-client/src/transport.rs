//! The ways to reach an HTTP port of a Ray node.

use std::pin::{Pin, pin};
use std::sync::Arc;

use http::{Request, StatusCode};
use http_body_util::BodyExt;
use reqwest::redirect::Policy;
use reqwest::{Client, Url};
use tokio::sync::Semaphore;

use crate::Error;

/// A transport reads no more of an answer than this.
pub(crate) const LARGEST_ANSWER: usize = 8 << 20;
/// An answer up to this size never waits for the [`Budget`].
const SMALL_ANSWER: usize = 64 << 10;
const LARGE_ANSWERS_AT_ONCE: usize = 2;

/// Bounds the memory that one tenant's answers take: only a few large ones are read at a time.
/// Clones share the bound.
#[derive(Clone)]
pub struct Budget(Arc<Semaphore>);

impl Default for Budget {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(LARGE_ANSWERS_AT_ONCE)))
    }
}

impl Budget {
    /// Whether a clone of this exists.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Reads the body of a response.
    pub async fn read<B>(&self, response: http::Response<B>) -> Result<Answer, Error>
    where
        B: BodyExt<Data: AsRef<[u8]>, Error: std::error::Error + 'static>,
    {
        let (head, frames) = response.into_parts();
        let (mut frames, mut body, mut permit) = (pin!(frames), Vec::new(), None);
        loop {
            if body.len() > SMALL_ANSWER && permit.is_none() {
                permit = self.0.acquire().await.ok();
            }
            let Some(frame) = frames.frame().await else {
                return Ok(Answer { code: head.status, body });
            };
            let frame = frame.map_err(|error| Error::unreachable(&error))?;
            let chunk = frame.data_ref().map_or(&[][..], AsRef::as_ref);
            if body.len() + chunk.len() > LARGEST_ANSWER {
                return Err(Error::TooLarge);
            }
            body.extend_from_slice(chunk);
        }
    }
}

/// A response from Ray.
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
    /// Sends a request, whose URI is a path and a query. Only Ray's own response may be returned as
    /// an [`Answer`], never that of a proxy in between.
    fn send(&self, request: Request<Vec<u8>>) -> Sending<'_>;
}

/// Connections made by this process. Clones share them.
#[derive(Clone)]
pub struct Network(Client);

impl Network {
    /// Makes the connection pool. It ignores `HTTP_PROXY`, since Ray is inside the cluster.
    pub fn new() -> Result<Self, Error> {
        // Follow no redirects: the dashboard runs its users' code, and could send us elsewhere with
        // the token.
        let builder = Client::builder().no_proxy().redirect(Policy::none());
        // Ray 2.9 answers 500 to a request with no User-Agent.
        Ok(Self(builder.user_agent(concat!("rayward/", env!("CARGO_PKG_VERSION"))).build()?))
    }

    /// Makes a transport to `address`, which is `host:port`.
    pub fn to(&self, address: &str, budget: Budget) -> Result<Box<dyn Transport>, Error> {
        let root = Url::parse(&format!("http://{address}"))
            .map_err(|_| Error::UnusableAddress(address.to_owned()))?;
        Ok(Box::new(Direct { client: self.0.clone(), root, budget }))
    }
}

struct Direct {
    client: Client,
    root: Url,
    budget: Budget,
}

impl Transport for Direct {
    fn send(&self, request: Request<Vec<u8>>) -> Sending<'_> {
        Box::pin(async move {
            let (head, body) = request.into_parts();
            let mut url = self.root.clone();
            url.set_path(head.uri.path());
            url.set_query(head.uri.query());
            let request = self.client.request(head.method, url).headers(head.headers).body(body);
            self.budget.read(http::Response::from(request.send().await?)).await
        })
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use http_body_util::Full;

    use super::*;

    fn read(budget: &Budget, size: usize) -> Option<Result<usize, String>> {
        let body = vec![0; size];
        let answer = budget.read(http::Response::new(Full::new(&body[..]))).now_or_never()?;
        Some(answer.map(|it| it.body.len()).map_err(|error| error.to_string()))
    }

    #[tokio::test]
    async fn a_request_names_its_user_agent() {
        use tokio::io::AsyncReadExt;
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let transport = Network::new().unwrap().to(&address, Budget::default()).unwrap();
        let receive = async {
            let mut head = Vec::with_capacity(1024);
            listener.accept().await.unwrap().0.read_buf(&mut head).await.unwrap();
            String::from_utf8(head).unwrap()
        };
        let (_, head) = tokio::join!(transport.send(Request::new(Vec::new())), receive);
        assert!(head.contains("user-agent: rayward/"), "{head}");
    }

    #[test]
    fn a_large_answer_waits_for_its_turn_and_a_huge_one_is_refused() {
        let budget = Budget::default();
        let others = budget.0.try_acquire_many(2).unwrap();
        assert_eq!(
            [read(&budget, SMALL_ANSWER), read(&budget, SMALL_ANSWER + 1)],
            [Some(Ok(SMALL_ANSWER)), None]
        );
        drop(others);
        assert_eq!(read(&budget, LARGEST_ANSWER), Some(Ok(LARGEST_ANSWER)));
        assert!(read(&budget, LARGEST_ANSWER + 1).unwrap().unwrap_err().contains("8 MiB"));
    }
}
