# A Redis for trying out fault tolerance. It keeps nothing on disk, so it is no model for production.
apiVersion: v1
kind: Pod
metadata:
  name: redis
  labels: { app: redis }
spec:
  containers:
    - name: redis
      image: redis:8
      args: [--save, "", --protected-mode, "no"]
      readinessProbe:
        tcpSocket: { port: 6379 }
        periodSeconds: 1
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: { app: redis }
  ports:
    - port: 6379
