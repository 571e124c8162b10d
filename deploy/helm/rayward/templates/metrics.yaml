{{- $name := include "rayward.fullname" . }}
apiVersion: v1
kind: Service
{{ include "rayward.metadata" (list . $name .Release.Namespace) }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "rayward.selector" . | nindent 4 }}
  ports:
  - {name: http, port: {{ .Values.service.port }}, targetPort: http, protocol: TCP}
{{- with .Values.metrics.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ quote $name }}
  namespace: {{ .namespace | default $.Release.Namespace | quote }}
  labels:
    {{- merge dict (.additionalLabels | default dict) (include "rayward.labels" $ | fromYaml) | toYaml | nindent 4 }}
spec:
  namespaceSelector:
    matchNames: [{{ quote $.Release.Namespace }}]
  selector:
    matchLabels:
      {{- include "rayward.selector" $ | nindent 6 }}
  endpoints:
  - port: http
    path: /metrics
    honorLabels: {{ .honorLabels }}
    {{- with .interval }}
    interval: {{ quote . }}
    {{- end }}
{{- end }}
{{- end }}
