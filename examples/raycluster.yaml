# A small Ray cluster: a head that only coordinates, and one worker that runs the tasks.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: hello
spec:
  # From 2.61 on, Ray needs a token. Rayward generates one, in the Secret "hello".
  rayVersion: "2.61.0"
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
