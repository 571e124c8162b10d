//! Plans, played against a small model of Kubernetes.

mod children;
mod claim;
mod head;
mod multi_host;
mod properties;
mod status;
mod suspension;
mod upgrade;
mod workers;
mod world;
