# Every value of KubeRay's operator chart is accepted under its own name.

image:
  # A released chart names its own image. In a checkout, build one, push it, and name it here.
  repository: rayward
  # The default is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One replica acts, and the others stand by.
replicas: 1
leaderElectionEnabled: true

# Roles in place of a ClusterRole. It serves watchNamespace, or else its own namespace.
singleNamespaceInstall: false
# The namespaces to serve. With none, a cluster-wide install serves them all.
watchNamespace: []
# Lets the operator watch Nodes and keep PodDisruptionBudgets, which rayward.dev/protect-for needs.
# It adds a ClusterRole, with singleNamespaceInstall too.
watchNodes: false

uninstall:
  # Which Ray objects `helm uninstall` deletes in the watched namespaces: none (the default), all or labelled.
  drain: ""
  # For labelled: a label selector, such as "team=ml,tier!=production".
  selector: ""
  # How long it waits for them and their cleanup. Keep it a minute below Helm's --timeout (5m).
  timeoutSeconds: 210

# Removes finalizers in namespaces that have been terminating for too long. See docs/rescue.md.
janitor:
  enabled: false
  # As PLURAL.GROUP. It gets rights on these kinds alone.
  kinds: [rayclusters.ray.io, rayjobs.ray.io, rayservices.ray.io]
  # With none, those of KubeRay, Ray and Rayward. kopf's is kopf.zalando.org/KopfFinalizerMarker.
  finalizers: []
  after: 10m
  # A label selector, such as "lifetime=short".
  namespaceSelector: ""
  # A Redis as its clusters spell it, and a Secret in this namespace with the key `password`.
  redis:
    address: ""
    passwordSecret: ""
  extraArgs: []

# Whether deleting a cluster waits for its cleanup: none (the default), ephemeral or persistent.
finalizers: ""
# Who erases a deleted cluster's keys from Redis: auto (the default), direct, job or off.
redisCleanup: ""
# What becomes of a storage namespace that a user pinned, once its cluster is deleted: retain (the default) or erase.
pinnedStorage: ""
# Redis hosts where a pinned storage namespace may be erased without a password.
redisAllow: []

# Defaults and caps for how long clusters live. The first entry that fits a namespace applies.
# - namespaceSelector: {matchLabels: {tier: dev}}
#   maxAge: {default: 1d, cap: 7d}
#   idleTimeout: {default: 2h}
#   finishedJobTTL: {default: 1h}
#   dryRun: true
expiryPolicies: []

# Entries such as {name: GCSFaultToleranceEmbeddedStorage, enabled: true}.
featureGates: []
# Reach Ray through the API server, where the network keeps the operator out.
useKubernetesProxy: false
# Where these are unset, the operator's defaults hold.
reconcileConcurrency: null
kubeClient: {} # qps, burst
# The gang scheduler: name is volcano, yunikorn, kai-scheduler or scheduler-plugins.
# The older enabled: true means volcano.
batchScheduler: {}
# More flags for `rayward run`, such as --cleanup-retention=1d.
extraArgs: []
env: []

# Gives the operator a config file, which alone can hold these additions to every Ray pod.
configuration:
  enabled: false
  defaultContainerEnvs: []
  defaultPodAnnotations: {}
  defaultPodLabels: {}
  headSidecarContainers: []
  workerSidecarContainers: []

logging:
  # json or console.
  stdoutEncoder: json
  fileEncoder: json
  # With both of these, it also logs to a file, in an emptyDir of at most sizeLimit.
  baseDir: ""
  fileName: ""
  sizeLimit: ""

metrics:
  # The kuberay_* metrics. The operator's own are always served.
  enabled: true
  serviceMonitor:
    enabled: false
    interval: 30s
    honorLabels: true
    additionalLabels: {}
    namespace: ""
  # Scrapes Ray's own metrics from its pods.
  podMonitor:
    enabled: false
    interval: 30s
    additionalLabels: {}
  prometheusRule:
    enabled: false
    # Where your team reads docs/monitoring.md. Each alert links to its section there.
    runbookUrl: docs/monitoring.md
    additionalLabels: {}
  # A ConfigMap with the label that Grafana's sidecar looks for.
  grafanaDashboard:
    enabled: false
    additionalLabels: {grafana_dashboard: "1"}
service:
  type: ClusterIP
  port: 8080

# false leaves out every Role, ClusterRole and binding.
rbacEnable: true
# false leaves out the Roles that singleNamespaceInstall puts in the watched namespaces.
crNamespacedRbacEnable: true
serviceAccount:
  create: true
  name: ""

# `kubectl ray version` finds the operator when this is kuberay-operator.
nameOverride: ""
fullnameOverride: ""
# The component label and the container's name. KubeRay's tests look for kuberay-operator.
componentOverride: ""
operatorCommand: /rayward

# For the Deployment and its pods.
labels: {}
# For its pods.
annotations: {}
# docs/production.md says how to size these.
resources:
  requests:
    cpu: 50m
    memory: 64Mi
  limits:
    memory: 512Mi
nodeSelector: {}
affinity: {}
tolerations: []
priorityClassName: ""
podSecurityContext: {}
securityContext:
  runAsNonRoot: true
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
livenessProbe: {periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 6}
readinessProbe: {periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 5}
