# Serves the namespace that it is applied to: kubectl apply -k deploy/kustomize/namespaced -n NAME
# It needs no cluster-wide right, so someone else installs the CRDs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../base
patches:
- target: {kind: Deployment, name: rayward}
  patch: |
    - op: add
      path: /spec/template/spec/containers/0/env
      value: [{name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}]
    - op: add
      path: /spec/template/spec/containers/0/args/-
      value: --watch-namespace=$(POD_NAMESPACE)
