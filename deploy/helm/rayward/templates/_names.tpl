{{- define "rayward.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "rayward.component" -}}
{{ .Values.componentOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "rayward.fullname" -}}
{{- $name := include "rayward.name" . }}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (print .Release.Name "-" $name) }}
{{- .Values.fullnameOverride | default $joined | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "rayward.account" -}}
{{ .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "rayward.fullname" .) "default") }}
{{- end }}

{{- define "rayward.hook" -}}
{{ include "rayward.fullname" . | trunc 57 | trimSuffix "-" }}-drain
{{- end }}

{{- /* The same two keys as KubeRay's, since a release that is upgraded in place cannot change them. */}}
{{- define "rayward.selector" -}}
app.kubernetes.io/name: {{ include "rayward.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "rayward.labels" -}}
{{ include "rayward.selector" . }}
app.kubernetes.io/component: {{ include "rayward.component" . | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ print .Chart.Name "-" .Chart.Version | replace "+" "_" | quote }}
{{- end }}

{{- /* Takes the root, a name and a namespace, which is empty for a cluster-wide object. */}}
{{- define "rayward.metadata" -}}
{{- $root := index . 0 -}}
metadata:
  name: {{ index . 1 | quote }}
  {{- with index . 2 }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "rayward.labels" $root | nindent 4 }}
{{- end }}
