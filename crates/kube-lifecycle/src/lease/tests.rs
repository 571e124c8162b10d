//! Election on the paused clock, against a server that only keeps one object and its version.

use std::convert::Infallible;
use std::sync::Arc;

use http::{Method, Request, Response};
use kube::client::Body;
use parking_lot::Mutex;
use serde_json::Value;

use super::*;
use crate::clients;

#[derive(Clone, Default)]
struct Server(Arc<Mutex<Option<Value>>>);

impl Server {
    /// A replica, and the switch that cuts it off.
    fn replica(&self) -> (Elector, watch::Sender<bool>) {
        let (server, is_cut_off) = (self.clone(), watch::Sender::new(false));
        let switch = is_cut_off.clone();
        let serve = move |request: Request<Body>| {
            let (server, is_cut_off) = (server.clone(), *is_cut_off.borrow());
            async move {
                if is_cut_off {
                    std::future::pending::<()>().await;
                }
                let (method, body) =
                    (request.method().clone(), request.into_body().collect_bytes().await.unwrap());
                let (code, answer) =
                    server.answer(&method, serde_json::from_slice(&body).unwrap_or_default());
                Ok::<_, Infallible>(
                    Response::builder()
                        .status(code)
                        .body(Body::from(answer.to_string().into_bytes()))
                        .unwrap(),
                )
            }
        };
        (
            Elector::new(
                Client::new(tower::service_fn(serve), "n"),
                "n".into(),
                "lease".into(),
                LeaseDuration::DEFAULT,
            ),
            switch,
        )
    }

    fn answer(&self, method: &Method, mut sent: Value) -> (u16, Value) {
        let mut stored = self.0.lock();
        match (method, &*stored) {
            (&Method::GET | &Method::PUT, None) => (404, Value::Null),
            (&Method::GET, Some(lease)) => (200, lease.clone()),
            (_, Some(lease))
                if lease["metadata"]["resourceVersion"] != sent["metadata"]["resourceVersion"] =>
            {
                (409, Value::Null)
            }
            _ => {
                sent["metadata"] = json!({"name": "lease", "uid": "1", "resourceVersion": fastrand::u64(..).to_string()});
                (200, stored.insert(sent).clone())
            }
        }
    }
}

async fn seconds(work: impl Future) -> u64 {
    let began = Instant::now();
    work.await;
    began.elapsed().as_secs()
}

async fn lead_for(leader: &mut Elector, fence: &Fence, time: Duration) {
    timeout(time, leader.keep(fence)).await.unwrap_err();
}

#[tokio::test(start_paused = true)]
async fn a_standby_waits_while_the_leader_renews_and_takes_over_at_once_when_it_lets_go() {
    let server = Server::default();
    let ((mut leader, _), (mut standby, _)) = (server.replica(), server.replica());
    let fence = leader.acquire().await;
    let leading = async {
        lead_for(&mut leader, &fence, Duration::from_millis(100_500)).await;
        assert!(fence.is_open());
        leader.release().await;
    };
    assert_eq!(tokio::join!(leading, seconds(standby.acquire())).1, 101);
    assert_eq!(server.0.lock().as_ref().unwrap()["spec"]["leaseTransitions"], 1);
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_is_cut_off_stops_before_its_successor_starts() {
    let server = Server::default();
    let ((mut leader, cut_off), (mut standby, _)) = (server.replica(), server.replica());
    let fence = leader.acquire().await;
    cut_off.send_replace(true);
    let trying = lead_for(&mut leader, &fence, Duration::from_secs(20));
    let ((), stopped, succeeded) =
        tokio::join!(trying, seconds(fence.closed()), seconds(standby.acquire()));
    assert_eq!((stopped, succeeded), (10, 15));
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_was_frozen_neither_writes_nor_frees_its_successors_lease() {
    let server = Server::default();
    let ((mut frozen, _), (mut successor, _)) = (server.replica(), server.replica());
    let fence = frozen.acquire().await;
    successor.acquire().await;
    let held = server.0.lock().clone();

    let unreachable =
        tower::service_fn(async |_: Request<Body>| -> Result<Response<Body>, Infallible> {
            panic!("a write got through")
        });
    let (client, leadership) = (Client::new(unreachable, "n"), fence.clone());
    let clients = clients::ClientFactory { client, throttle: None, metrics: Arc::default() };
    let client = clients.fenced(move || leadership.is_open());
    let refusal = client.send(Request::post("/").body(Body::empty()).unwrap()).await.unwrap_err();
    assert!(refusal.to_string().contains("no longer the leader"), "{refusal}");

    lead_for(&mut frozen, &fence, Duration::from_secs(3)).await;
    assert_eq!(seconds(fence.succeeded()).await, 0);
    frozen.release().await;
    assert_eq!(*server.0.lock(), held);
}

#[tokio::test(start_paused = true)]
async fn the_holders_clock_is_not_trusted() {
    for renewed in ["1999-01-01T00:00:00.000000Z", "2999-01-01T00:00:00.000000Z"] {
        let server = Server::default();
        let spec =
            json!({"holderIdentity": "other", "leaseDurationSeconds": 40, "renewTime": renewed});
        server.answer(&Method::POST, json!({"spec": spec}));
        assert_eq!(seconds(server.replica().0.acquire()).await, 40);
    }
}

#[tokio::test(start_paused = true)]
async fn the_holders_clock_places_a_renewal_only_between_two_polls() {
    // The renewal is seen by the poll at 3 s.
    for (renewed, expected) in
        [("1999-01-01T00:00:00.000000Z", 17), ("2999-01-01T00:00:00.000000Z", 18)]
    {
        let server = Server::default();
        server.answer(
            &Method::POST,
            json!({"spec": {"holderIdentity": "other", "leaseDurationSeconds": 15}}),
        );
        let renewal = async {
            sleep(Duration::from_millis(2100)).await;
            server.0.lock().as_mut().unwrap()["spec"]["renewTime"] = renewed.into();
        };
        let (mut standby, _) = server.replica();
        assert_eq!(tokio::join!(renewal, seconds(standby.acquire())).1, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_deleted_lease_goes_back_to_its_holder() {
    let server = Server::default();
    let ((mut leader, _), (mut standby, _)) = (server.replica(), server.replica());
    let fence = leader.acquire().await;
    let deleting = async {
        sleep(Duration::from_millis(2500)).await;
        server.0.lock().take();
    };
    let minute = Duration::from_mins(1);
    let ((), (), acquired) = tokio::join!(
        deleting,
        lead_for(&mut leader, &fence, minute),
        timeout(minute, standby.acquire())
    );
    assert!(fence.is_open() && acquired.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_longer_lease_outlasts_a_longer_outage_and_is_waited_out() {
    let server = Server::default();
    let ((mut leader, is_cut_off), (mut standby, _)) = (server.replica(), server.replica());
    leader.duration = LeaseDuration::new(Duration::from_mins(1));
    let fence = leader.acquire().await;
    is_cut_off.send_replace(true);
    assert_eq!(tokio::join!(seconds(fence.closed()), seconds(standby.acquire())), (40, 60));
}
