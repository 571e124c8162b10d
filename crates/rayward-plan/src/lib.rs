//! Rayward's decisions, as pure functions.
