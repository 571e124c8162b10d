# With the gate RayClusterMTLS. A Secret is updated to make it go with its Certificate.
- apiGroups: [cert-manager.io]
  resources: [issuers, certificates]
  verbs: [get, list, watch, create, update]
- apiGroups: [""]
  resources: [secrets]
  verbs: [update]
