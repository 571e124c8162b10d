//! What `doctor`, `unstick` and `janitor` share.

pub(crate) mod finalizers;
pub(crate) mod kinds;
