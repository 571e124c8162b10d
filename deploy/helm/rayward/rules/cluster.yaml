# Its UID tells `rayward sweep` which Kubernetes cluster marked some keys.
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [kube-system]
  verbs: [get]
