# Gangs, with the feature gate KubernetesWAS.
- apiGroups: [scheduling.k8s.io]
  resources: [workloads, podgroups]
  verbs: [get, list, watch, create, patch, delete]
