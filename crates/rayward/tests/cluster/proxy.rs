//! Stands between an operator and the real API server, keeps a journal, and misbehaves on request.

mod call;
mod framing;
mod relay;
mod trap;
mod watches;

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use axum::serve::Listener;
use kube::Client;
use serde_json::json;
use tokio::net::{TcpListener, UnixListener};
use tokio::process::Command;
use tokio::task::AbortHandle;

pub(crate) use self::call::Call;
pub(crate) use self::trap::{Loss, Mischief, Target, Trap};
use self::watches::Watches;
use crate::fake_ray::FakeRay;
use crate::rig::Rig;
use crate::teardown::redis::Redis;

pub(crate) struct Proxy {
    upstream: Client,
    pub(crate) kubeconfig: PathBuf,
    url: String,
    server: OnceLock<AbortHandle>,
    /// What the API server's own proxy leads to.
    pub(crate) ray: FakeRay,
    pub(crate) watches: Watches,
    pub(crate) trap: Trap,
    /// How many pod creations are yet to be applied, but answered with 504.
    lost_answers: AtomicUsize,
    /// How many requests it has had.
    pub(crate) requests: AtomicUsize,
    /// Every request but watches and the Lease's, in the order of arrival.
    journal: Mutex<Vec<Call>>,
    /// The number of the latest process that [`Self::admit`] has let in.
    processes: AtomicU32,
    /// Where the proxy writes keys for each fault-tolerant head that is created, as Ray would.
    redis: Option<Arc<Redis>>,
    storage_namespaces: Mutex<BTreeSet<String>>,
}

impl Proxy {
    /// Starts the rig's operator behind a new proxy.
    pub(crate) async fn start_operator(rig: &mut Rig<'_>) -> Arc<Self> {
        let proxy = Self::start(rig).await;
        proxy.restart_operator(rig, &[]);
        proxy
    }

    pub(crate) async fn start(rig: &Rig<'_>) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        Self::serve(rig, listener, port, None)
    }

    /// For operators on the node, from where they can reach this Redis.
    pub(crate) async fn on_node(rig: &Rig<'_>, redis: Arc<Redis>) -> Arc<Self> {
        let socket = rig.sandbox.log_folder().join(format!("{}.sock", rig.namespace));
        let listener = UnixListener::bind(&socket).unwrap();
        Self::serve(rig, listener, rig.sandbox.expose(&socket).await.unwrap(), Some(redis))
    }

    fn serve(
        rig: &Rig<'_>,
        listener: impl Listener<Addr: Debug>,
        port: u16,
        redis: Option<Arc<Redis>>,
    ) -> Arc<Self> {
        let proxy = Arc::new(Self {
            upstream: rig.client.clone(),
            kubeconfig: rig.sandbox.log_folder().join(format!("kubeconfig-{}", rig.namespace)),
            url: format!("http://127.0.0.1:{port}"),
            server: OnceLock::new(),
            ray: FakeRay::default(),
            watches: Watches::default(),
            trap: Trap::default(),
            lost_answers: 0.into(),
            requests: 0.into(),
            journal: Mutex::default(),
            processes: 0.into(),
            redis,
            storage_namespaces: Mutex::default(),
        });
        std::fs::write(&proxy.kubeconfig, kubeconfig(&proxy.url)).unwrap();
        let router = axum::Router::new().fallback(relay::relay).with_state(proxy.clone());
        let server = tokio::spawn(axum::serve(listener, router).into_future());
        proxy.server.get_or_init(|| server.abort_handle());
        proxy
    }

    /// For a test that starts hundreds.
    pub(crate) fn close(&self) {
        self.server.get().unwrap().abort();
    }

    /// Replaces the rig's operator, with SIGKILL.
    pub(crate) fn restart_operator(&self, rig: &mut Rig<'_>, flags: &[&str]) {
        rig.start_operator_with(|operator| self.admit(operator.args(flags)));
    }

    /// Points an operator at the proxy, by a path that tells its requests from any other's.
    pub(crate) fn admit(&self, operator: &mut Command) {
        let number = self.processes.fetch_add(1, Ordering::SeqCst) + 1;
        let path = self.kubeconfig.with_extension(number.to_string());
        std::fs::write(&path, kubeconfig(&format!("{}/process/{number}", self.url))).unwrap();
        operator.env("KUBECONFIG", path).arg("--use-kubernetes-proxy");
    }

    pub(crate) fn stall_watches(&self, resource: &'static str) {
        self.watches.stall(resource);
    }

    pub(crate) fn resume_watches(&self) {
        self.watches.resume();
    }

    pub(crate) fn lose_answers_to_pod_creations(&self, count: usize) {
        self.lost_answers.store(count, Ordering::SeqCst);
    }

    pub(crate) fn journal(&self) -> Vec<Call> {
        self.journal.lock().unwrap().clone()
    }

    pub(crate) fn count(&self, test: impl Fn(&Call) -> bool) -> usize {
        self.journal.lock().unwrap().iter().filter(|call| test(call)).count()
    }

    /// Those for which keys were written.
    pub(crate) fn storage_namespaces(&self) -> BTreeSet<String> {
        self.storage_namespaces.lock().unwrap().clone()
    }
}

fn kubeconfig(server: &str) -> String {
    let kubeconfig = json!({
        "current-context": "proxy",
        "contexts": [{"name": "proxy", "context": {"cluster": "proxy"}}],
        "clusters": [{"name": "proxy", "cluster": {"server": server}}],
    });
    kubeconfig.to_string()
}
