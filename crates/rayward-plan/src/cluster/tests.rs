//! Plans, played against a small model of Kubernetes.

mod children;
mod claim;
mod drains;
mod expiry;
mod following;
mod gang;
mod head;
mod idle;
mod kueue;
mod multi_host;
mod pace;
mod properties;
mod recovery;
mod rolling;
mod safeguards;
mod status;
mod suspension;
mod upgrade;
mod workers;
mod world;
