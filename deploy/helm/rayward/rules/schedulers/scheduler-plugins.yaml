# Gangs, with --batch-scheduler=scheduler-plugins.
- apiGroups: [scheduling.x-k8s.io]
  resources: [podgroups]
  verbs: [get, list, watch, create, patch, delete]
