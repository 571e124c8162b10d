# What the two overlays share. Apply one of them, not this.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- operator.yaml
- rbac.yaml
labels:
- pairs:
    app.kubernetes.io/name: rayward
    app.kubernetes.io/instance: rayward
  includeSelectors: true
