{{- $name := include "rayward.hook" . }}
{{- $mode := include "rayward.drainMode" . }}
{{- /* With a name label of its own, so that nothing takes its pod for the operator's. */}}
{{- $labels := merge (dict "app.kubernetes.io/name" "rayward-drain" "app.kubernetes.io/component" "drain") (.Values.labels | default dict) (include "rayward.labels" . | fromYaml) }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ quote $name }}
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- toYaml $labels | nindent 4 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    {{- /* Flux's helm-controller panics on this annotation, and never ends the uninstall. Only the helm command has a commit. */}}
    {{- if .Capabilities.HelmVersion.GitCommit }}
    helm.sh/hook-output-log-policy: hook-succeeded,hook-failed
    {{- end }}
spec:
  backoffLimit: 2
  # Helm leaves the Job when it gives up, and a pod that starts hours later must not drain.
  activeDeadlineSeconds: {{ add (int .Values.uninstall.timeoutSeconds) 300 }}
  template:
    metadata:
      labels:
        {{- toYaml $labels | nindent 8 }}
        {{- if not (hasKey $labels "sidecar.istio.io/inject") }}
        # A mesh's sidecar would keep the Job from ending.
        sidecar.istio.io/inject: "false"
        {{- end }}
      annotations:
        linkerd.io/inject: disabled
    spec:
      restartPolicy: Never
      serviceAccountName: {{ include "rayward.hookAccount" . | quote }}
      {{- include "rayward.placement" . | trim | nindent 6 }}
      {{- with (.Values.affinity | default dict).nodeAffinity }}
      affinity:
        nodeAffinity: {{ toJson . }}
      {{- end }}
      containers:
      - name: drain
        {{- include "rayward.container" . | nindent 8 }}
        args:
        - drain
        - --yes
        - --hook={{ $name }}
        {{- with include "rayward.watched" . }}
        - --namespace={{ . }}
        {{- else }}
        - --all-namespaces
        {{- end }}
        {{- if eq $mode "none" }}
        - --keep-objects
        {{- else if eq $mode "labelled" }}
        - {{ print "--selector=" .Values.uninstall.selector | quote }}
        {{- end }}
        - --operator-namespace={{ .Release.Namespace }}
        - --stop-operator={{ include "rayward.fullname" . }}
        - --timeout={{ int .Values.uninstall.timeoutSeconds }}s
