//! Label and annotation keys that users, Ray, Kueue and kubectl-ray read or set.

/// The value of [`GROUP`] on a head pod.
pub const HEAD_GROUP_NAME: &str = "headgroup";

/// Label: the RayCluster that an object belongs to.
pub const CLUSTER: &str = "ray.io/cluster";
/// Label: `head` or `worker`.
pub const NODE_TYPE: &str = "ray.io/node-type";
/// Label: a pod's worker group, or [`HEAD_GROUP_NAME`].
pub const GROUP: &str = "ray.io/group";
/// Label: `yes` on every Ray pod.
pub const IS_RAY_NODE: &str = "ray.io/is-ray-node";
/// Label: the cluster's name and the node type, shortened to fit a label.
pub const IDENTIFIER: &str = "ray.io/identifier";
/// Label: the application.
pub const APP_NAME: &str = "app.kubernetes.io/name";
/// Label: the controller that made the object.
pub const CREATED_BY: &str = "app.kubernetes.io/created-by";
/// Label: the object's role.
pub const COMPONENT: &str = "app.kubernetes.io/component";
/// Label: the kind of the object that this one was made for.
pub const ORIGINATED_FROM_CRD: &str = "ray.io/originated-from-crd";
/// Label: the name of the object that this one was made for.
pub const ORIGINATED_FROM_CR_NAME: &str = "ray.io/originated-from-cr-name";
/// Label: on a RayJob's cluster, the job's `submissionMode`.
pub const JOB_SUBMISSION_MODE: &str = "ray.io/job-submission-mode";
/// Label: on a pod, whether it takes Serve traffic; on a Service, whose traffic it carries.
pub const SERVE: &str = "ray.io/serve";
/// Label: the RayCluster whose workers a headless Service names.
pub const HEADLESS_WORKER_SERVICE: &str = "ray.io/headless-worker-svc";
/// Label: a replica's number within its group, from 0.
pub const REPLICA_INDEX: &str = "ray.io/worker-group-replica-index";
/// Label: the name that the hosts of a multi-host replica share.
pub const REPLICA_NAME: &str = "ray.io/worker-group-replica-name";
/// Label: a host's number within its replica, from 0.
pub const HOST_INDEX: &str = "ray.io/replica-host-index";
/// Label: asks the batch scheduler to place a cluster's pods together.
pub const GANG_SCHEDULING_ENABLED: &str = "ray.io/gang-scheduling-enabled";
/// Label: the priority class for the batch scheduler.
pub const PRIORITY_CLASS_NAME: &str = "ray.io/priority-class-name";
/// Label: the RayCronJob that made a RayJob.
pub const CRON_JOB_NAME: &str = "ray.io/cronjob-name";

/// Annotation: the time for which a RayCronJob made a RayJob.
pub const CRON_JOB_TICK: &str = "ray.io/cronjob-scheduled-timestamp";
/// Annotation: `true` leaves the Ray container's command as the user wrote it.
pub const OVERWRITE_CONTAINER_CMD: &str = "ray.io/overwrite-container-cmd";
/// Annotation: `true` gives a RayCluster a Service for Ray Serve.
pub const ENABLE_SERVE_SERVICE: &str = "ray.io/enable-serve-service";
/// Annotation: `true` stops a lost head from being replaced once the cluster is provisioned.
pub const DISABLE_PROVISIONED_HEAD_RESTART: &str = "ray.io/disable-provisioned-head-restart";
/// Annotation: whether GCS fault tolerance is on.
pub const FT_ENABLED: &str = "ray.io/ft-enabled";
/// Annotation: the name under which Ray keeps its keys in Redis.
pub const EXTERNAL_STORAGE_NAMESPACE: &str = "ray.io/external-storage-namespace";
/// Annotation: the seconds that a deletion may wait for Redis cleanup.
pub const GCS_FT_DELETION_TIMEOUT: &str = "ray.io/gcs-ft-deletion-timeout";
/// Annotation: the hash of the spec that a head pod was made from.
pub const RECREATE_HASH: &str = "ray.io/upgrade-strategy-recreate-hash";
/// Annotation: the KubeRay release whose conventions a head pod follows.
pub const KUBERAY_VERSION: &str = "ray.io/kuberay-version";
/// Annotation: how long a RayService may take to first become ready.
pub const INITIALIZING_TIMEOUT: &str = "ray.io/initializing-timeout";
/// Annotation on a RayService: how long an upgrade may take before it is given up.
pub const UPGRADE_TIMEOUT: &str = "rayward.dev/upgrade-timeout";

/// The prefix of Rayward's own labels, annotations and finalizers.
pub const DOMAIN: &str = "rayward.dev";
/// Annotation on a cluster, job or service: `erase` to have a cluster's keys erased from Redis even under a pinned storage
/// namespace, or `keep` to keep them. Any other value keeps them too.
pub const REDIS_CLEANUP: &str = "rayward.dev/redis-cleanup";
/// Finalizer: Rayward's, which makes a deletion wait for its cleanup. It is off by default.
pub const CLEANUP_FINALIZER: &str = "rayward.dev/cleanup";
/// Finalizer: KubeRay's on a RayCluster, for its keys in Redis.
pub const REDIS_FINALIZER: &str = "ray.io/gcs-ft-redis-cleanup-finalizer";
/// Finalizer: KubeRay's on a RayJob.
pub const JOB_FINALIZER: &str = "ray.io/rayjob-finalizer";
/// Finalizer: KubeRay's on a RayService.
pub const SERVICE_FINALIZER: &str = "ray.io/rayservice-finalizer";
/// Finalizer: the one that Ray's autoscaler adds before it deletes an idle cluster.
pub const IDLE_FINALIZER: &str = "ray.io/idle-termination-cleanup-finalizer";

/// Annotation on a cluster, job or service: for how long it may hold up the drain of a node.
pub const PROTECT_FOR: &str = "rayward.dev/protect-for";
/// Annotation on a protected pod: when its node was first seen to be draining, in RFC 3339.
pub const HELD_SINCE: &str = "rayward.dev/held-since";
/// Label on a protected pod that its cluster's PodDisruptionBudget no longer covers.
pub const EVICTABLE: &str = "rayward.dev/evictable";
/// Label on every PodDisruptionBudget that Rayward makes.
pub const BUDGET: &str = "rayward.dev/budget";

/// Annotation on any Ray object: `true` stops all changes to its children.
pub const PAUSED: &str = "rayward.dev/paused";
/// Annotation on a RayJob: how many attempts that fail after a disruption do not count against `backoffLimit`.
pub const DISRUPTION_RETRIES: &str = "rayward.dev/disruption-retries";

/// Annotation on a RayCluster: the age at which it expires, or `never`.
pub const MAX_AGE: &str = "rayward.dev/max-age";
/// Annotation on a RayCluster: for how long it may be idle before it expires, or `never`.
pub const IDLE_TIMEOUT: &str = "rayward.dev/idle-timeout";
/// Annotation on a RayCluster: what expiry does to it, `suspend` (the default) or `delete`.
pub const ON_EXPIRY: &str = "rayward.dev/on-expiry";
/// Annotation on a RayCluster: the operator's record of its idleness, its warnings and its expiry.
pub const EXPIRY: &str = "rayward.dev/expiry";
/// Annotation on a Kueue Workload: `true` while Rayward has deactivated it for a suspended cluster.
pub const DEACTIVATED: &str = "rayward.dev/deactivated";

/// The name of the leader election Lease. It is KubeRay's, so that the two operators never act at once.
pub const LEASE: &str = "ray-operator-leader";

/// The prefix of the labels that put an object under Kueue.
pub const KUEUE_PREFIX: &str = "kueue.x-k8s.io/";
/// Label on a Kueue Workload: the UID of the object that it stands for.
pub const KUEUE_JOB_UID: &str = "kueue.x-k8s.io/job-uid";
