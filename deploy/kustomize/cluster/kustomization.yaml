# Serves every namespace. It holds the CRDs, so `kubectl delete -k` deletes every Ray object.
# It holds no Namespace, so that the ledger stays.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: default
resources:
- ../../crds
- ../base
patches:
- target: {kind: Role, name: rayward}
  options: {allowKindChange: true}
  patch: |
    - {op: replace, path: /kind, value: ClusterRole}
    - op: add
      path: /rules/-
      value: {apiGroups: [""], resources: [namespaces], verbs: [get]}
- target: {kind: RoleBinding, name: rayward}
  options: {allowKindChange: true}
  patch: |
    - {op: replace, path: /kind, value: ClusterRoleBinding}
    - {op: replace, path: /roleRef/kind, value: ClusterRole}
# The operator is deleted along with the CRDs, and must see their clusters go before it is told to
# exit. It then stays for their cleanup. After 8 s with no rights it would have stood down.
- target: {kind: Deployment, name: rayward}
  patch: |
    - op: add
      path: /spec/template/spec/containers/0/lifecycle
      value: {preStop: {sleep: {seconds: 3}}}
