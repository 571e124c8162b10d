apiVersion: v1
kind: ServiceAccount
metadata:
  name: notes
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: notes
rules:
  - apiGroups: [example.com]
    resources: [notes]
    verbs: [get, list, watch, patch]
  - apiGroups: [example.com]
    resources: [notes/status]
    verbs: [patch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, create, update]
  # Only for the ledger.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: notes
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: notes}
subjects:
  - {kind: ServiceAccount, name: notes}
