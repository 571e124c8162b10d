# With watchNodes: cordons, and the taints that come before a drain.
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
