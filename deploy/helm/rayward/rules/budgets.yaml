# With watchNodes: the PodDisruptionBudgets of rayward.dev/protect-for.
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, list, watch, create, patch, delete]
