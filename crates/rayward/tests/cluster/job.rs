//! RayJob.

mod cleanup;
mod lab;
mod lifecycle;
mod outages;
mod real_ray;
mod shared;
