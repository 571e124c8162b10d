//! The way of one request through the proxy.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures::stream;
use rayward_api::keys;
use serde_json::{Value, json};

use super::call::Fate;
use super::framing::Framing;
use super::{Call, Loss, Mischief, Proxy};
use crate::specs::key;

pub(super) async fn relay(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    proxy.requests.fetch_add(1, SeqCst);
    let (mut head, body) = request.into_parts();
    head.headers.remove(header::HOST);
    let process = take_process(&mut head);
    let Ok(body) = to_bytes(body, usize::MAX).await.map(Vec::from) else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    let object: Value = serde_json::from_slice(&body).unwrap_or_default();
    let call = Call::of(process, &head, &object);
    if call.verb == "watch" {
        let response = proxy.forward(head, body).await;
        let framing = Framing::of(response.headers());
        return response.map(|events| proxy.watches.carry(call.resource, framing, events));
    } else if call.resource == "leases" {
        return proxy.forward(head, body).await;
    } else if call.verb == "list" && proxy.watches.has_expired(&call.resource) {
        head.uri = head.uri.to_string().replace("limit=500", "limit=1").parse().unwrap();
    }

    let take_one = |left: usize| left.checked_sub(1);
    let is_lost = call.label() == "create-pods"
        && proxy.lost_answers.fetch_update(SeqCst, SeqCst, take_one).is_ok();
    let mischief = proxy.trap.judge(&call).or(is_lost.then_some(Mischief::Lose(Loss::Timeout)));
    let entry = proxy.enter(call);
    match mischief {
        Some(Mischief::CrashBefore | Mischief::Hang) => return pending().await,
        Some(Mischief::Refuse(code)) => return refusal(code),
        Some(Mischief::Hold) => proxy.trap.cleared().await,
        _ => {}
    }
    // A task of its own, since the server finishes a request whose sender has died.
    proxy.journal.lock().unwrap()[entry].fate = Fate::UnderWay;
    let applied = tokio::spawn(async move {
        let response = proxy.forward(head, body).await;
        if response.status() == StatusCode::CREATED {
            proxy.play_head(&object);
        }
        proxy.journal.lock().unwrap()[entry].fate = Fate::Answered(response.status());
        response
    });
    let Ok(response) = applied.await else { return StatusCode::BAD_GATEWAY.into_response() };
    match mischief {
        Some(Mischief::CrashAfter) => pending().await,
        Some(Mischief::Lose(Loss::Timeout)) => StatusCode::GATEWAY_TIMEOUT.into_response(),
        Some(Mischief::Lose(Loss::Garbage)) => "<html>Please sign in</html>".into_response(),
        Some(Mischief::Lose(Loss::Reset)) => {
            let reset = std::io::Error::from(std::io::ErrorKind::ConnectionReset);
            Body::from_stream(stream::iter([Err::<String, _>(reset)])).into_response()
        }
        _ => response,
    }
}

impl Proxy {
    async fn forward(&self, head: Parts, body: Vec<u8>) -> Response {
        if let Some(answer) = self.ray.answer(&head, &body).await {
            return answer;
        }
        match self.upstream.send(Request::from_parts(head, body.into())).await {
            Ok(response) => response.map(Body::new),
            Err(_) => StatusCode::BAD_GATEWAY.into_response(),
        }
    }

    fn enter(&self, call: Call) -> usize {
        let mut journal = self.journal.lock().unwrap();
        journal.push(call);
        journal.len() - 1
    }

    fn play_head(&self, created: &Value) {
        let name = created["metadata"]["annotations"][keys::EXTERNAL_STORAGE_NAMESPACE].as_str();
        if let (Some(redis), Some(name)) = (&self.redis, name) {
            redis.write(&key(name));
            self.storage_namespaces.lock().unwrap().insert(name.to_owned());
        }
    }
}

/// Takes off the start of the path that [`Proxy::admit`] put there.
fn take_process(head: &mut Parts) -> u32 {
    let uri = head.uri.to_string();
    let Some((number, rest)) = uri.strip_prefix("/process/").and_then(|it| it.split_once('/'))
    else {
        return 0;
    };
    head.uri = format!("/{rest}").parse().unwrap();
    number.parse().unwrap()
}

/// As admission would refuse it: a busy quota answers 409, and a webhook whatever it likes.
fn refusal(code: u16) -> Response {
    let code = StatusCode::from_u16(code).unwrap();
    let reason = code.canonical_reason().unwrap().replace(' ', "");
    let status = json!({"kind": "Status", "status": "Failure", "code": code.as_u16(), "reason": reason, "message": "refused by the proxy"});
    (code, status.to_string()).into_response()
}
