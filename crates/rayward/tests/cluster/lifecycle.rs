//! `kube-lifecycle` with no Ray in sight: its example operator, `notes`, and one that misbehaves on
//! request, `puppet`.

mod embedded;
mod finalizers;
mod handlers;
mod ledger;
mod namespace;
mod process;
mod programs;
mod stage;
