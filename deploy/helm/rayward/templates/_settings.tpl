{{- /* The watched namespaces, separated by commas. Empty means all. */}}
{{- define "rayward.watched" -}}
{{- $listed := .Values.watchNamespace | join "," | splitList "," | compact | uniq | join "," }}
{{- $listed | default (.Values.singleNamespaceInstall | ternary .Release.Namespace "") }}
{{- end }}

{{- define "rayward.drainMode" -}}
{{- $mode := .Values.uninstall.drain | default "none" }}
{{- $selector := .Values.uninstall.selector | default "" | trim }}
{{- if and (eq $mode "labelled") (not $selector) }}
{{- fail "uninstall.drain=labelled needs uninstall.selector, such as team=ml" }}
{{- else if and (eq $mode "all") $selector }}
{{- fail "uninstall.selector is set, but uninstalling would delete every Ray object; set uninstall.drain=labelled, or remove the selector" }}
{{- end }}
{{- $mode }}
{{- end }}

{{- /* KubeRay's values name KubeRay's image, which would not run these manifests. */}}
{{- define "rayward.namesKubeRay" -}}
{{ if regexMatch "(^|/)kuberay/operator$" .Values.image.repository }}true{{ end }}
{{- end }}

{{- define "rayward.image" -}}
{{- if include "rayward.namesKubeRay" . -}}
rayward:{{ .Chart.AppVersion }}
{{- else -}}
{{- /* A tag such as 20250101 is read as a number, which would print with an exponent. */ -}}
{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion | toJson | trimAll "\"" }}
{{- end }}
{{- end }}

{{- define "rayward.logFile" -}}
{{- with .Values.logging }}{{ if and .baseDir .fileName }}{{ .baseDir }}/{{ .fileName }}{{ end }}{{ end }}
{{- end }}

{{- /* The gang scheduler's name, or KubernetesWAS. */}}
{{- define "rayward.scheduler" -}}
{{- $asked := list .Values.batchScheduler.name (empty .Values.batchScheduler.enabled | ternary "" "volcano") }}
{{- range .Values.featureGates }}
{{- if and (eq .name "KubernetesWAS") (eq (toString .enabled) "true") }}{{ $asked = append $asked .name }}{{ end }}
{{- end }}
{{- $asked = compact $asked | uniq }}
{{- if gt (len $asked) 1 }}
{{- fail (print "batchScheduler and featureGates ask for " (join " and " $asked) "; keep one") }}
{{- end }}
{{- join "" $asked }}
{{- end }}

{{- /* What is passed either as flags or in the config file, by its key in that file. */}}
{{- define "rayward.settings" -}}
enableLeaderElection: {{ .Values.leaderElectionEnabled }}
enableMetrics: {{ .Values.metrics.enabled }}
{{- with include "rayward.watched" . }}
watchNamespace: {{ quote . }}
{{- end }}
{{- with include "rayward.logFile" . }}
logFile: {{ quote . }}
{{- end }}
{{- if .Values.useKubernetesProxy }}
useKubernetesProxy: true
{{- end }}
{{- with include "rayward.scheduler" . | trimPrefix "KubernetesWAS" }}
batchScheduler: {{ . }}
{{- end }}
{{- with .Values.reconcileConcurrency }}
reconcileConcurrency: {{ int . }}
{{- end }}
{{- if not (kindIs "invalid" .Values.kubeClient.qps) }}
qps: {{ float64 .Values.kubeClient.qps | toJson }}
{{- end }}
{{- with .Values.kubeClient.burst }}
burst: {{ int . }}
{{- end }}
{{- end }}

{{- define "rayward.hasConfigFile" -}}
{{ if or .Values.configuration.enabled .Values.expiryPolicies }}true{{ end }}
{{- end }}

{{- define "rayward.configFile" -}}
apiVersion: config.ray.io/v1alpha1
kind: Configuration
{{ include "rayward.settings" . }}
{{- with .Values.expiryPolicies }}
{{ dict "expiryPolicies" . | toYaml }}
{{- end }}
{{- range $key, $value := omit .Values.configuration "enabled" }}
{{- if and $value $.Values.configuration.enabled }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "rayward.args" -}}
{{- $args := list "run" }}
{{- if (include "rayward.hasConfigFile" .) }}
{{- $args = append $args "--config=/etc/kuberay/config.yaml" }}
{{- else }}
{{- range $key, $value := include "rayward.settings" . | fromYaml }}
{{- $flag := eq $key "logFile" | ternary "log-file-path" (kebabcase $key) }}
{{- $args = append $args (print "--" $flag "=" (kindIs "string" $value | ternary $value (toJson $value))) }}
{{- end }}
{{- end }}
{{- $gates := list }}
{{- range .Values.featureGates }}
{{- $gates = append $gates (print .name "=" (toString .enabled)) }}
{{- end }}
{{- range $flag, $value := dict
  "feature-gates" (join "," $gates)
  "finalizers" .Values.finalizers
  "log-file-encoder" (include "rayward.logFile" . | empty | ternary "" .Values.logging.fileEncoder)
  "log-stdout-encoder" .Values.logging.stdoutEncoder
  "pinned-storage" .Values.pinnedStorage
  "redis-allow" (join "," .Values.redisAllow)
  "redis-cleanup" (kindIs "bool" .Values.redisCleanup | ternary "off" .Values.redisCleanup)
}}
{{- with $value }}{{ $args = append $args (print "--" $flag "=" .) }}{{ end }}
{{- end }}
{{- concat $args (.Values.extraArgs | default list) | toYaml }}
{{- end }}

{{- /* What the operator's pod and the hook's have in common. */}}
{{- define "rayward.placement" -}}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- with .Values.podSecurityContext }}
securityContext: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "rayward.container" -}}
image: {{ include "rayward.image" . | quote }}
{{- with .Values.image.pullPolicy }}
imagePullPolicy: {{ . }}
{{- end }}
{{- with .Values.operatorCommand }}
command: [{{ quote . }}]
{{- end }}
terminationMessagePolicy: FallbackToLogsOnError
{{- range $key := list "resources" "securityContext" }}
{{- with get $.Values $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}
