{{- $name := include "rayward.fullname" . }}
{{- $account := include "rayward.account" . }}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
{{ include "rayward.metadata" (list . $account .Release.Namespace) }}
{{- end }}
{{- if .Values.rbacEnable }}
{{- $rules := .Files.Get "rules/watched.yaml" }}
{{- if .Values.useKubernetesProxy }}
{{- $rules = print $rules (.Files.Get "rules/proxy.yaml") }}
{{- end }}
{{- if .Values.watchNodes }}
{{- $rules = print $rules (.Files.Get "rules/budgets.yaml") }}
{{- include "rayward.grant" (dict "root" . "name" (print $name "-nodes-" .Release.Namespace) "namespace" "" "account" $account "rules" (.Files.Get "rules/nodes.yaml")) }}
{{- end }}
{{- $selects := false }}
{{- range .Values.expiryPolicies }}{{ $selects = or $selects .namespaceSelector }}{{ end }}
{{- if $selects }}
{{- include "rayward.grant" (dict "root" . "name" (print $name "-namespaces-" .Release.Namespace) "namespace" "" "account" $account "rules" (.Files.Get "rules/namespaces.yaml")) }}
{{- end }}
{{- $rules = print $rules (.Files.Get (print "rules/schedulers/" (include "rayward.scheduler" .) ".yaml")) }}
{{- $gated := dict "RayClusterMTLS" "rules/mtls.yaml" "RayClusterNetworkPolicy" "rules/network-policy.yaml" }}
{{- range .Values.featureGates }}
{{- if and .enabled (hasKey $gated .name) }}
{{- $rules = print $rules ($.Files.Get (get $gated .name)) }}
{{- end }}
{{- end }}
{{- if not .Values.singleNamespaceInstall }}
{{- $rules = print $rules (.Files.Get "rules/cluster.yaml") }}
{{- end }}
{{- include "rayward.grantWhereWatched" (dict "root" . "name" $name "account" $account "rules" $rules) }}
{{- include "rayward.grant" (dict "root" . "name" (print $name "-home") "namespace" .Release.Namespace "account" $account "rules" (.Files.Get "rules/home.yaml")) }}
{{- end }}
