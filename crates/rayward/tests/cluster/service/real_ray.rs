//! The examples on real Ray Serve, with a client that never pauses. `--nocapture` shows what was measured.

mod client;
mod incremental;
mod stage;
mod zero_downtime;
