# With useKubernetesProxy: Ray's dashboard, and the health of its Serve proxy.
- apiGroups: [""]
  resources: [services/proxy]
  verbs: [get, create, update]
- apiGroups: [""]
  resources: [pods/proxy]
  verbs: [get]
