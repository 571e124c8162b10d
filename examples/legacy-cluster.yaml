# A cluster for the legacy Ray operator. `rayward convert` turns it into one for ray.io/v1.
apiVersion: cluster.ray.io/v1
kind: RayCluster
metadata:
  name: heirloom
spec:
  maxWorkers: 3
  idleTimeoutMinutes: 2
  headPodType: headNode
  podTypes:
    - name: headNode
      rayResources: { CPU: 0 }
      podConfig: &pod
        apiVersion: v1
        kind: Pod
        metadata:
          generateName: ray-
        spec:
          containers:
            - name: ray
              image: rayproject/ray:2.61.0
              command: [sleep, infinity]
              resources:
                limits: { cpu: 1, memory: 3Gi }
    - name: cpuWorker
      minWorkers: 1
      rayResources: { licence: 2 }
      setupCommands:
        - echo prepared > /tmp/state
      podConfig: *pod
  headStartRayCommands:
    - ray stop
    - ulimit -n 65536; ray start --head --no-monitor --port=6380 --dashboard-host 0.0.0.0 &> /tmp/log
  workerStartRayCommands:
    - ray stop
    - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6380 &> /tmp/log
