//! The schemas of the CustomResourceDefinitions.

pub(crate) mod shapes;
