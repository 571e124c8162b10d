//! RayService.

mod lifecycle;
mod shop;
mod upgrades;
