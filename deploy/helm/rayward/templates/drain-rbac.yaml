{{- /* These are no hooks: making a Role in a watched namespace that has gone would fail the uninstall. */}}
{{- $name := include "rayward.hook" . }}
{{- $account := include "rayward.hookAccount" . }}
{{- $deletes := ne (include "rayward.drainMode" .) "none" }}
{{- if eq $account $name }}
apiVersion: v1
kind: ServiceAccount
{{ include "rayward.metadata" (list . $name .Release.Namespace) }}
{{- end }}

{{- define "rayward.hookRules" }}
- apiGroups: [ray.io]
  resources: [rayclusters, rayjobs, rayservices, raycronjobs]
  verbs: [list, patch{{ if . }}, delete{{ end }}]
{{- if . }}
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- end }}
{{- end }}

{{- define "rayward.hookHomeRules" }}
- apiGroups: [batch]
  resources: [jobs]
  resourceNames: [{{ include "rayward.hook" .root | quote }}]
  verbs: [get]
- apiGroups: [apps]
  resources: [deployments/scale]
  resourceNames: [{{ include "rayward.fullname" .root | quote }}]
  verbs: [patch]
{{- if .deletes }}
- apiGroups: [apps]
  resources: [deployments]
  resourceNames: [{{ include "rayward.fullname" .root | quote }}]
  verbs: [get]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [ray-operator-leader]
  verbs: [get]
{{- end }}
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- /* The ledger, whose credentials it erases. */}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, update]
{{- end }}

{{- if .Values.rbacEnable }}
{{- $watched := include "rayward.hookRules" $deletes }}
{{- if .Values.watchNodes }}
{{- $watched = print $watched "\n- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, delete]}" }}
{{- end }}
{{- include "rayward.grantWhereWatched" (dict "root" . "name" $name "account" $account "rules" $watched) }}
{{- $rules := include "rayward.hookHomeRules" (dict "root" . "deletes" $deletes) }}
{{- include "rayward.grant" (dict "root" . "name" (print $name "-home") "namespace" .Release.Namespace "account" $account "rules" $rules) }}
{{- end }}
