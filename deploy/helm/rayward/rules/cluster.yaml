# The UID of kube-system tells which Kubernetes cluster marked some keys. That of a Ray cluster's
# namespace tells whether its Redis has gone with it.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
