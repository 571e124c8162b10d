{{- if and (gt (int .Values.replicas) 1) (not .Values.leaderElectionEnabled) }}
{{- fail "several replicas would all act at once; set leaderElectionEnabled=true, or replicas=1" }}
{{- end }}
{{- $name := include "rayward.fullname" . }}
{{- $own := .Values.labels | default dict }}
{{- $annotations := .Values.annotations | default dict }}
{{- if (include "rayward.hasConfigFile" .) }}
{{- $annotations = merge (dict "rayward.dev/config-digest" (include "rayward.configFile" . | sha256sum)) $annotations }}
{{- end }}
{{- $logFile := include "rayward.logFile" . }}
{{- $labels := merge (include "rayward.selector" . | fromYaml) $own (include "rayward.labels" . | fromYaml) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- toYaml $labels | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if .Values.leaderElectionEnabled }}
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "rayward.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- omit $labels "helm.sh/chart" | toYaml | nindent 8 }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "rayward.account" . | quote }}
      # Longer than a head's, so that it can clean up after one that is deleted along with it.
      terminationGracePeriodSeconds: 120
      {{- include "rayward.placement" . | trim | nindent 6 }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
      - name: {{ include "rayward.component" . | quote }}
        {{- include "rayward.container" . | nindent 8 }}
        args:
        {{- include "rayward.args" . | nindent 8 }}
        {{- $env := .Values.env | default list }}
        {{- if .Values.watchNodes }}
        {{- $env = append $env (dict "name" "RAYWARD_NODE_NAME" "valueFrom" (dict "fieldRef" (dict "fieldPath" "spec.nodeName"))) }}
        {{- end }}
        {{- with $env }}
        env:
        {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - {name: http, containerPort: 8080, protocol: TCP}
        - {name: probes, containerPort: 8082, protocol: TCP}
        {{- range $probe, $path := dict "livenessProbe" "/healthz" "readinessProbe" "/readyz" }}
        {{ $probe }}:
          {{- merge (dict "httpGet" (dict "path" $path "port" "probes")) (get $.Values $probe | default dict) | toYaml | nindent 10 }}
        {{- end }}
      {{- if or $logFile (include "rayward.hasConfigFile" .) }}
        volumeMounts:
        {{- if $logFile }}
        - {name: logs, mountPath: {{ quote .Values.logging.baseDir }}}
        {{- end }}
        {{- if (include "rayward.hasConfigFile" .) }}
        - {name: config, mountPath: /etc/kuberay, readOnly: true}
        {{- end }}
      volumes:
      {{- if $logFile }}
      - name: logs
        emptyDir: { {{- with .Values.logging.sizeLimit }}sizeLimit: {{ toJson . }}{{ end -}} }
      {{- end }}
      {{- if (include "rayward.hasConfigFile" .) }}
      - name: config
        configMap: {name: {{ $name }}-config}
      {{- end }}
      {{- end }}
