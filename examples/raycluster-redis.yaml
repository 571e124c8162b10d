# A cluster that survives the loss of its head. It expects examples/redis.yaml in the namespace "default".
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: durable
spec:
  rayVersion: "2.61.0"
  gcsFaultToleranceOptions:
    redisAddress: redis.default:6379
    # For a Redis with a password:
    # redisPassword:
    #   valueFrom:
    #     secretKeyRef: { name: redis, key: password }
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
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.61.0
              resources:
                requests: { cpu: "1", memory: 2Gi }
                limits: { memory: 2Gi }
