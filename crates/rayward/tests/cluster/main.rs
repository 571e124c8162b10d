//! Tests on a real Kubernetes API server. They share one binary, since each costs a link.
#![allow(clippy::unwrap_used, reason = "helpers are test code too")]

mod adoption;
mod autoscaler;
mod cleanup;
mod convert;
mod crds;
mod cron;
mod doctor;
mod drains;
mod fake_ray;
mod faults;
mod image;
mod install;
mod job;
mod lifecycle;
mod process;
mod protobuf;
mod proxy;
mod raycluster;
mod real_ray;
mod redis;
mod redis_server;
mod released;
mod rescue;
mod rig;
mod rocksdb;
mod sandbox;
mod scheduling;
mod security;
mod service;
mod soak;
mod specs;
mod takeover;
mod teardown;
mod workers;
