# Turns on mutual TLS and network policies, with their rights. List it under `components`, beside either overlay.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: Role|ClusterRole, name: rayward}
  patch: |
    - op: add
      path: /rules/-
      value: {apiGroups: [cert-manager.io], resources: [issuers, certificates], verbs: [get, list, watch, create, update, delete]}
    - op: add
      path: /rules/-
      value: {apiGroups: [""], resources: [secrets], verbs: [update, delete]}
    - op: add
      path: /rules/-
      value: {apiGroups: [networking.k8s.io], resources: [networkpolicies], verbs: [get, list, watch, create, update, delete]}
- target: {kind: Deployment, name: rayward}
  patch: |
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --feature-gates=RayClusterMTLS=true,RayClusterNetworkPolicy=true
