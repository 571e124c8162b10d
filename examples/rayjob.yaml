# Runs a program on a cluster of its own, and deletes that cluster a minute after the end.
#   kubectl wait --for=condition=Complete rayjob/squares --timeout=10m
#   kubectl logs job/squares
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: squares
spec:
  entrypoint: |
    python - <<'END'
    import os, ray

    @ray.remote
    def square(n: int) -> int:
        return n * n

    print(ray.get([square.remote(n) for n in range(int(os.environ["COUNT"]))]))
    END
  runtimeEnvYAML: |
    env_vars:
      COUNT: "5"
  backoffLimit: 1
  activeDeadlineSeconds: 600
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 60
  rayClusterSpec:
    rayVersion: "2.61.0"
    headGroupSpec:
      template:
        spec:
          containers:
            - name: head
              image: rayproject/ray:2.61.0
              resources:
                requests: { cpu: "1", memory: 3Gi }
                limits: { memory: 3Gi }
