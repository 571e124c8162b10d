{{- define "rayward.janitorRules" }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list]
{{- range . }}
{{- $parts := splitList "." . }}
- apiGroups: [{{ rest $parts | join "." | quote }}]
  resources: [{{ first $parts | quote }}]
  verbs: [get, list, patch]
{{- end }}
{{- /* Keys are erased only once no head uses them. */}}
{{- if has "rayclusters.ray.io" . }}
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- end }}
{{- end }}

{{- define "rayward.janitorHomeRules" }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, create, patch, delete]
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [rayward-janitor]
  verbs: [get, update]
{{- end }}
