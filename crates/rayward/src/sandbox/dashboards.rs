//! Keeps each RayCluster's dashboard on a loopback port of the host.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::time::Duration;

use anyhow::Result;
use k8s_openapi::api::core::v1::Service;
use kube::api::ListParams;
use kube::{Api, ResourceExt};
use rayward_sandbox::{Forward, Sandbox, Target};

const USUAL_PORT: u16 = 8265;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Dashboard {
    namespace: String,
    cluster: String,
    service: String,
    port: u16,
}

impl Dashboard {
    fn behind(service: &Service) -> Option<Self> {
        let mut ports = service.spec.as_ref()?.ports.iter().flatten();
        Some(Self {
            namespace: service.namespace()?,
            cluster: service.labels().get("ray.io/cluster")?.clone(),
            service: service.name_any(),
            port: ports
                .find(|port| port.name.as_deref() == Some("dashboard"))?
                .port
                .try_into()
                .ok()?,
        })
    }

    fn open(&self, sandbox: &Sandbox) -> Result<Forward> {
        let Self { namespace, cluster, service, port } = self;
        let target =
            Target::Service { namespace: namespace.clone(), name: service.clone(), port: *port };
        let forward = sandbox.forward(&target, Some(USUAL_PORT))?;
        println!(
            "\nThe dashboard of {namespace}/{cluster} is at http://{} once its head is ready.",
            forward.address()
        );
        println!("If it asks for a token, this prints the one that the operator made:");
        println!(
            "  kubectl get secret -n {namespace} {cluster} -o jsonpath='{{.data.auth_token}}' | base64 -d"
        );
        Ok(forward)
    }
}

pub(super) async fn forward(sandbox: &Sandbox) -> Result<Infallible> {
    let services = Api::<Service>::all(sandbox.client()?);
    let heads = ListParams::default().labels("ray.io/node-type=head");
    let mut open = BTreeMap::new();
    loop {
        // A failed list is tried again; a dead API server is the sandbox's to report.
        if let Ok(found) = services.list(&heads).await {
            let wanted: Vec<_> = found.iter().filter_map(Dashboard::behind).collect();
            open.retain(|dashboard, _| wanted.contains(dashboard));
            for dashboard in wanted {
                if !open.contains_key(&dashboard) {
                    open.insert(dashboard.clone(), dashboard.open(sandbox)?);
                }
            }
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}
