//! Rayward's controllers: observe, plan, apply.
