{{- /* A role and its binding. Without a namespace, they are cluster-wide. */}}
{{- define "rayward.grant" }}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "rayward.metadata" (list .root .name .namespace) }}
rules:
{{ trim .rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "rayward.metadata" (list .root .name .namespace) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote .name }}}
subjects:
- {kind: ServiceAccount, name: {{ quote .account }}, namespace: {{ quote .root.Release.Namespace }}}
{{- end }}

{{- /* The same, wherever the operator serves. */}}
{{- define "rayward.grantWhereWatched" }}
{{- if not .root.Values.singleNamespaceInstall }}
{{- include "rayward.grant" (set . "namespace" "") }}
{{- else if .root.Values.crNamespacedRbacEnable }}
{{- range include "rayward.watched" .root | splitList "," }}
{{- include "rayward.grant" (set $ "namespace" .) }}
{{- end }}
{{- end }}
{{- end }}

{{- /* Where users bring accounts or roles of their own, the hook runs with the operator's. */}}
{{- define "rayward.hookAccount" -}}
{{- $hasRoles := and .Values.rbacEnable (or .Values.crNamespacedRbacEnable (not .Values.singleNamespaceInstall)) }}
{{- include (and $hasRoles .Values.serviceAccount.create | ternary "rayward.hook" "rayward.account") . }}
{{- end }}
