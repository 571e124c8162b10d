# Runs a job on a cluster of its own at 03:00 Paris time every night, and keeps the last few RayJobs.
apiVersion: ray.io/v1
kind: RayCronJob
metadata:
  name: nightly
spec:
  schedule: "0 3 * * *"
  timeZone: Europe/Paris
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 1
  jobTemplate:
    entrypoint: python -c "import ray; ray.init(); print(ray.cluster_resources())"
    shutdownAfterJobFinishes: true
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
