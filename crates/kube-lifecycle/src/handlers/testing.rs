//! Runs a handler in a unit test, with no cluster.

use std::convert::Infallible;
use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{Method, StatusCode};
use kube::Client;
use kube::client::Body;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;

use super::context::Latest;
use super::progress::Seen;
use super::{Context, FieldChange};
use crate::stop::Stop;
use crate::{Kind, Object, Operator, Scope, StopReason, Watch};

/// A test bench for handlers. It makes a [`Context`], and records what is written through that.
///
/// The object, its children and its events are kept in memory, and nothing is validated. Any other
/// request through [`Context::client`] fails. The operator's domain is `test.example.com`.
///
/// ```
/// use k8s_openapi::api::core::v1::ConfigMap;
/// use kube_lifecycle::{Context, Failure, HandlerTest};
///
/// async fn mark(context: Context<ConfigMap>) -> Result<(), Failure> {
///     Ok(context.set_label("seen", Some("yes")).await?)
/// }
///
/// # tokio::runtime::Runtime::new().unwrap().block_on(async {
/// let test = HandlerTest::new(&ConfigMap::default());
/// mark(test.context()).await.unwrap();
/// assert_eq!(test.object().metadata.labels.unwrap()["seen"], "yes");
/// # });
/// ```
///
/// # Panics
///
/// Its methods panic if an object does not fit its own type. [`context`](Self::context) must be
/// called on a Tokio runtime.
#[must_use]
pub struct HandlerTest<K, S = ()> {
    stored: Arc<Mutex<Stored>>,
    state: Arc<S>,
    stop: Stop,
    old: Option<Arc<Value>>,
    field: Option<Arc<FieldChange>>,
    kind: std::marker::PhantomData<K>,
}

#[derive(Default)]
struct Stored {
    object: Value,
    children: Vec<Value>,
    event_reasons: Vec<String>,
}

#[expect(clippy::missing_panics_doc, reason = "the type's own documentation says it")]
impl<K: Kind<DynamicType = ()> + Serialize, S> HandlerTest<K, S> {
    /// Like [`new`](HandlerTest::new), for handlers that share this state.
    pub fn with_state(object: &K, state: Arc<S>) -> Self {
        let namespace = (!super::children::is_cluster_wide::<K>()).then_some("default");
        let defaults = json!({"name": "test", "namespace": namespace, "uid": "test-uid"});
        let mut stored = Stored { object: json!({"metadata": defaults}), ..Stored::default() };
        merge(&mut stored.object, &json!(object));
        let (stop, old, field, kind) = Default::default();
        Self { stored: Arc::new(stored.into()), state, stop, old, field, kind }
    }

    /// Sets what [`Context::old`] returns. As in an operator, that has no name and no status.
    pub fn old(self, object: &K) -> Self {
        let Seen::Value(old) = Seen::old_object(&json!(object)) else { return self };
        Self { old: Some(Arc::new(old)), ..self }
    }

    /// Sets what [`Context::field`] returns.
    pub fn field(self, old: impl Serialize, new: impl Serialize) -> Self {
        let change = FieldChange { old: Some(json!(old)), new: json!(new) };
        Self { field: Some(Arc::new(change)), ..self }
    }

    /// A context to call a handler with. It sees the object as it is at this call.
    pub fn context(&self) -> Context<K, S> {
        let stored = self.stored.clone();
        let server = tower::service_fn(move |request| answer::<K>(stored.clone(), request));
        let builder = Operator::builder("test.example.com", Client::new(server, "default"));
        let term = builder.standalone().expect("the domain is valid");
        let object = Object::<K>::decode(&self.stored.lock().object.to_string());
        let object = Arc::new(object.expect("the object has metadata"));
        let body = object.shared_body().expect("the object fits its type");
        Context {
            latest: watch::channel(Latest { object, body, changed: Instant::now() }).1,
            objects: Watch::all().start(term.client(), &Scope::Namespaces([].into())),
            state: self.state.clone(),
            term,
            stop: self.stop.clone(),
            failures: 0,
            field: self.field.clone(),
            old: self.old.clone(),
        }
    }

    /// Asks the handlers to stop, as the operator would.
    pub fn stop(&self, reason: StopReason) {
        self.stop.request(reason);
    }

    /// The object, with all that handlers have patched into it.
    pub fn object(&self) -> K {
        K::deserialize(&self.stored.lock().object).expect("the patched object fits its type")
    }

    /// The children of one kind, as [`Context::apply`] last wrote them.
    pub fn children<C: Kind<DynamicType = ()>>(&self) -> Vec<C> {
        let stored = self.stored.lock();
        let of_kind = stored.children.iter().filter(|child| child["kind"] == *C::kind(&()));
        of_kind.map(|child| C::deserialize(child).expect("the child fits its type")).collect()
    }

    /// The reasons of the events that were published, in order.
    pub fn event_reasons(&self) -> Vec<String> {
        self.stored.lock().event_reasons.clone()
    }
}

impl<K: Kind<DynamicType = ()> + Serialize> HandlerTest<K> {
    /// A test on this object. A missing name, namespace or UID is filled in.
    pub fn new(object: &K) -> Self {
        Self::with_state(object, Arc::new(()))
    }
}

async fn answer<K: Kind<DynamicType = ()>>(
    stored: Arc<Mutex<Stored>>,
    request: http::Request<Body>,
) -> Result<http::Response<Body>, Infallible> {
    let (head, body) = request.into_parts();
    let body = body.collect_bytes().await.unwrap_or_default();
    let mut body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let media_type = head.headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
    let (path, mut stored) = (head.uri.path().trim_end_matches("/status"), stored.lock());
    let name = stored.object["metadata"]["name"].as_str().unwrap_or_default();
    let is_own = path.ends_with(&format!("/{}/{name}", K::plural(&())));
    let (code, answer) = match media_type {
        Some("application/apply-patch+yaml") => {
            body["metadata"]["uid"] = path.into();
            stored.children.retain(|child| child["metadata"]["uid"] != path);
            stored.children.push(body.clone());
            (StatusCode::OK, body)
        }
        Some("application/merge-patch+json") if is_own => {
            merge(&mut stored.object, &body);
            (StatusCode::OK, stored.object.clone())
        }
        _ if head.method == Method::POST && path.ends_with("/events") => {
            stored.event_reasons.extend(body["reason"].as_str().map(str::to_owned));
            (StatusCode::CREATED, body)
        }
        _ => {
            let message = format!("HandlerTest does not serve {} {path}", head.method);
            (StatusCode::FORBIDDEN, json!({"status": "Failure", "message": message, "code": 403}))
        }
    };
    let mut response = http::Response::new(Body::from(answer.to_string().into_bytes()));
    *response.status_mut() = code;
    Ok(response)
}

/// Applies a JSON merge patch.
fn merge(target: &mut Value, patch: &Value) {
    let Some(changes) = patch.as_object() else { return target.clone_from(patch) };
    let mut fields =
        if let Value::Object(fields) = target.take() { fields } else { serde_json::Map::new() };
    for (key, change) in changes {
        if change.is_null() {
            fields.remove(key);
        } else {
            merge(fields.entry(key).or_insert(Value::Null), change);
        }
    }
    *target = fields.into();
}
