use std::convert::Infallible;
use std::future::pending;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::client::Body;
use serde::{Deserialize, Serialize};

use super::*;
use crate::{Ledger, Owed, Owner, Review, Term, Watch};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Bucket;

impl Owed for Bucket {
    const LEDGER: &str = "bucket";

    fn summary(&self) -> String {
        "a bucket".to_owned()
    }
}

/// Says to pay, and has something happen to the term while it makes up its mind.
struct Willing(Term, fn(&Term));

impl Payer for Willing {
    type Owed = Bucket;

    async fn review(&self, _: &Bucket, _: &Debt<Bucket>) -> Result<Review, Failure> {
        self.1(&self.0);
        Ok(Review::Pay)
    }

    async fn pay(&self, _: &Bucket, _: &Debt<Bucket>, _: &Claim) -> Result<Payment, Failure> {
        Ok(Payment::Done)
    }
}

async fn goes_on_to_pay(during_review: fn(&Term)) -> bool {
    let silent = tower::service_fn(|_: http::Request<Body>| {
        pending::<Result<http::Response<Body>, Infallible>>()
    });
    let term = Term::for_test(kube::Client::new(silent, "n"), crate::Scope::All);
    let (seen_deleted, memos) = Default::default();
    let settler = Settler {
        ledger: Ledger::open(&term).await,
        owners: term.watch(Watch::<ConfigMap>::all()),
        payer: Arc::new(Willing(term.clone(), during_review)),
        seen_deleted,
        slots: super::super::Slots::new(1),
        memos,
    };
    let owner =
        Owner { kind: "ConfigMap".into(), namespace: None, name: "a".into(), uid: "1".into() };
    let (step_result, _) = settler.review(&Debt::new("debt".into(), owner, "key", Bucket)).await;
    matches!(step_result, StepResult::Reviewed(Review::Pay))
}

#[tokio::test(start_paused = true)]
async fn a_review_counts_for_nothing_once_the_lease_is_lost_except_on_exit() {
    assert!(goes_on_to_pay(|_| {}).await);
    assert!(!goes_on_to_pay(Term::lose_lease).await, "a former leader would pay on stale caches");
    let exit_with_the_namespace = |term: &Term| {
        term.stop(StopReason::Exiting);
        term.lose_lease();
    };
    assert!(goes_on_to_pay(exit_with_the_namespace).await);
}

#[tokio::test(start_paused = true)]
async fn a_former_leader_writes_nothing_to_the_ledger() {
    let reads_only = tower::service_fn(async |request: http::Request<Body>| {
        assert!(request.method().is_safe(), "a write got through");
        http::Response::builder().status(403).body(Body::empty())
    });
    let term = Term::for_test(kube::Client::new(reads_only, "n"), crate::Scope::All);
    let ledger = Ledger::<Bucket>::open(&term).await;
    term.lose_lease();
    let owner =
        Owner { kind: "ConfigMap".into(), namespace: None, name: "a".into(), uid: "1".into() };
    let mut debt = Debt::new("debt".into(), owner, "key", Bucket);
    debt.record.installation = Some("ours".into());
    let refusal = ledger.write(&debt).await.map(drop).unwrap_err().to_string();
    assert!(refusal.contains("no longer the leader"), "{refusal}");
}
