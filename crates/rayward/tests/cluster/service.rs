//! RayService.

mod lifecycle;
mod real_serve;
mod shop;
mod upgrades;
