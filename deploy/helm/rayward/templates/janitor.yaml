{{- with .Values.janitor }}
{{- if .enabled }}
{{- if $.Values.singleNamespaceInstall }}
{{- fail "the janitor needs cluster-wide rights, since a Role goes with its namespace; unset singleNamespaceInstall, or janitor.enabled" }}
{{- end }}
{{- if and .redis.passwordSecret (not .redis.address) }}
{{- fail "janitor.redis.passwordSecret needs janitor.redis.address, which says where the password may be sent" }}
{{- end }}
{{- $name := print (include "rayward.fullname" $ | trunc 50 | trimSuffix "-") "-janitor" }}
{{- /* With a name label of its own, so that nothing takes its pod for the operator's. */}}
{{- $selector := dict "app.kubernetes.io/name" "rayward-janitor" "app.kubernetes.io/instance" $.Release.Name }}
{{- $labels := merge (dict "app.kubernetes.io/component" "janitor") $selector ($.Values.labels | default dict) (include "rayward.labels" $ | fromYaml) }}
apiVersion: v1
kind: ServiceAccount
{{ include "rayward.metadata" (list $ $name $.Release.Namespace) }}
{{- if $.Values.rbacEnable }}
{{- include "rayward.grant" (dict "root" $ "name" $name "namespace" "" "account" $name "rules" (include "rayward.janitorRules" .kinds)) }}
{{- include "rayward.grant" (dict "root" $ "name" (print $name "-home") "namespace" $.Release.Namespace "account" $name "rules" (include "rayward.janitorHomeRules" .)) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels:
        {{- omit $labels "helm.sh/chart" | toYaml | nindent 8 }}
      {{- with $.Values.annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ quote $name }}
      {{- include "rayward.placement" $ | trim | nindent 6 }}
      {{- with ($.Values.affinity | default dict).nodeAffinity }}
      affinity:
        nodeAffinity: {{ toJson . }}
      {{- end }}
      containers:
      - name: janitor
        {{- include "rayward.container" $ | nindent 8 }}
        args:
        - janitor
        {{- range $flag, $value := dict
          "after" .after
          "finalizer" (join "," .finalizers)
          "kind" (join "," .kinds)
          "log-stdout-encoder" $.Values.logging.stdoutEncoder
          "redis" .redis.address
          "selector" .namespaceSelector
          "watch-namespace" (include "rayward.watched" $)
        }}
        {{- with $value }}
        - {{ print "--" $flag "=" . | quote }}
        {{- end }}
        {{- end }}
        {{- range .extraArgs }}
        - {{ quote . }}
        {{- end }}
        {{- with .redis.passwordSecret }}
        env:
        - name: REDIS_PASSWORD
          valueFrom:
            secretKeyRef: {name: {{ quote . }}, key: password}
        {{- end }}
        ports:
        - {name: http, containerPort: 8080, protocol: TCP}
        - {name: probes, containerPort: 8082, protocol: TCP}
        {{- range $probe, $path := dict "livenessProbe" "/healthz" "readinessProbe" "/readyz" }}
        {{ $probe }}:
          {{- merge (dict "httpGet" (dict "path" $path "port" "probes")) (get $.Values $probe | default dict) | toYaml | nindent 10 }}
        {{- end }}
{{- with $.Values.metrics.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ quote $name }}
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  labels:
    {{- merge dict (.additionalLabels | default dict) $labels | toYaml | nindent 4 }}
spec:
  namespaceSelector:
    matchNames: [{{ quote $.Release.Namespace }}]
  selector:
    matchLabels:
      {{- toYaml $selector | nindent 6 }}
  podMetricsEndpoints:
  - port: http
{{- end }}
{{- end }}
{{- end }}
{{- end }}
