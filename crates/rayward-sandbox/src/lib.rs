//! A throwaway Kubernetes cluster for Rayward's demo and tests.
