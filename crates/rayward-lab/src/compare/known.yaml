# Each deliberate difference that shows in objects. `row` is the first cell of its row in docs/differences.md.
- row: Empty values
  fields: [Ray*]
  peer: "{}"
  rayward: "null"
- row: Empty values
  fields: [Ray*]
  peer: "null"
  rayward: '""'
- row: Empty values
  fields: [Ray*.headService.status, RayService.spec.serveService.status]
  peer: '{"loadBalancer":{}}'
  rayward: "null"
- row: Empty values
  fields: [RayJob.status.rayClusterStatus, RayService.status.*ServiceStatus]
  peer: '*"desiredCPU":"0","desiredGPU":"0","desiredMemory":"0","desiredTPU":"0",*"head":{}}*'
  rayward: "null"
- row: Empty values
  fields: [Ray*.observedGeneration]
  peer: "2"
  rayward: "1"
- row: The wording of conditions and events
  fields: [Ray*.conditions.*.message]
- row: "`rayClusterStatus` in a RayJob or RayService"
  fields: [Ray*.rayClusterStatus.*]

- row: Spec hash
  fields:
    - Pod.metadata.annotations.rayward.dev/spec-hash
    - Pod.metadata.annotations.ray.io/upgrade-strategy-recreate-hash
- row: "`ray.io/kuberay-version`"
  fields: ["*.metadata.annotations.ray.io/kuberay-version"]
  rayward: '"v1.7.0+rayward"'
- row: "`upgradeStrategy.type: RollingUpdate`"
  fields: [Pod.metadata.annotations.rayward.dev/group-hash]
- row: A pod that is told to stop
  fields: [Pod.spec.containers.*.lifecycle, Pod.spec.containers.*.lifecycle.preStop]
  peer: "null"
- row: A pod that is told to stop
  fields: [Pod.spec.containers.*.env.RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S]
  peer: "null"
- row: A pod that is told to stop
  fields: ["Pod.spec.containers.*.args[]"]
  rayward: "*; export RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S=*"
- row: A service's grace period
  fields: [Pod.spec.terminationGracePeriodSeconds]
  peer: "30"
  rayward: "120"
- row: Head's exit message
  fields: [Pod.spec.containers.*.terminationMessagePolicy]
  place: "*-head*"
  rayward: '"FallbackToLogsOnError"'
- row: Probes
  fields: [Pod.spec.containers.*.startupProbe]
  peer: "null"
- row: Probes
  fields: [Pod.spec.containers.*.readinessProbe.initialDelaySeconds]
  peer: "10"
  rayward: "null"
- row: "`wait-gcs-ready`"
  fields: ["Pod.spec.initContainers.wait-gcs-ready.args[]", Pod.spec.initContainers.wait-gcs-ready.envFrom]
- row: "Autoscaler under `restartPolicy: Never`, which v2 forces"
  fields: ["Pod.spec.containers.autoscaler.args[]"]
  rayward: "*while true; do ray kuberay-autoscaler *"
- row: STATUS column
  fields: [RayCluster.status.phase, RayCluster.status.restarts]
  peer: "null"
- row: Conditions
  fields: [RayCluster.status.conditions.Ready, RayCluster.status.conditions.PodProblem, RayCluster.status.conditions.*.observedGeneration]
  peer: "null"
- row: Invalid spec
  fields: [RayCluster.status]
  peer: "null"
  rayward: "*InvalidSpec*"
- row: Redis cleanup
  fields: [RayCluster.status.conditions.RedisCleanup]
- row: Redis cleanup
  fields: [RayCluster.metadata.finalizers]
  peer: '["ray.io/gcs-ft-redis-cleanup-finalizer"]'
- row: Redis credentials in `ray start`
  fields: ["Pod.spec.containers.*.args*", Pod.spec.containers.*.env.KUBERAY_GEN_RAY_START_CMD.value]
  peer: "*--redis-password=$REDIS_PASSWORD*"
- row: TLS events
  fields: [RayCluster.status.conditions.TLSReady]
- row: Certificates
  fields: [Certificate.spec.secretTemplate, Secret.metadata.labels.ray.io/cluster]
  peer: "null"
- row: "`wait-for-tls-ip-san`"
  fields: [Pod.spec.initContainers.wait-for-tls-ip-san.args*, Pod.spec.initContainers.wait-for-tls-ip-san.command*]
- row: NetworkPolicies
  fields: [RayCluster.status.conditions.NetworkPolicyReady]

- row: RayCronJob fields
  fields:
    - RayCronJob.status.active
    - RayCronJob.status.conditions
    - RayCronJob.status.lastSuccessfulTime
    - RayCronJob.status.observedGeneration
  peer: "null"

- row: Deletion
  fields: [RayService.metadata.finalizers, RayJob.metadata.finalizers]
  peer: '["ray.io/ray*-finalizer"]'
- row: A cluster's annotations
  fields:
    - RayCluster.metadata.annotations.rayward.dev/source
    - RayCluster.metadata.annotations.rayward.dev/serve-config
    - RayCluster.metadata.annotations.ray.io/hash-without-replicas-and-workers-to-delete
- row: Status
  fields: [RayService.status.conditions.Degraded]
- row: "`lastTrafficMigratedTime`"
  fields: [RayService.status.activeServiceStatus.lastTrafficMigratedTime]
  rayward: "null"
- row: Ports in `serveService`
  fields: [Service.spec.ports.custom-ray-serve-service-port]
  peer: "null"
- row: Children after an edit
  fields: ["*.metadata.annotations.rayward.dev/built-from"]

- row: The submitter
  fields: ["*.containers.ray-job-submitter.args"]
- row: A head that lost its state, or a deleted cluster
  fields: [RayJob.metadata.annotations.rayward.dev/attempt]
- row: A finished job's status
  fields: [RayJob.status.dashboardURL, RayJob.status.rayClusterStatus]
  rayward: "null"
- row: Status and events
  fields: [RayJob.status.attempts, RayJob.status.conditions, RayJob.status.message, RayJob.status.observedGeneration]
  peer: "null"

- row: A PodGroup's labels
  fields: [PodGroup.metadata.labels.ray.io/*]
  peer: "null"
- row: The scheduler's keys on a job's RayCluster
  fields:
    - RayCluster.metadata.annotations.scheduling.k8s.io/group-name
    - RayCluster.metadata.annotations.volcano.sh/task-spec
    - RayCluster.metadata.labels.applicationId
    - RayCluster.metadata.labels.queue
  rayward: "null"
- row: The PodGroup of scheduler-plugins
  fields:
    - PodGroup.metadata.ownerReferences.RayCluster.blockOwnerDeletion
    - PodGroup.metadata.ownerReferences.RayCluster.controller
  peer: "null"
