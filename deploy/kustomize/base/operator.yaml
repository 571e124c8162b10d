apiVersion: apps/v1
kind: Deployment
metadata:
  name: rayward
spec:
  replicas: 1
  template:
    spec:
      serviceAccountName: rayward
      # Longer than a head's, so that it can clean up after one that is deleted along with it.
      terminationGracePeriodSeconds: 120
      containers:
      - name: rayward
        image: rayward:0.1.0
        command: [/rayward]
        args: [run, --enable-metrics=true]
        ports:
        - {name: http, containerPort: 8080, protocol: TCP}
        - {name: probes, containerPort: 8082, protocol: TCP}
        livenessProbe:
          httpGet: {path: /healthz, port: probes}
          periodSeconds: 10
          timeoutSeconds: 5
          failureThreshold: 6
        readinessProbe:
          httpGet: {path: /readyz, port: probes}
          periodSeconds: 2
          timeoutSeconds: 5
          failureThreshold: 5
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 512Mi}
        securityContext:
          runAsNonRoot: true
          readOnlyRootFilesystem: true
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          seccompProfile: {type: RuntimeDefault}
---
apiVersion: v1
kind: Service
metadata:
  name: rayward
spec:
  ports:
  - {name: http, port: 8080, targetPort: http, protocol: TCP}
