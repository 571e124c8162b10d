//! RayService.

mod lifecycle;
mod real_ray;
mod shop;
mod upgrades;
