# With a namespaceSelector in expiryPolicies: the labels that choose a policy.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
