{{- if (include "rayward.hasConfigFile" .) }}
apiVersion: v1
kind: ConfigMap
{{ include "rayward.metadata" (list . (print (include "rayward.fullname" .) "-config") .Release.Namespace) }}
data:
  config.yaml: |
    {{- include "rayward.configFile" . | nindent 4 }}
{{- end }}
