use std::convert::Infallible;

use kube::client::Body;
use serde::{Deserialize, Serialize};

use super::*;
use crate::Standing;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Bucket {
    password: String,
}

impl Owed for Bucket {
    const LEDGER: &str = "bucket";

    fn summary(&self) -> String {
        "a bucket".to_owned()
    }
}

const NAME: &str = "demo-bucket-1234-abcd-ba7816bf8f01cfea";
const AT: &str = "2026-01-01T00:00:00Z";

/// Version 1 as released. Each of these must open whole in every later release.
fn released(state: &Value) -> Value {
    let is_final = state["is"] == "abandoned" || state["is"] == "closed";
    json!({
        "version": 1, "installation": "i", "key": "abc", "recordedAt": AT, "summary": "a bucket",
        "owner": {"kind": "Widget", "namespace": "n", "name": "w", "uid": "1234-abcd"},
        "state": state,
        "owed": (!is_final).then(|| json!({"password": "hunter2"})),
    })
}

fn book() -> Book<Bucket> {
    let nowhere = tower::service_fn(|_: http::Request<Body>| {
        std::future::pending::<Result<http::Response<Body>, Infallible>>()
    });
    Book::new(Client::new(nowhere, "n"), "demo.example.com", "n").unwrap()
}

fn open(name: &str, record: &Value) -> Result<Debt<Bucket>, Unreadable> {
    let secret = json!({"metadata": {"name": name, "uid": "s"}, "data": {"debt": ByteString(record.to_string().into_bytes())}});
    book().decode(&Object::decode(&secret.to_string()).unwrap())
}

fn stored(debt: &Debt<Bucket>) -> Value {
    let secret: Secret = serde_json::from_value(book().encode(debt).unwrap()).unwrap();
    serde_json::from_slice(&secret.data.unwrap()["debt"].0).unwrap()
}

#[tokio::test]
async fn version_1_opens_whole_in_every_state() {
    assert_eq!(book().name(&"1234-abcd".into(), "abc"), NAME);
    for (mut state, standing) in [
        (json!({"is": "open"}), Standing::Pending),
        (json!({"is": "unverified", "since": AT, "error": "e"}), Standing::Failing),
        (
            json!({"is": "due", "since": AT, "witnessed": true, "approved": false, "error": null}),
            Standing::Due,
        ),
        (
            json!({"is": "paying", "since": AT, "until": AT, "witnessed": true, "approved": false, "touched": true, "error": "e"}),
            Standing::Failing,
        ),
        (json!({"is": "held", "since": AT, "reason": "r", "touched": false}), Standing::Held),
        (json!({"is": "abandoned", "at": AT, "note": "n"}), Standing::Abandoned),
        (json!({"is": "closed", "at": AT, "note": "n"}), Standing::Closed),
    ] {
        let debt = open(NAME, &released(&state)).unwrap();
        // No decision reads this field any longer.
        state.as_object_mut().unwrap().remove("witnessed");
        assert_eq!((debt.standing(), stored(&debt)), (standing, released(&state)));
        assert!(!format!("{debt:?}").contains("hunter2"));
    }
}

#[tokio::test]
async fn a_debt_that_ends_keeps_no_credentials() {
    let debt = open(NAME, &released(&json!({"is": "open"}))).unwrap();
    let abandoned =
        debt.into_state(State::Abandoned { at: Timestamp::UNIX_EPOCH, note: "n".into() });
    assert!(
        !stored(&abandoned).to_string().contains("hunter2") && abandoned.summary() == "a bucket"
    );
}

#[tokio::test]
async fn a_newer_damaged_or_misnamed_record_is_not_taken_for_a_debt() {
    let sound = released(&json!({"is": "open"}));
    for (field, value) in [
        ("version", json!(2)),
        ("owed", json!({"password": ["hunter2"]})),
        ("owed", Value::Null),
        ("installation", Value::Null),
    ] {
        let mut record = sound.clone();
        record[field] = value;
        assert!(!open(NAME, &record).unwrap_err().to_string().contains("hunter2"));
    }
    assert!(open("demo-bucket-other-ba7816bf8f01cfea", &sound).is_err());
}
