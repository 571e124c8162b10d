//! The ray.io Kubernetes types, with their schemas and validation.
