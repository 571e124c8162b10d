# With the gate RayClusterMTLS. A Secret is updated to make it go with its Certificate.
# Where owner references are policed, as on OpenShift, that takes delete too.
- apiGroups: [cert-manager.io]
  resources: [issuers, certificates]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [""]
  resources: [secrets]
  verbs: [update, delete]
