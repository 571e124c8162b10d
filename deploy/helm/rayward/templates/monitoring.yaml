{{- $name := include "rayward.fullname" . }}
{{- $labels := include "rayward.labels" . | fromYaml }}
{{- with .Values.metrics.podMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- merge dict (.additionalLabels | default dict) $labels | toYaml | nindent 4 }}
spec:
  namespaceSelector:
    {{- with include "rayward.watched" $ }}
    matchNames: {{ splitList "," . | toJson }}
    {{- else }}
    any: true
    {{- end }}
  selector:
    matchLabels: {ray.io/is-ray-node: "yes"}
  podTargetLabels: [ray.io/cluster, ray.io/group]
  podMetricsEndpoints:
  - port: metrics
    interval: {{ quote .interval }}
{{- end }}
{{- end }}
{{- with .Values.metrics.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ quote $name }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- merge dict (.additionalLabels | default dict) $labels | toYaml | nindent 4 }}
spec:
  {{- $.Files.Get "monitoring/alerts.yaml" | replace "RUNBOOK#" (printf "%s#" (toJson .runbookUrl | trimAll "\"")) | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.metrics.grafanaDashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ printf "%s-dashboard" $name | quote }}
  namespace: {{ quote $.Release.Namespace }}
  labels:
    {{- merge dict (.additionalLabels | default dict) $labels | toYaml | nindent 4 }}
data:
  rayward.json: {{ $.Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
{{- end }}
