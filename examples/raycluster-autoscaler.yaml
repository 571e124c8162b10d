# A Ray cluster that grows from no workers when tasks wait, shrinks again, and suspends itself when forgotten.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: elastic
spec:
  rayVersion: "2.61.0"
  enableInTreeAutoscaling: true
  autoscalerOptions:
    version: v2
    idleTimeoutSeconds: 60
  # After an hour with no driver, all pods go. Set spec.idleSuspend to false to bring them back.
  idleTerminationOptions:
    timeoutSeconds: 3600
    policy: Suspend
  # An edit to a group's template replaces its workers one at a time.
  upgradeStrategy:
    type: RollingUpdate
    maxUnavailable: 1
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
      minReplicas: 0
      maxReplicas: 2
      template:
        spec:
          containers:
            - name: worker
              image: rayproject/ray:2.61.0
              resources:
                requests: { cpu: "1", memory: 2Gi }
                limits: { memory: 2Gi }
