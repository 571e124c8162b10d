{{- if and .Values.rbacEnable (not .Values.singleNamespaceInstall) }}
{{- $read := list "get" "list" "watch" }}
{{- range $kind := list "raycluster" "rayjob" "rayservice" "raycronjob" }}
{{- range $role, $verbs := dict "viewer" $read "editor" (concat $read (list "create" "update" "patch" "delete")) }}
{{- $name := printf "%s-%s-role" $kind $role }}
{{- /* These are KubeRay's names, and Helm would refuse to install beside a release that has them. */}}
{{- $existing := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" $name }}
{{- $owner := dig "metadata" "annotations" dict $existing }}
{{- $isOurs := and (eq (get $owner "meta.helm.sh/release-name") $.Release.Name) (eq (get $owner "meta.helm.sh/release-namespace") $.Release.Namespace) }}
{{- if or (not $existing) $isOurs }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "rayward.metadata" (list $ $name "") }}
rules:
- apiGroups: [ray.io]
  resources: [{{ $kind }}s]
  verbs: {{ toJson $verbs }}
- apiGroups: [ray.io]
  resources: [{{ $kind }}s/status]
  verbs: [get]
{{- end }}
{{- end }}
{{- end }}
{{- end }}
