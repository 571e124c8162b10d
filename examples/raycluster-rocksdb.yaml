# A cluster that outlives its head pod, with no Redis: the GCS keeps its state on a volume.
# The operator needs --feature-gates=GCSFaultToleranceEmbeddedStorage=true.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: durable
spec:
  rayVersion: "2.61.0"
  gcsFaultToleranceOptions:
    backend: rocksdb
    storage:
      size: 1Gi
      # With Retain, the claim "durable-gcs-pvc" stays when the cluster is deleted.
      deletionPolicy: DeleteWithCluster
  headGroupSpec:
    rayStartParams:
      num-cpus: "0"
    template:
      spec:
        containers:
          - name: head
            image: rayproject/ray:2.61.0
            resources:
              requests: { cpu: 500m, memory: 3Gi }
              limits: { memory: 3Gi }
  workerGroupSpecs:
    - groupName: cpu
      replicas: 1
      minReplicas: 0
      maxReplicas: 4
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.61.0
              resources:
                requests: { cpu: "1", memory: 2Gi }
                limits: { memory: 2Gi }
