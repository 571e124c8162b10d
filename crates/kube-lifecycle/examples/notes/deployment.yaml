apiVersion: apps/v1
kind: Deployment
metadata:
  name: notes
spec:
  selector:
    matchLabels: {app: notes}
  template:
    metadata:
      labels: {app: notes}
    spec:
      serviceAccountName: notes
      containers:
        - name: notes
          image: notes # Yours, with this program as its entrypoint.
          args: ["--watch-namespace=$(NAMESPACE)", "--folder=/notes"]
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
          readinessProbe:
            httpGet: {path: /readyz, port: 8082}
          livenessProbe:
            httpGet: {path: /healthz, port: 8082}
          volumeMounts:
            - {name: notes, mountPath: /notes}
      volumes:
        - {name: notes, emptyDir: {}}
