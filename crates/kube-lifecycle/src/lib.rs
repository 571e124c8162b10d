//! Watches, caches and work queues for Kubernetes operators that let go.
