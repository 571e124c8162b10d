---
# Generated from the types in the rayward-api crate. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rayjobs.ray.io
spec:
  group: ray.io
  names:
    categories:
    - all
    kind: RayJob
    listKind: RayJobList
    plural: rayjobs
    singular: rayjob
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.jobDeploymentStatus
      name: status
      type: string
    - jsonPath: .status.conditions[?(@.status=="True")].reason
      name: reason
      type: string
    - jsonPath: .status.failed
      name: failed
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: age
      type: date
    - jsonPath: .status.jobStatus
      name: job status
      priority: 1
      type: string
    - jsonPath: .status.rayClusterName
      name: ray cluster name
      priority: 1
      type: string
    - jsonPath: .status.startTime
      name: start time
      priority: 1
      type: string
    - jsonPath: .status.endTime
      name: end time
      priority: 1
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: >-
          A program that runs to completion on a Ray cluster, made for it or shared with
          others.
        properties:
          spec:
            description: The job that is wanted.
            properties:
              activeDeadlineSeconds:
                description: >-
                  How long an attempt may take, from its start, before the job fails without a
                  retry.
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
              backoffLimit:
                default: 0
                description: How many times a failed job is tried again, each time on a new cluster.
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
              clusterSelector:
                additionalProperties:
                  type: string
                description: >-
                  An existing RayCluster to run on, named by the key `ray.io/cluster`. It wins
                  over `rayClusterSpec`.
                type: object
              deletionStrategy:
                description: What to delete after the job has finished, depending on how it ended.
                properties:
                  deletionRules:
                    description: >-
                      Deletions, each with its own trigger and delay. Not allowed with `onSuccess` or
                      `onFailure`.
                    items:
                      description: A deletion and its trigger.
                      properties:
                        condition:
                          description: When to delete it.
                          properties:
                            jobDeploymentStatus:
                              description: >-
                                The outcome that the operator reports, which also covers jobs that never
                                reached Ray or ran out of time.
                              enum:
                              - Failed
                              type: string
                            jobStatus:
                              description: The outcome that Ray reports. Give this or `jobDeploymentStatus`.
                              enum:
                              - SUCCEEDED
                              - FAILED
                              type: string
                            ttlSeconds:
                              default: 0
                              description: How long to wait after the job has finished.
                              maximum: 2147483647.0
                              minimum: 0.0
                              type: integer
                          type: object
                          x-kubernetes-validations:
                          - message: set only one of jobStatus and jobDeploymentStatus
                            rule: "!(has(self.jobStatus) && has(self.jobDeploymentStatus))"
                          - message: set one of jobStatus and jobDeploymentStatus
                            rule: has(self.jobStatus) || has(self.jobDeploymentStatus)
                        policy:
                          description: "What to delete: the job's cluster, only its workers, the RayJob with all that it owns, or nothing."
                          enum:
                          - DeleteCluster
                          - DeleteWorkers
                          - DeleteSelf
                          - DeleteNone
                          type: string
                      required:
                      - condition
                      - policy
                      type: object
                    minItems: 1
                    type: array
                    x-kubernetes-list-type: atomic
                  onFailure:
                    description: What to delete when the job fails. Needs `onSuccess`.
                    properties:
                      policy:
                        description: What a deletion takes.
                        enum:
                        - DeleteCluster
                        - DeleteWorkers
                        - DeleteSelf
                        - DeleteNone
                        type: string
                    type: object
                  onSuccess:
                    description: What to delete when the job succeeds. Needs `onFailure`.
                    properties:
                      policy:
                        description: What a deletion takes.
                        enum:
                        - DeleteCluster
                        - DeleteWorkers
                        - DeleteSelf
                        - DeleteNone
                        type: string
                    type: object
                type: object
                x-kubernetes-validations:
                - message: use either deletionRules or onSuccess and onFailure, not both forms
                  rule: "!((has(self.onSuccess) || has(self.onFailure)) && has(self.deletionRules))"
                - message: set deletionRules, or both onSuccess and onFailure
                  rule: ((has(self.onSuccess) && has(self.onFailure)) || has(self.deletionRules))
              entrypoint:
                description: The shell command to run on the cluster.
                type: string
              entrypointNumCpus:
                description: The CPUs to reserve for the entrypoint.
                type: number
              entrypointNumGpus:
                description: The GPUs to reserve for the entrypoint.
                type: number
              entrypointResources:
                description: >-
                  Other Ray resources to reserve for the entrypoint, as a JSON object of names
                  and amounts.
                type: string
              jobId:
                description: >-
                  The job's submission ID in Ray. When unset, one is generated for each attempt.
                  In InteractiveMode, set it to the ID of the job that you submitted.
                type: string
              managedBy:
                description: "The controller responsible for this job: `ray.io/kuberay-operator` (the same as unset), or `kueue.x-k8s.io/multikueue`, which makes the operator leave the job alone. It cannot be changed."
                type: string
                x-kubernetes-validations:
                - message: managedBy is immutable
                  rule: self == oldSelf
                - message: managedBy must be ray.io/kuberay-operator or kueue.x-k8s.io/multikueue
                  rule: self in ['ray.io/kuberay-operator', 'kueue.x-k8s.io/multikueue']
              metadata:
                additionalProperties:
                  type: string
                description: Keys and values that Ray stores with the job.
                type: object
              preRunningDeadlineSeconds:
                description: How long an attempt may take to reach Running before it fails.
                maximum: 2147483647.0
                minimum: 1.0
                type: integer
              rayClusterSpec:
                description: The cluster to create for the job. Give this or `clusterSelector`.
                properties:
                  authOptions:
                    description: "How clients and nodes authenticate to Ray. With no mode, Ray 2.61 or later gets a generated token; `mode: disabled` turns authentication off."
                    properties:
                      enableK8sTokenAuth:
                        description: "Has Ray accept Kubernetes ServiceAccount tokens in place of a shared one. Needs `mode: token`, a `rayVersion` of 2.55.0 or later, and no `secretName`."
                        type: boolean
                      mode:
                        description: Whether Ray asks for a token.
                        enum:
                        - disabled
                        - token
                        type: string
                      secretName:
                        description: >-
                          A Secret in the cluster's namespace that holds the token under the key
                          `auth_token`. When unset, a token is generated into a Secret named after the cluster.
                        type: string
                    type: object
                  autoscalerOptions:
                    description: Settings for the autoscaler. They apply when `enableInTreeAutoscaling` is true.
                    properties:
                      args:
                        description: >-
                          Replaces the container's arguments. The generated ones are in the variable
                          KUBERAY_GEN_AUTOSCALER_START_CMD.
                        items:
                          type: string
                        type: array
                      command:
                        description: Replaces the container's command.
                        items:
                          type: string
                        type: array
                      env:
                        description: More environment variables for the container.
                        items:
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                            valueFrom:
                              properties:
                                configMapKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                                  type: object
                                  x-kubernetes-map-type: atomic
                                fieldRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                fileKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    optional:
                                      type: boolean
                                    path:
                                      type: string
                                    volumeName:
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                resourceFieldRef:
                                  properties:
                                    containerName:
                                      type: string
                                    divisor:
                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                      x-kubernetes-int-or-string: true
                                    resource:
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                                  type: object
                                  x-kubernetes-map-type: atomic
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                      envFrom:
                        description: ConfigMaps and Secrets to fill the container's environment from.
                        items:
                          properties:
                            configMapRef:
                              properties:
                                name:
                                  type: string
                                optional:
                                  type: boolean
                              type: object
                            prefix:
                              type: string
                            secretRef:
                              properties:
                                name:
                                  type: string
                                optional:
                                  type: boolean
                              type: object
                          type: object
                        type: array
                      idleTimeoutSeconds:
                        description: How long a worker may idle before it is removed. Ray's default is 60.
                        maximum: 2147483647.0
                        minimum: -2147483648.0
                        type: integer
                      image:
                        description: The container's image. The default is that of the head's Ray container.
                        type: string
                      imagePullPolicy:
                        description: The container's image pull policy. The default is `IfNotPresent`.
                        type: string
                      resources:
                        description: >-
                          Replaces the container's requests and limits, which are 500m of CPU and 512Mi
                          of memory.
                        properties:
                          claims:
                            items:
                              properties:
                                name:
                                  type: string
                                request:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      securityContext:
                        description: The container's security context.
                        properties:
                          allowPrivilegeEscalation:
                            type: boolean
                          appArmorProfile:
                            additionalProperties:
                              type: string
                            type: object
                          capabilities:
                            properties:
                              add:
                                items:
                                  type: string
                                type: array
                              drop:
                                items:
                                  type: string
                                type: array
                            type: object
                          privileged:
                            type: boolean
                          procMount:
                            type: string
                          readOnlyRootFilesystem:
                            type: boolean
                          runAsGroup:
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            type: integer
                          seLinuxOptions:
                            additionalProperties:
                              type: string
                            type: object
                          seccompProfile:
                            additionalProperties:
                              type: string
                            type: object
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      upscalingMode:
                        description: How fast the autoscaler adds workers.
                        enum:
                        - Default
                        - Aggressive
                        - Conservative
                        type: string
                      version:
                        description: The generations of Ray's autoscaler.
                        enum:
                        - v1
                        - v2
                        type: string
                      volumeMounts:
                        description: More volumes of the head pod to mount in the container.
                        items:
                          properties:
                            bindMountOptions:
                              items:
                                type: string
                              type: array
                            mountPath:
                              type: string
                            mountPropagation:
                              type: string
                            name:
                              type: string
                            readOnly:
                              type: boolean
                            recursiveReadOnly:
                              type: string
                            subPath:
                              type: string
                            subPathExpr:
                              type: string
                          required:
                          - mountPath
                          - name
                          type: object
                        type: array
                    type: object
                  enableInTreeAutoscaling:
                    description: >-
                      Runs Ray's autoscaler beside the head. It then sets each group's `replicas` and
                      chooses the workers to remove.
                    type: boolean
                  gcsFaultToleranceOptions:
                    description: >-
                      Keeps the cluster's state outside the head pod, so that workers survive the
                      loss of the head. Any value, even an empty one, turns this on.
                    properties:
                      backend:
                        description: The stores that GCS can use.
                        enum:
                        - redis
                        - rocksdb
                        type: string
                        x-kubernetes-validations:
                        - message: gcsFaultToleranceOptions.backend is immutable
                          rule: self == oldSelf
                      externalStorageNamespace:
                        description: >-
                          The name under which Ray keeps its keys in Redis. The default is the
                          RayCluster's UID. Clusters that run at the same time must not share one.
                        type: string
                      redisAddress:
                        description: "The address of Redis as the head pod sees it: `host:port`, or `rediss://host:port` for TLS."
                        type: string
                      redisPassword:
                        description: The password for Redis.
                        properties:
                          value:
                            description: >-
                              The value itself. Anyone who can read this object can read it, so prefer
                              `valueFrom`.
                            type: string
                          valueFrom:
                            description: "Where to read the value, as for an environment variable: usually a `secretKeyRef`."
                            properties:
                              configMapKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                              fieldRef:
                                additionalProperties:
                                  type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              fileKeyRef:
                                properties:
                                  key:
                                    type: string
                                  optional:
                                    type: boolean
                                  path:
                                    type: string
                                  volumeName:
                                    type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              resourceFieldRef:
                                properties:
                                  containerName:
                                    type: string
                                  divisor:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  resource:
                                    type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              secretKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                        type: object
                      redisUsername:
                        description: The user name for Redis.
                        properties:
                          value:
                            description: >-
                              The value itself. Anyone who can read this object can read it, so prefer
                              `valueFrom`.
                            type: string
                          valueFrom:
                            description: "Where to read the value, as for an environment variable: usually a `secretKeyRef`."
                            properties:
                              configMapKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                              fieldRef:
                                additionalProperties:
                                  type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              fileKeyRef:
                                properties:
                                  key:
                                    type: string
                                  optional:
                                    type: boolean
                                  path:
                                    type: string
                                  volumeName:
                                    type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              resourceFieldRef:
                                properties:
                                  containerName:
                                    type: string
                                  divisor:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  resource:
                                    type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              secretKeyRef:
                                properties:
                                  key:
                                    type: string
                                  name:
                                    type: string
                                  optional:
                                    type: boolean
                                type: object
                                x-kubernetes-map-type: atomic
                            type: object
                        type: object
                      storage:
                        description: The volume for the `rocksdb` backend.
                        properties:
                          accessModes:
                            description: The access modes of the created claim. The default is `ReadWriteOnce`.
                            items:
                              type: string
                            type: array
                          claimName:
                            description: >-
                              An existing PersistentVolumeClaim to use as it is. When unset,
                              `<cluster>-gcs-pvc` is created, or adopted if it exists.
                            type: string
                          deletionPolicy:
                            description: What becomes of a created claim when its cluster is deleted.
                            enum:
                            - DeleteWithCluster
                            - Retain
                            type: string
                          size:
                            description: >-
                              The size of the created claim. The default is 1Gi. A later edit does not resize
                              the claim.
                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                            x-kubernetes-int-or-string: true
                          storageClassName:
                            description: The storage class of the created claim.
                            type: string
                          subPath:
                            description: The directory within the volume to use.
                            type: string
                        type: object
                    type: object
                  headGroupSpec:
                    description: The head pod, which runs Ray's control plane (GCS) and the dashboard.
                    properties:
                      enableIngress:
                        description: Exposes the dashboard through an Ingress, or a Route on OpenShift.
                        type: boolean
                      headService:
                        description: >-
                          A Service to use as the base of the head Service. Its selector and namespace
                          are replaced, and the head's ports are added.
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            type: string
                          metadata:
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                type: object
                              finalizers:
                                items:
                                  type: string
                                type: array
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                          spec:
                            properties:
                              allocateLoadBalancerNodePorts:
                                type: boolean
                              clusterIP:
                                type: string
                              clusterIPs:
                                items:
                                  type: string
                                type: array
                              externalIPs:
                                items:
                                  type: string
                                type: array
                              externalName:
                                type: string
                              externalTrafficPolicy:
                                type: string
                              healthCheckNodePort:
                                maximum: 2147483647.0
                                minimum: 0.0
                                type: integer
                              internalTrafficPolicy:
                                type: string
                              ipFamilies:
                                items:
                                  type: string
                                type: array
                              ipFamilyPolicy:
                                type: string
                              loadBalancerClass:
                                type: string
                              loadBalancerIP:
                                type: string
                              loadBalancerSourceRanges:
                                items:
                                  type: string
                                type: array
                              ports:
                                items:
                                  properties:
                                    appProtocol:
                                      type: string
                                    name:
                                      type: string
                                    nodePort:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    protocol:
                                      default: TCP
                                      type: string
                                    targetPort:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - port
                                - protocol
                                x-kubernetes-list-type: map
                              publishNotReadyAddresses:
                                type: boolean
                              selector:
                                additionalProperties:
                                  type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              sessionAffinity:
                                type: string
                              sessionAffinityConfig:
                                properties:
                                  clientIP:
                                    properties:
                                      timeoutSeconds:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                    type: object
                                type: object
                              trafficDistribution:
                                type: string
                              type:
                                type: string
                            type: object
                          status:
                            properties:
                              conditions:
                                items:
                                  properties:
                                    lastTransitionTime:
                                      format: date-time
                                      type: string
                                    message:
                                      type: string
                                    observedGeneration:
                                      type: integer
                                    reason:
                                      type: string
                                    status:
                                      type: string
                                    type:
                                      type: string
                                  type: object
                                type: array
                              loadBalancer:
                                properties:
                                  ingress:
                                    items:
                                      properties:
                                        hostname:
                                          type: string
                                        ip:
                                          type: string
                                        ipMode:
                                          type: string
                                        ports:
                                          items:
                                            properties:
                                              error:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              protocol:
                                                type: string
                                            type: object
                                          type: array
                                      type: object
                                    type: array
                                type: object
                            type: object
                        type: object
                      ingressOptions:
                        description: Settings for the Ingress that `enableIngress` creates.
                        properties:
                          host:
                            description: The host name to answer for. The default is any.
                            type: string
                          path:
                            description: The path that leads to the dashboard. The default is `/`.
                            type: string
                          pathType:
                            description: How an Ingress matches a path.
                            enum:
                            - Exact
                            - Prefix
                            - ImplementationSpecific
                            type: string
                          tls:
                            description: The Ingress's TLS hosts and their certificates.
                            items:
                              properties:
                                hosts:
                                  items:
                                    type: string
                                  type: array
                                secretName:
                                  type: string
                              type: object
                            type: array
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels for both the Ray node and its pod. They win over the template's labels.
                        type: object
                      rayStartParams:
                        additionalProperties:
                          type: string
                        default: {}
                        description: >-
                          Flags for `ray start`, without the leading dashes. "true" gives a bare flag and
                          "false" leaves it out.
                        type: object
                      resources:
                        additionalProperties:
                          type: string
                        description: >-
                          The resources that the node offers to Ray, such as CPU, GPU, memory or a name
                          of your own, as quantities. They do not change what the container asks of
                          Kubernetes.
                        type: object
                      serviceType:
                        description: >-
                          The type of the head Service. Unset or ClusterIP gives a headless Service,
                          unless the operator is configured otherwise.
                        type: string
                      template:
                        description: The head pod. Its first container runs Ray.
                        properties:
                          metadata:
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                type: object
                              finalizers:
                                items:
                                  type: string
                                type: array
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                          spec:
                            properties:
                              activeDeadlineSeconds:
                                type: integer
                              affinity:
                                properties:
                                  nodeAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            preference:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                              type: object
                                            weight:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                          type: object
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        properties:
                                          nodeSelectorTerms:
                                            items:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                              type: object
                                            type: array
                                        type: object
                                    type: object
                                  podAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            podAffinityTerm:
                                              properties:
                                                labelSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                matchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                mismatchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                namespaceSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                namespaces:
                                                  items:
                                                    type: string
                                                  type: array
                                                topologyKey:
                                                  type: string
                                              type: object
                                            weight:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                          type: object
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                            topologyKey:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                  podAntiAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            podAffinityTerm:
                                              properties:
                                                labelSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                matchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                mismatchLabelKeys:
                                                  items:
                                                    type: string
                                                  type: array
                                                namespaceSelector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                namespaces:
                                                  items:
                                                    type: string
                                                  type: array
                                                topologyKey:
                                                  type: string
                                              type: object
                                            weight:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                          type: object
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            labelSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            matchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            mismatchLabelKeys:
                                              items:
                                                type: string
                                              type: array
                                            namespaceSelector:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchLabels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                              type: object
                                            namespaces:
                                              items:
                                                type: string
                                              type: array
                                            topologyKey:
                                              type: string
                                          type: object
                                        type: array
                                    type: object
                                type: object
                              automountServiceAccountToken:
                                type: boolean
                              containers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        type: string
                                      type: array
                                    command:
                                      items:
                                        type: string
                                      type: array
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            properties:
                                              configMapKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              fieldRef:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              fileKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                  path:
                                                    type: string
                                                  volumeName:
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                    x-kubernetes-int-or-string: true
                                                  resource:
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                                x-kubernetes-map-type: atomic
                                            type: object
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    envFrom:
                                      items:
                                        properties:
                                          configMapRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                          prefix:
                                            type: string
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                        type: object
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      properties:
                                        postStart:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        preStop:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          type: string
                                      type: object
                                    livenessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        periodSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        successThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          type: integer
                                        timeoutSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          name:
                                            type: string
                                          protocol:
                                            default: TCP
                                            type: string
                                        required:
                                        - containerPort
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - containerPort
                                      - protocol
                                      x-kubernetes-list-type: map
                                    readinessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        periodSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        successThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          type: integer
                                        timeoutSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              request:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        properties:
                                          action:
                                            type: string
                                          exitCodes:
                                            properties:
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  maximum: 2147483647.0
                                                  minimum: -2147483648.0
                                                  type: integer
                                                type: array
                                            type: object
                                        type: object
                                      type: array
                                    securityContext:
                                      properties:
                                        allowPrivilegeEscalation:
                                          type: boolean
                                        appArmorProfile:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        capabilities:
                                          properties:
                                            add:
                                              items:
                                                type: string
                                              type: array
                                            drop:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        privileged:
                                          type: boolean
                                        procMount:
                                          type: string
                                        readOnlyRootFilesystem:
                                          type: boolean
                                        runAsGroup:
                                          type: integer
                                        runAsNonRoot:
                                          type: boolean
                                        runAsUser:
                                          type: integer
                                        seLinuxOptions:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        seccompProfile:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        windowsOptions:
                                          properties:
                                            gmsaCredentialSpec:
                                              type: string
                                            gmsaCredentialSpecName:
                                              type: string
                                            hostProcess:
                                              type: boolean
                                            runAsUserName:
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        periodSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        successThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          type: integer
                                        timeoutSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                      type: object
                                    stdin:
                                      type: boolean
                                    stdinOnce:
                                      type: boolean
                                    terminationMessagePath:
                                      type: string
                                    terminationMessagePolicy:
                                      type: string
                                    tty:
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        properties:
                                          devicePath:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - devicePath
                                      x-kubernetes-list-type: map
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              type: string
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            type: string
                                          name:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          recursiveReadOnly:
                                            type: string
                                          subPath:
                                            type: string
                                          subPathExpr:
                                            type: string
                                        required:
                                        - mountPath
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              dnsConfig:
                                properties:
                                  nameservers:
                                    items:
                                      type: string
                                    type: array
                                  options:
                                    items:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    type: array
                                  searches:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              dnsPolicy:
                                type: string
                              enableServiceLinks:
                                type: boolean
                              evictionResponders:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    priority:
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                  type: object
                                type: array
                              hostAliases:
                                items:
                                  properties:
                                    hostnames:
                                      items:
                                        type: string
                                      type: array
                                    ip:
                                      type: string
                                  required:
                                  - ip
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - ip
                                x-kubernetes-list-type: map
                              hostIPC:
                                type: boolean
                              hostNetwork:
                                type: boolean
                              hostPID:
                                type: boolean
                              hostUsers:
                                type: boolean
                              hostname:
                                type: string
                              hostnameOverride:
                                type: string
                              imagePullSecrets:
                                items:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              initContainers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        type: string
                                      type: array
                                    command:
                                      items:
                                        type: string
                                      type: array
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            properties:
                                              configMapKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              fieldRef:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              fileKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                  path:
                                                    type: string
                                                  volumeName:
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                    x-kubernetes-int-or-string: true
                                                  resource:
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                                x-kubernetes-map-type: atomic
                                            type: object
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    envFrom:
                                      items:
                                        properties:
                                          configMapRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                          prefix:
                                            type: string
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                        type: object
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      properties:
                                        postStart:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        preStop:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          type: string
                                      type: object
                                    livenessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        periodSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        successThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          type: integer
                                        timeoutSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          name:
                                            type: string
                                          protocol:
                                            default: TCP
                                            type: string
                                        required:
                                        - containerPort
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - containerPort
                                      - protocol
                                      x-kubernetes-list-type: map
                                    readinessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        periodSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        successThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          type: integer
                                        timeoutSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              request:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        properties:
                                          action:
                                            type: string
                                          exitCodes:
                                            properties:
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  maximum: 2147483647.0
                                                  minimum: -2147483648.0
                                                  type: integer
                                                type: array
                                            type: object
                                        type: object
                                      type: array
                                    securityContext:
                                      properties:
                                        allowPrivilegeEscalation:
                                          type: boolean
                                        appArmorProfile:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        capabilities:
                                          properties:
                                            add:
                                              items:
                                                type: string
                                              type: array
                                            drop:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        privileged:
                                          type: boolean
                                        procMount:
                                          type: string
                                        readOnlyRootFilesystem:
                                          type: boolean
                                        runAsGroup:
                                          type: integer
                                        runAsNonRoot:
                                          type: boolean
                                        runAsUser:
                                          type: integer
                                        seLinuxOptions:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        seccompProfile:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        windowsOptions:
                                          properties:
                                            gmsaCredentialSpec:
                                              type: string
                                            gmsaCredentialSpecName:
                                              type: string
                                            hostProcess:
                                              type: boolean
                                            runAsUserName:
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        periodSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        successThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          type: integer
                                        timeoutSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                      type: object
                                    stdin:
                                      type: boolean
                                    stdinOnce:
                                      type: boolean
                                    terminationMessagePath:
                                      type: string
                                    terminationMessagePolicy:
                                      type: string
                                    tty:
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        properties:
                                          devicePath:
                                            type: string
                                          name:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - devicePath
                                      x-kubernetes-list-type: map
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              type: string
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            type: string
                                          name:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          recursiveReadOnly:
                                            type: string
                                          subPath:
                                            type: string
                                          subPathExpr:
                                            type: string
                                        required:
                                        - mountPath
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              nodeName:
                                type: string
                              nodeSelector:
                                additionalProperties:
                                  type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              os:
                                additionalProperties:
                                  type: string
                                type: object
                              overhead:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              preemptionPolicy:
                                type: string
                              priority:
                                maximum: 2147483647.0
                                minimum: -2147483648.0
                                type: integer
                              priorityClassName:
                                type: string
                              readinessGates:
                                items:
                                  additionalProperties:
                                    type: string
                                  type: object
                                type: array
                              resourceClaims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    resourceClaimName:
                                      type: string
                                    resourceClaimTemplateName:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              resources:
                                properties:
                                  claims:
                                    items:
                                      properties:
                                        name:
                                          type: string
                                        request:
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  limits:
                                    additionalProperties:
                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                      x-kubernetes-int-or-string: true
                                    type: object
                                  requests:
                                    additionalProperties:
                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                      x-kubernetes-int-or-string: true
                                    type: object
                                type: object
                              restartPolicy:
                                type: string
                              runtimeClassName:
                                type: string
                              schedulerName:
                                type: string
                              schedulingGates:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              schedulingGroup:
                                additionalProperties:
                                  type: string
                                type: object
                              securityContext:
                                properties:
                                  appArmorProfile:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  fsGroup:
                                    type: integer
                                  fsGroupChangePolicy:
                                    type: string
                                  runAsGroup:
                                    type: integer
                                  runAsNonRoot:
                                    type: boolean
                                  runAsUser:
                                    type: integer
                                  seLinuxChangePolicy:
                                    type: string
                                  seLinuxOptions:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  seccompProfile:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  supplementalGroups:
                                    items:
                                      type: integer
                                    type: array
                                  supplementalGroupsPolicy:
                                    type: string
                                  sysctls:
                                    items:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    type: array
                                  windowsOptions:
                                    properties:
                                      gmsaCredentialSpec:
                                        type: string
                                      gmsaCredentialSpecName:
                                        type: string
                                      hostProcess:
                                        type: boolean
                                      runAsUserName:
                                        type: string
                                    type: object
                                type: object
                              serviceAccount:
                                type: string
                              serviceAccountName:
                                type: string
                              setHostnameAsFQDN:
                                type: boolean
                              shareProcessNamespace:
                                type: boolean
                              subdomain:
                                type: string
                              terminationGracePeriodSeconds:
                                type: integer
                              tolerations:
                                items:
                                  properties:
                                    effect:
                                      type: string
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    tolerationSeconds:
                                      type: integer
                                    value:
                                      type: string
                                  type: object
                                type: array
                              topologySpreadConstraints:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    maxSkew:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    minDomains:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    nodeAffinityPolicy:
                                      type: string
                                    nodeTaintsPolicy:
                                      type: string
                                    topologyKey:
                                      type: string
                                    whenUnsatisfiable:
                                      type: string
                                  required:
                                  - topologyKey
                                  - whenUnsatisfiable
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - topologyKey
                                - whenUnsatisfiable
                                x-kubernetes-list-type: map
                              volumes:
                                items:
                                  properties:
                                    awsElasticBlockStore:
                                      properties:
                                        fsType:
                                          type: string
                                        partition:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        readOnly:
                                          type: boolean
                                        volumeID:
                                          type: string
                                      type: object
                                    azureDisk:
                                      properties:
                                        cachingMode:
                                          type: string
                                        diskName:
                                          type: string
                                        diskURI:
                                          type: string
                                        fsType:
                                          type: string
                                        kind:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    azureFile:
                                      properties:
                                        readOnly:
                                          type: boolean
                                        secretName:
                                          type: string
                                        shareName:
                                          type: string
                                      type: object
                                    cephfs:
                                      properties:
                                        monitors:
                                          items:
                                            type: string
                                          type: array
                                        path:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretFile:
                                          type: string
                                        secretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        user:
                                          type: string
                                      type: object
                                    cinder:
                                      properties:
                                        fsType:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        volumeID:
                                          type: string
                                      type: object
                                    configMap:
                                      properties:
                                        defaultMode:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        defaultUser:
                                          type: integer
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                type: integer
                                            type: object
                                          type: array
                                        name:
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                    csi:
                                      properties:
                                        driver:
                                          type: string
                                        fsType:
                                          type: string
                                        nodePublishSecretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        readOnly:
                                          type: boolean
                                        volumeAttributes:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    downwardAPI:
                                      properties:
                                        defaultMode:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        defaultUser:
                                          type: integer
                                        items:
                                          items:
                                            properties:
                                              fieldRef:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              mode:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              path:
                                                type: string
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                    x-kubernetes-int-or-string: true
                                                  resource:
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              user:
                                                type: integer
                                            type: object
                                          type: array
                                      type: object
                                    emptyDir:
                                      properties:
                                        medium:
                                          type: string
                                        mode:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        sizeLimit:
                                          pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                          x-kubernetes-int-or-string: true
                                      type: object
                                    ephemeral:
                                      properties:
                                        volumeClaimTemplate:
                                          properties:
                                            metadata:
                                              properties:
                                                annotations:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                finalizers:
                                                  items:
                                                    type: string
                                                  type: array
                                                labels:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                name:
                                                  type: string
                                                namespace:
                                                  type: string
                                              type: object
                                            spec:
                                              properties:
                                                accessModes:
                                                  items:
                                                    type: string
                                                  type: array
                                                dataSource:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                dataSourceRef:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                resources:
                                                  properties:
                                                    limits:
                                                      additionalProperties:
                                                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                        x-kubernetes-int-or-string: true
                                                      type: object
                                                    requests:
                                                      additionalProperties:
                                                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                        x-kubernetes-int-or-string: true
                                                      type: object
                                                  type: object
                                                selector:
                                                  properties:
                                                    matchExpressions:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          operator:
                                                            type: string
                                                          values:
                                                            items:
                                                              type: string
                                                            type: array
                                                        type: object
                                                      type: array
                                                    matchLabels:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                storageClassName:
                                                  type: string
                                                volumeAttributesClassName:
                                                  type: string
                                                volumeMode:
                                                  type: string
                                                volumeName:
                                                  type: string
                                              type: object
                                          type: object
                                      type: object
                                    fc:
                                      properties:
                                        fsType:
                                          type: string
                                        lun:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        readOnly:
                                          type: boolean
                                        targetWWNs:
                                          items:
                                            type: string
                                          type: array
                                        wwids:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    flexVolume:
                                      properties:
                                        driver:
                                          type: string
                                        fsType:
                                          type: string
                                        options:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                      type: object
                                    flocker:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    gcePersistentDisk:
                                      properties:
                                        fsType:
                                          type: string
                                        partition:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        pdName:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    gitRepo:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    glusterfs:
                                      properties:
                                        endpoints:
                                          type: string
                                        path:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    hostPath:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    image:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    iscsi:
                                      properties:
                                        chapAuthDiscovery:
                                          type: boolean
                                        chapAuthSession:
                                          type: boolean
                                        fsType:
                                          type: string
                                        initiatorName:
                                          type: string
                                        iqn:
                                          type: string
                                        iscsiInterface:
                                          type: string
                                        lun:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        portals:
                                          items:
                                            type: string
                                          type: array
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        targetPortal:
                                          type: string
                                      type: object
                                    name:
                                      type: string
                                    nfs:
                                      properties:
                                        path:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        server:
                                          type: string
                                      type: object
                                    persistentVolumeClaim:
                                      properties:
                                        claimName:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    photonPersistentDisk:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    portworxVolume:
                                      properties:
                                        fsType:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        volumeID:
                                          type: string
                                      type: object
                                    projected:
                                      properties:
                                        defaultMode:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        defaultUser:
                                          type: integer
                                        sources:
                                          items:
                                            properties:
                                              clusterTrustBundle:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                  path:
                                                    type: string
                                                  signerName:
                                                    type: string
                                                  user:
                                                    type: integer
                                                type: object
                                              configMap:
                                                properties:
                                                  items:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        mode:
                                                          maximum: 2147483647.0
                                                          minimum: 0.0
                                                          type: integer
                                                        path:
                                                          type: string
                                                        user:
                                                          type: integer
                                                      type: object
                                                    type: array
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                              downwardAPI:
                                                properties:
                                                  items:
                                                    items:
                                                      properties:
                                                        fieldRef:
                                                          additionalProperties:
                                                            type: string
                                                          type: object
                                                          x-kubernetes-map-type: atomic
                                                        mode:
                                                          maximum: 2147483647.0
                                                          minimum: 0.0
                                                          type: integer
                                                        path:
                                                          type: string
                                                        resourceFieldRef:
                                                          properties:
                                                            containerName:
                                                              type: string
                                                            divisor:
                                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                              x-kubernetes-int-or-string: true
                                                            resource:
                                                              type: string
                                                          type: object
                                                          x-kubernetes-map-type: atomic
                                                        user:
                                                          type: integer
                                                      type: object
                                                    type: array
                                                type: object
                                              podCertificate:
                                                properties:
                                                  certificateChainPath:
                                                    type: string
                                                  credentialBundlePath:
                                                    type: string
                                                  keyPath:
                                                    type: string
                                                  keyType:
                                                    type: string
                                                  maxExpirationSeconds:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    type: integer
                                                  signerName:
                                                    type: string
                                                  user:
                                                    type: integer
                                                  userAnnotations:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              secret:
                                                properties:
                                                  items:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        mode:
                                                          maximum: 2147483647.0
                                                          minimum: 0.0
                                                          type: integer
                                                        path:
                                                          type: string
                                                        user:
                                                          type: integer
                                                      type: object
                                                    type: array
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                              serviceAccountToken:
                                                properties:
                                                  audience:
                                                    type: string
                                                  expirationSeconds:
                                                    type: integer
                                                  path:
                                                    type: string
                                                  user:
                                                    type: integer
                                                type: object
                                            type: object
                                          type: array
                                      type: object
                                    quobyte:
                                      properties:
                                        group:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        registry:
                                          type: string
                                        tenant:
                                          type: string
                                        user:
                                          type: string
                                        volume:
                                          type: string
                                      type: object
                                    rbd:
                                      properties:
                                        fsType:
                                          type: string
                                        image:
                                          type: string
                                        keyring:
                                          type: string
                                        monitors:
                                          items:
                                            type: string
                                          type: array
                                        pool:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        user:
                                          type: string
                                      type: object
                                    scaleIO:
                                      properties:
                                        fsType:
                                          type: string
                                        gateway:
                                          type: string
                                        protectionDomain:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        sslEnabled:
                                          type: boolean
                                        storageMode:
                                          type: string
                                        storagePool:
                                          type: string
                                        system:
                                          type: string
                                        volumeName:
                                          type: string
                                      type: object
                                    secret:
                                      properties:
                                        defaultMode:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        defaultUser:
                                          type: integer
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                type: integer
                                            type: object
                                          type: array
                                        optional:
                                          type: boolean
                                        secretName:
                                          type: string
                                      type: object
                                    storageos:
                                      properties:
                                        fsType:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        secretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        volumeName:
                                          type: string
                                        volumeNamespace:
                                          type: string
                                      type: object
                                    vsphereVolume:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                            required:
                            - containers
                            type: object
                        type: object
                    required:
                    - template
                    type: object
                  headServiceAnnotations:
                    additionalProperties:
                      type: string
                    description: >-
                      Annotations for the head Service. They win over those in
                      `headGroupSpec.headService`.
                    type: object
                  historyServerOptions:
                    description: >-
                      Collection of logs and events for Ray's history server. Needs the
                      RayClusterHistoryServer feature gate.
                    properties:
                      collectorOptions:
                        description: The collector container that is added to each pod.
                        properties:
                          env:
                            description: >-
                              The container's environment variables, which choose and configure the storage
                              to upload to.
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                                valueFrom:
                                  properties:
                                    configMapKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    fieldRef:
                                      additionalProperties:
                                        type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    fileKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        optional:
                                          type: boolean
                                        path:
                                          type: string
                                        volumeName:
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    resourceFieldRef:
                                      properties:
                                        containerName:
                                          type: string
                                        divisor:
                                          pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                          x-kubernetes-int-or-string: true
                                        resource:
                                          type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    secretKeyRef:
                                      properties:
                                        key:
                                          type: string
                                        name:
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                      x-kubernetes-map-type: atomic
                                  type: object
                              required:
                              - name
                              type: object
                            type: array
                          image:
                            description: The container's image.
                            type: string
                          imagePullPolicy:
                            description: The container's image pull policy.
                            type: string
                          resources:
                            description: The container's requests and limits.
                            properties:
                              claims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    request:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              limits:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                  x-kubernetes-int-or-string: true
                                type: object
                            type: object
                        type: object
                    type: object
                  idleSuspend:
                    description: >-
                      Acts as `suspend`. The autoscaler sets it on an idle cluster; set it to false
                      to resume.
                    type: boolean
                  idleTerminationOptions:
                    description: >-
                      Has the autoscaler suspend or delete the cluster once it is idle. Needs
                      autoscaler v2 and Ray 2.61 or later. Not allowed in a RayJob or RayService.
                    properties:
                      policy:
                        description: What becomes of an idle cluster.
                        enum:
                        - Suspend
                        - Delete
                        type: string
                      timeoutSeconds:
                        description: >-
                          How long the cluster may go without a driver. Detached actors and Serve
                          applications are not drivers.
                        maximum: 2147483647.0
                        minimum: -2147483648.0
                        type: integer
                    required:
                    - timeoutSeconds
                    type: object
                  managedBy:
                    description: "The controller responsible for this cluster: `ray.io/kuberay-operator` (the same as unset), or `kueue.x-k8s.io/multikueue`, which makes the operator leave the cluster alone. It cannot be changed."
                    type: string
                    x-kubernetes-validations:
                    - message: managedBy is immutable
                      rule: self == oldSelf
                    - message: managedBy must be ray.io/kuberay-operator or kueue.x-k8s.io/multikueue
                      rule: self in ['ray.io/kuberay-operator', 'kueue.x-k8s.io/multikueue']
                  networkPolicy:
                    description: >-
                      NetworkPolicies that isolate the cluster. Needs the RayClusterNetworkPolicy
                      feature gate.
                    properties:
                      head:
                        description: More traffic to allow for the head.
                        properties:
                          egressRules:
                            description: Outgoing traffic to allow, as in a NetworkPolicy.
                            items:
                              properties:
                                ports:
                                  items:
                                    properties:
                                      endPort:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      port:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        x-kubernetes-int-or-string: true
                                      protocol:
                                        type: string
                                    type: object
                                  type: array
                                to:
                                  items:
                                    properties:
                                      ipBlock:
                                        properties:
                                          cidr:
                                            type: string
                                          except:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      namespaceSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      podSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                    type: object
                                  type: array
                              type: object
                            type: array
                          ingressRules:
                            description: Incoming traffic to allow, as in a NetworkPolicy.
                            items:
                              properties:
                                from:
                                  items:
                                    properties:
                                      ipBlock:
                                        properties:
                                          cidr:
                                            type: string
                                          except:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      namespaceSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      podSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                    type: object
                                  type: array
                                ports:
                                  items:
                                    properties:
                                      endPort:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      port:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        x-kubernetes-int-or-string: true
                                      protocol:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            type: array
                        type: object
                      mode:
                        default: DenyAll
                        description: >-
                          Which directions of traffic are denied, other than between the cluster's own
                          pods.
                        enum:
                        - DenyAll
                        - DenyAllIngress
                        - DenyAllEgress
                        type: string
                      worker:
                        description: More traffic to allow for workers whose group is not in `workerGroups`.
                        properties:
                          egressRules:
                            description: Outgoing traffic to allow, as in a NetworkPolicy.
                            items:
                              properties:
                                ports:
                                  items:
                                    properties:
                                      endPort:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      port:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        x-kubernetes-int-or-string: true
                                      protocol:
                                        type: string
                                    type: object
                                  type: array
                                to:
                                  items:
                                    properties:
                                      ipBlock:
                                        properties:
                                          cidr:
                                            type: string
                                          except:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      namespaceSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      podSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                    type: object
                                  type: array
                              type: object
                            type: array
                          ingressRules:
                            description: Incoming traffic to allow, as in a NetworkPolicy.
                            items:
                              properties:
                                from:
                                  items:
                                    properties:
                                      ipBlock:
                                        properties:
                                          cidr:
                                            type: string
                                          except:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      namespaceSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      podSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                    type: object
                                  type: array
                                ports:
                                  items:
                                    properties:
                                      endPort:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      port:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        x-kubernetes-int-or-string: true
                                      protocol:
                                        type: string
                                    type: object
                                  type: array
                              type: object
                            type: array
                        type: object
                      workerGroups:
                        description: More traffic to allow for single groups, in place of `worker`.
                        items:
                          description: Traffic to allow for one worker group.
                          properties:
                            egressRules:
                              description: Outgoing traffic to allow, as in a NetworkPolicy.
                              items:
                                properties:
                                  ports:
                                    items:
                                      properties:
                                        endPort:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                      type: object
                                    type: array
                                  to:
                                    items:
                                      properties:
                                        ipBlock:
                                          properties:
                                            cidr:
                                              type: string
                                            except:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        podSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                      type: object
                                    type: array
                                type: object
                              type: array
                            groupName:
                              description: The worker group that these rules are for.
                              type: string
                            ingressRules:
                              description: Incoming traffic to allow, as in a NetworkPolicy.
                              items:
                                properties:
                                  from:
                                    items:
                                      properties:
                                        ipBlock:
                                          properties:
                                            cidr:
                                              type: string
                                            except:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        podSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                      type: object
                                    type: array
                                  ports:
                                    items:
                                      properties:
                                        endPort:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                      type: object
                                    type: array
                                type: object
                              type: array
                          required:
                          - groupName
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - groupName
                        x-kubernetes-list-type: map
                    type: object
                  rayVersion:
                    description: >-
                      The version of Ray in the images, such as 2.61.0. It selects health probes and
                      authentication defaults, and never an image.
                    type: string
                  suspend:
                    description: >-
                      Deletes all of the cluster's pods and keeps everything else. Set it to false,
                      or remove it, to resume.
                    type: boolean
                  tlsOptions:
                    description: Mutual TLS between Ray's nodes. Needs the RayClusterMTLS feature gate.
                    properties:
                      enabled:
                        description: Encrypts traffic between nodes with certificates from cert-manager.
                        type: boolean
                    type: object
                  upgradeStrategy:
                    description: What happens to running pods when the spec changes.
                    properties:
                      maxSurge:
                        description: "How many extra replicas of each group a `RollingUpdate` may start: a number, or a percentage, rounded up."
                        maximum: 2147483647.0
                        minimum: -2147483648.0
                        x-kubernetes-int-or-string: true
                      maxUnavailable:
                        description: "How many replicas of each group a `RollingUpdate` may leave unready: a number, or a percentage such as `25%`, rounded down. The default is 1. It may be 0 only with `maxSurge`."
                        maximum: 2147483647.0
                        minimum: -2147483648.0
                        x-kubernetes-int-or-string: true
                      type:
                        description: The ways to bring a RayCluster's pods up to date.
                        enum:
                        - Recreate
                        - None
                        - RollingUpdate
                        type: string
                    type: object
                  workerGroupSpecs:
                    default: []
                    description: >-
                      The groups of worker pods. Ray's autoscaler addresses a group by its position,
                      so add new ones at the end.
                    items:
                      description: A group of like workers.
                      properties:
                        groupName:
                          description: >-
                            The group's name, unique in the cluster. It becomes part of pod names and the
                            `ray.io/group` label.
                          type: string
                        idleTimeoutSeconds:
                          description: >-
                            How long a worker of this group may idle before the autoscaler removes it.
                            Needs autoscaler v2.
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        labels:
                          additionalProperties:
                            type: string
                          description: >-
                            Labels for both the Ray nodes and their pods. They win over the template's
                            labels.
                          type: object
                        maxReplicas:
                          default: 2147483647
                          description: The most replicas that the group may have.
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        minReplicas:
                          default: 0
                          description: The fewest replicas that the group may have.
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        numOfHosts:
                          default: 1
                          description: >-
                            The number of pods in each replica, for accelerators that span hosts. They are
                            created and deleted together.
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        priority:
                          default: 0
                          description: >-
                            Among groups that fit a demand equally well, the autoscaler prefers the one
                            with the higher priority. Needs autoscaler v2 and Ray 2.56 or later.
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        rayStartParams:
                          additionalProperties:
                            type: string
                          default: {}
                          description: >-
                            Flags for `ray start`, without the leading dashes. "true" gives a bare flag and
                            "false" leaves it out.
                          type: object
                        replicas:
                          default: 0
                          description: >-
                            The number of replicas wanted. A value outside `minReplicas` to `maxReplicas`
                            acts as the nearer of the two.
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        resources:
                          additionalProperties:
                            type: string
                          description: >-
                            The resources that each node offers to Ray, such as CPU, GPU, memory or a name
                            of your own, as quantities. They do not change what the container asks of
                            Kubernetes.
                          type: object
                        scaleStrategy:
                          description: Which workers go when the group shrinks.
                          properties:
                            scaleGate:
                              description: >-
                                Marks that tell Ray's autoscaler that the group cannot grow now, so that it
                                falls back to another. Controllers such as Kueue each add and remove their own. The
                                operator does not read them.
                              items:
                                description: One controller's mark that a worker group cannot grow.
                                properties:
                                  name:
                                    description: The gate's name, with its controller's domain as a prefix.
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            workersToDelete:
                              description: >-
                                The names of pods of this group to delete. Lower `replicas` in the same change,
                                or they are replaced.
                              items:
                                type: string
                              type: array
                          type: object
                        suspend:
                          description: Deletes this group's pods. Not allowed with autoscaling.
                          type: boolean
                        template:
                          description: The worker pod. Its first container runs Ray.
                          properties:
                            metadata:
                              properties:
                                annotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                finalizers:
                                  items:
                                    type: string
                                  type: array
                                labels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                namespace:
                                  type: string
                              type: object
                            spec:
                              properties:
                                activeDeadlineSeconds:
                                  type: integer
                                affinity:
                                  properties:
                                    nodeAffinity:
                                      properties:
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              preference:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                  matchFields:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                type: object
                                              weight:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                            type: object
                                          type: array
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          properties:
                                            nodeSelectorTerms:
                                              items:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                  matchFields:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                type: object
                                              type: array
                                          type: object
                                      type: object
                                    podAffinity:
                                      properties:
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              podAffinityTerm:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  matchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                  mismatchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                  namespaceSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  namespaces:
                                                    items:
                                                      type: string
                                                    type: array
                                                  topologyKey:
                                                    type: string
                                                type: object
                                              weight:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                            type: object
                                          type: array
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              labelSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              matchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                              mismatchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                              namespaceSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              namespaces:
                                                items:
                                                  type: string
                                                type: array
                                              topologyKey:
                                                type: string
                                            type: object
                                          type: array
                                      type: object
                                    podAntiAffinity:
                                      properties:
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              podAffinityTerm:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  matchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                  mismatchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                  namespaceSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  namespaces:
                                                    items:
                                                      type: string
                                                    type: array
                                                  topologyKey:
                                                    type: string
                                                type: object
                                              weight:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                            type: object
                                          type: array
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              labelSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              matchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                              mismatchLabelKeys:
                                                items:
                                                  type: string
                                                type: array
                                              namespaceSelector:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                  matchLabels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                type: object
                                              namespaces:
                                                items:
                                                  type: string
                                                type: array
                                              topologyKey:
                                                type: string
                                            type: object
                                          type: array
                                      type: object
                                  type: object
                                automountServiceAccountToken:
                                  type: boolean
                                containers:
                                  items:
                                    properties:
                                      args:
                                        items:
                                          type: string
                                        type: array
                                      command:
                                        items:
                                          type: string
                                        type: array
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                            valueFrom:
                                              properties:
                                                configMapKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                fieldRef:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                fileKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                    path:
                                                      type: string
                                                    volumeName:
                                                      type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                              type: object
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      envFrom:
                                        items:
                                          properties:
                                            configMapRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              type: object
                                            prefix:
                                              type: string
                                            secretRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              type: object
                                          type: object
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        type: string
                                      lifecycle:
                                        properties:
                                          postStart:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                type: object
                                            type: object
                                          preStop:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                type: object
                                            type: object
                                          stopSignal:
                                            type: string
                                        type: object
                                      livenessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              service:
                                                type: string
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            type: object
                                          initialDelaySeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          periodSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          successThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          terminationGracePeriodSeconds:
                                            type: integer
                                          timeoutSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                        type: object
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            name:
                                              type: string
                                            protocol:
                                              default: TCP
                                              type: string
                                          required:
                                          - containerPort
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - containerPort
                                        - protocol
                                        x-kubernetes-list-type: map
                                      readinessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              service:
                                                type: string
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            type: object
                                          initialDelaySeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          periodSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          successThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          terminationGracePeriodSeconds:
                                            type: integer
                                          timeoutSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                        type: object
                                      resizePolicy:
                                        items:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                request:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          limits:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          properties:
                                            action:
                                              type: string
                                            exitCodes:
                                              properties:
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    maximum: 2147483647.0
                                                    minimum: -2147483648.0
                                                    type: integer
                                                  type: array
                                              type: object
                                          type: object
                                        type: array
                                      securityContext:
                                        properties:
                                          allowPrivilegeEscalation:
                                            type: boolean
                                          appArmorProfile:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          capabilities:
                                            properties:
                                              add:
                                                items:
                                                  type: string
                                                type: array
                                              drop:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          privileged:
                                            type: boolean
                                          procMount:
                                            type: string
                                          readOnlyRootFilesystem:
                                            type: boolean
                                          runAsGroup:
                                            type: integer
                                          runAsNonRoot:
                                            type: boolean
                                          runAsUser:
                                            type: integer
                                          seLinuxOptions:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          seccompProfile:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          windowsOptions:
                                            properties:
                                              gmsaCredentialSpec:
                                                type: string
                                              gmsaCredentialSpecName:
                                                type: string
                                              hostProcess:
                                                type: boolean
                                              runAsUserName:
                                                type: string
                                            type: object
                                        type: object
                                      startupProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              service:
                                                type: string
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            type: object
                                          initialDelaySeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          periodSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          successThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          terminationGracePeriodSeconds:
                                            type: integer
                                          timeoutSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                        type: object
                                      stdin:
                                        type: boolean
                                      stdinOnce:
                                        type: boolean
                                      terminationMessagePath:
                                        type: string
                                      terminationMessagePolicy:
                                        type: string
                                      tty:
                                        type: boolean
                                      volumeDevices:
                                        items:
                                          properties:
                                            devicePath:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - devicePath
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - devicePath
                                        x-kubernetes-list-type: map
                                      volumeMounts:
                                        items:
                                          properties:
                                            bindMountOptions:
                                              items:
                                                type: string
                                              type: array
                                            mountPath:
                                              type: string
                                            mountPropagation:
                                              type: string
                                            name:
                                              type: string
                                            readOnly:
                                              type: boolean
                                            recursiveReadOnly:
                                              type: string
                                            subPath:
                                              type: string
                                            subPathExpr:
                                              type: string
                                          required:
                                          - mountPath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - mountPath
                                        x-kubernetes-list-type: map
                                      workingDir:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                dnsConfig:
                                  properties:
                                    nameservers:
                                      items:
                                        type: string
                                      type: array
                                    options:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    searches:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                dnsPolicy:
                                  type: string
                                enableServiceLinks:
                                  type: boolean
                                evictionResponders:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      priority:
                                        maximum: 2147483647.0
                                        minimum: -2147483648.0
                                        type: integer
                                    type: object
                                  type: array
                                hostAliases:
                                  items:
                                    properties:
                                      hostnames:
                                        items:
                                          type: string
                                        type: array
                                      ip:
                                        type: string
                                    required:
                                    - ip
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - ip
                                  x-kubernetes-list-type: map
                                hostIPC:
                                  type: boolean
                                hostNetwork:
                                  type: boolean
                                hostPID:
                                  type: boolean
                                hostUsers:
                                  type: boolean
                                hostname:
                                  type: string
                                hostnameOverride:
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                initContainers:
                                  items:
                                    properties:
                                      args:
                                        items:
                                          type: string
                                        type: array
                                      command:
                                        items:
                                          type: string
                                        type: array
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                            valueFrom:
                                              properties:
                                                configMapKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                fieldRef:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                fileKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                    path:
                                                      type: string
                                                    volumeName:
                                                      type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                              type: object
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      envFrom:
                                        items:
                                          properties:
                                            configMapRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              type: object
                                            prefix:
                                              type: string
                                            secretRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              type: object
                                          type: object
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        type: string
                                      lifecycle:
                                        properties:
                                          postStart:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                type: object
                                            type: object
                                          preStop:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                type: object
                                            type: object
                                          stopSignal:
                                            type: string
                                        type: object
                                      livenessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              service:
                                                type: string
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            type: object
                                          initialDelaySeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          periodSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          successThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          terminationGracePeriodSeconds:
                                            type: integer
                                          timeoutSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                        type: object
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            name:
                                              type: string
                                            protocol:
                                              default: TCP
                                              type: string
                                          required:
                                          - containerPort
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - containerPort
                                        - protocol
                                        x-kubernetes-list-type: map
                                      readinessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              service:
                                                type: string
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            type: object
                                          initialDelaySeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          periodSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          successThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          terminationGracePeriodSeconds:
                                            type: integer
                                          timeoutSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                        type: object
                                      resizePolicy:
                                        items:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                request:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          limits:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          properties:
                                            action:
                                              type: string
                                            exitCodes:
                                              properties:
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    maximum: 2147483647.0
                                                    minimum: -2147483648.0
                                                    type: integer
                                                  type: array
                                              type: object
                                          type: object
                                        type: array
                                      securityContext:
                                        properties:
                                          allowPrivilegeEscalation:
                                            type: boolean
                                          appArmorProfile:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          capabilities:
                                            properties:
                                              add:
                                                items:
                                                  type: string
                                                type: array
                                              drop:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          privileged:
                                            type: boolean
                                          procMount:
                                            type: string
                                          readOnlyRootFilesystem:
                                            type: boolean
                                          runAsGroup:
                                            type: integer
                                          runAsNonRoot:
                                            type: boolean
                                          runAsUser:
                                            type: integer
                                          seLinuxOptions:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          seccompProfile:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          windowsOptions:
                                            properties:
                                              gmsaCredentialSpec:
                                                type: string
                                              gmsaCredentialSpecName:
                                                type: string
                                              hostProcess:
                                                type: boolean
                                              runAsUserName:
                                                type: string
                                            type: object
                                        type: object
                                      startupProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              service:
                                                type: string
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            type: object
                                          initialDelaySeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          periodSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          successThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          terminationGracePeriodSeconds:
                                            type: integer
                                          timeoutSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                        type: object
                                      stdin:
                                        type: boolean
                                      stdinOnce:
                                        type: boolean
                                      terminationMessagePath:
                                        type: string
                                      terminationMessagePolicy:
                                        type: string
                                      tty:
                                        type: boolean
                                      volumeDevices:
                                        items:
                                          properties:
                                            devicePath:
                                              type: string
                                            name:
                                              type: string
                                          required:
                                          - devicePath
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - devicePath
                                        x-kubernetes-list-type: map
                                      volumeMounts:
                                        items:
                                          properties:
                                            bindMountOptions:
                                              items:
                                                type: string
                                              type: array
                                            mountPath:
                                              type: string
                                            mountPropagation:
                                              type: string
                                            name:
                                              type: string
                                            readOnly:
                                              type: boolean
                                            recursiveReadOnly:
                                              type: string
                                            subPath:
                                              type: string
                                            subPathExpr:
                                              type: string
                                          required:
                                          - mountPath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - mountPath
                                        x-kubernetes-list-type: map
                                      workingDir:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                nodeName:
                                  type: string
                                nodeSelector:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                os:
                                  additionalProperties:
                                    type: string
                                  type: object
                                overhead:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                preemptionPolicy:
                                  type: string
                                priority:
                                  maximum: 2147483647.0
                                  minimum: -2147483648.0
                                  type: integer
                                priorityClassName:
                                  type: string
                                readinessGates:
                                  items:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  type: array
                                resourceClaims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      resourceClaimName:
                                        type: string
                                      resourceClaimTemplateName:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                resources:
                                  properties:
                                    claims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          request:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    limits:
                                      additionalProperties:
                                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                restartPolicy:
                                  type: string
                                runtimeClassName:
                                  type: string
                                schedulerName:
                                  type: string
                                schedulingGates:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                schedulingGroup:
                                  additionalProperties:
                                    type: string
                                  type: object
                                securityContext:
                                  properties:
                                    appArmorProfile:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    fsGroup:
                                      type: integer
                                    fsGroupChangePolicy:
                                      type: string
                                    runAsGroup:
                                      type: integer
                                    runAsNonRoot:
                                      type: boolean
                                    runAsUser:
                                      type: integer
                                    seLinuxChangePolicy:
                                      type: string
                                    seLinuxOptions:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    seccompProfile:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    supplementalGroups:
                                      items:
                                        type: integer
                                      type: array
                                    supplementalGroupsPolicy:
                                      type: string
                                    sysctls:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    windowsOptions:
                                      properties:
                                        gmsaCredentialSpec:
                                          type: string
                                        gmsaCredentialSpecName:
                                          type: string
                                        hostProcess:
                                          type: boolean
                                        runAsUserName:
                                          type: string
                                      type: object
                                  type: object
                                serviceAccount:
                                  type: string
                                serviceAccountName:
                                  type: string
                                setHostnameAsFQDN:
                                  type: boolean
                                shareProcessNamespace:
                                  type: boolean
                                subdomain:
                                  type: string
                                terminationGracePeriodSeconds:
                                  type: integer
                                tolerations:
                                  items:
                                    properties:
                                      effect:
                                        type: string
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      tolerationSeconds:
                                        type: integer
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                topologySpreadConstraints:
                                  items:
                                    properties:
                                      labelSelector:
                                        properties:
                                          matchExpressions:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                operator:
                                                  type: string
                                                values:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            type: array
                                          matchLabels:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      matchLabelKeys:
                                        items:
                                          type: string
                                        type: array
                                      maxSkew:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      minDomains:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      nodeAffinityPolicy:
                                        type: string
                                      nodeTaintsPolicy:
                                        type: string
                                      topologyKey:
                                        type: string
                                      whenUnsatisfiable:
                                        type: string
                                    required:
                                    - topologyKey
                                    - whenUnsatisfiable
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - topologyKey
                                  - whenUnsatisfiable
                                  x-kubernetes-list-type: map
                                volumes:
                                  items:
                                    properties:
                                      awsElasticBlockStore:
                                        properties:
                                          fsType:
                                            type: string
                                          partition:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          readOnly:
                                            type: boolean
                                          volumeID:
                                            type: string
                                        type: object
                                      azureDisk:
                                        properties:
                                          cachingMode:
                                            type: string
                                          diskName:
                                            type: string
                                          diskURI:
                                            type: string
                                          fsType:
                                            type: string
                                          kind:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        type: object
                                      azureFile:
                                        properties:
                                          readOnly:
                                            type: boolean
                                          secretName:
                                            type: string
                                          shareName:
                                            type: string
                                        type: object
                                      cephfs:
                                        properties:
                                          monitors:
                                            items:
                                              type: string
                                            type: array
                                          path:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretFile:
                                            type: string
                                          secretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          user:
                                            type: string
                                        type: object
                                      cinder:
                                        properties:
                                          fsType:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          volumeID:
                                            type: string
                                        type: object
                                      configMap:
                                        properties:
                                          defaultMode:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          defaultUser:
                                            type: integer
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  type: integer
                                              type: object
                                            type: array
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                      csi:
                                        properties:
                                          driver:
                                            type: string
                                          fsType:
                                            type: string
                                          nodePublishSecretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          readOnly:
                                            type: boolean
                                          volumeAttributes:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      downwardAPI:
                                        properties:
                                          defaultMode:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          defaultUser:
                                            type: integer
                                          items:
                                            items:
                                              properties:
                                                fieldRef:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                mode:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  type: integer
                                                path:
                                                  type: string
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                user:
                                                  type: integer
                                              type: object
                                            type: array
                                        type: object
                                      emptyDir:
                                        properties:
                                          medium:
                                            type: string
                                          mode:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          sizeLimit:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                        type: object
                                      ephemeral:
                                        properties:
                                          volumeClaimTemplate:
                                            properties:
                                              metadata:
                                                properties:
                                                  annotations:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  finalizers:
                                                    items:
                                                      type: string
                                                    type: array
                                                  labels:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  name:
                                                    type: string
                                                  namespace:
                                                    type: string
                                                type: object
                                              spec:
                                                properties:
                                                  accessModes:
                                                    items:
                                                      type: string
                                                    type: array
                                                  dataSource:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  dataSourceRef:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  resources:
                                                    properties:
                                                      limits:
                                                        additionalProperties:
                                                          pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                          x-kubernetes-int-or-string: true
                                                        type: object
                                                      requests:
                                                        additionalProperties:
                                                          pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                          x-kubernetes-int-or-string: true
                                                        type: object
                                                    type: object
                                                  selector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                          type: object
                                                        type: array
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                  storageClassName:
                                                    type: string
                                                  volumeAttributesClassName:
                                                    type: string
                                                  volumeMode:
                                                    type: string
                                                  volumeName:
                                                    type: string
                                                type: object
                                            type: object
                                        type: object
                                      fc:
                                        properties:
                                          fsType:
                                            type: string
                                          lun:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          readOnly:
                                            type: boolean
                                          targetWWNs:
                                            items:
                                              type: string
                                            type: array
                                          wwids:
                                            items:
                                              type: string
                                            type: array
                                        type: object
                                      flexVolume:
                                        properties:
                                          driver:
                                            type: string
                                          fsType:
                                            type: string
                                          options:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                        type: object
                                      flocker:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      gcePersistentDisk:
                                        properties:
                                          fsType:
                                            type: string
                                          partition:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          pdName:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        type: object
                                      gitRepo:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      glusterfs:
                                        properties:
                                          endpoints:
                                            type: string
                                          path:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        type: object
                                      hostPath:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      image:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      iscsi:
                                        properties:
                                          chapAuthDiscovery:
                                            type: boolean
                                          chapAuthSession:
                                            type: boolean
                                          fsType:
                                            type: string
                                          initiatorName:
                                            type: string
                                          iqn:
                                            type: string
                                          iscsiInterface:
                                            type: string
                                          lun:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          portals:
                                            items:
                                              type: string
                                            type: array
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          targetPortal:
                                            type: string
                                        type: object
                                      name:
                                        type: string
                                      nfs:
                                        properties:
                                          path:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          server:
                                            type: string
                                        type: object
                                      persistentVolumeClaim:
                                        properties:
                                          claimName:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        type: object
                                      photonPersistentDisk:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      portworxVolume:
                                        properties:
                                          fsType:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          volumeID:
                                            type: string
                                        type: object
                                      projected:
                                        properties:
                                          defaultMode:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          defaultUser:
                                            type: integer
                                          sources:
                                            items:
                                              properties:
                                                clusterTrustBundle:
                                                  properties:
                                                    labelSelector:
                                                      properties:
                                                        matchExpressions:
                                                          items:
                                                            properties:
                                                              key:
                                                                type: string
                                                              operator:
                                                                type: string
                                                              values:
                                                                items:
                                                                  type: string
                                                                type: array
                                                            type: object
                                                          type: array
                                                        matchLabels:
                                                          additionalProperties:
                                                            type: string
                                                          type: object
                                                      type: object
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                    path:
                                                      type: string
                                                    signerName:
                                                      type: string
                                                    user:
                                                      type: integer
                                                  type: object
                                                configMap:
                                                  properties:
                                                    items:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          mode:
                                                            maximum: 2147483647.0
                                                            minimum: 0.0
                                                            type: integer
                                                          path:
                                                            type: string
                                                          user:
                                                            type: integer
                                                        type: object
                                                      type: array
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                downwardAPI:
                                                  properties:
                                                    items:
                                                      items:
                                                        properties:
                                                          fieldRef:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                            x-kubernetes-map-type: atomic
                                                          mode:
                                                            maximum: 2147483647.0
                                                            minimum: 0.0
                                                            type: integer
                                                          path:
                                                            type: string
                                                          resourceFieldRef:
                                                            properties:
                                                              containerName:
                                                                type: string
                                                              divisor:
                                                                pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                                x-kubernetes-int-or-string: true
                                                              resource:
                                                                type: string
                                                            type: object
                                                            x-kubernetes-map-type: atomic
                                                          user:
                                                            type: integer
                                                        type: object
                                                      type: array
                                                  type: object
                                                podCertificate:
                                                  properties:
                                                    certificateChainPath:
                                                      type: string
                                                    credentialBundlePath:
                                                      type: string
                                                    keyPath:
                                                      type: string
                                                    keyType:
                                                      type: string
                                                    maxExpirationSeconds:
                                                      maximum: 2147483647.0
                                                      minimum: 0.0
                                                      type: integer
                                                    signerName:
                                                      type: string
                                                    user:
                                                      type: integer
                                                    userAnnotations:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                  type: object
                                                secret:
                                                  properties:
                                                    items:
                                                      items:
                                                        properties:
                                                          key:
                                                            type: string
                                                          mode:
                                                            maximum: 2147483647.0
                                                            minimum: 0.0
                                                            type: integer
                                                          path:
                                                            type: string
                                                          user:
                                                            type: integer
                                                        type: object
                                                      type: array
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                serviceAccountToken:
                                                  properties:
                                                    audience:
                                                      type: string
                                                    expirationSeconds:
                                                      type: integer
                                                    path:
                                                      type: string
                                                    user:
                                                      type: integer
                                                  type: object
                                              type: object
                                            type: array
                                        type: object
                                      quobyte:
                                        properties:
                                          group:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          registry:
                                            type: string
                                          tenant:
                                            type: string
                                          user:
                                            type: string
                                          volume:
                                            type: string
                                        type: object
                                      rbd:
                                        properties:
                                          fsType:
                                            type: string
                                          image:
                                            type: string
                                          keyring:
                                            type: string
                                          monitors:
                                            items:
                                              type: string
                                            type: array
                                          pool:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          user:
                                            type: string
                                        type: object
                                      scaleIO:
                                        properties:
                                          fsType:
                                            type: string
                                          gateway:
                                            type: string
                                          protectionDomain:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          sslEnabled:
                                            type: boolean
                                          storageMode:
                                            type: string
                                          storagePool:
                                            type: string
                                          system:
                                            type: string
                                          volumeName:
                                            type: string
                                        type: object
                                      secret:
                                        properties:
                                          defaultMode:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          defaultUser:
                                            type: integer
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  type: integer
                                              type: object
                                            type: array
                                          optional:
                                            type: boolean
                                          secretName:
                                            type: string
                                        type: object
                                      storageos:
                                        properties:
                                          fsType:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          secretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          volumeName:
                                            type: string
                                          volumeNamespace:
                                            type: string
                                        type: object
                                      vsphereVolume:
                                        additionalProperties:
                                          type: string
                                        type: object
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                              required:
                              - containers
                              type: object
                          type: object
                      required:
                      - groupName
                      - maxReplicas
                      - minReplicas
                      - template
                      type: object
                    type: array
                required:
                - headGroupSpec
                type: object
              runtimeEnvYAML:
                description: >-
                  Ray's runtime environment for the job (packages, working directory, variables),
                  as YAML.
                type: string
              shutdownAfterJobFinishes:
                description: >-
                  Deletes the job's cluster once the job has finished and
                  `ttlSecondsAfterFinished` has passed.
                type: boolean
              submissionMode:
                default: K8sJobMode
                description: "Who submits the job to Ray: a Kubernetes Job (K8sJobMode), the operator (HTTPMode), a container in the head pod (SidecarMode), or you (InteractiveMode)."
                type: string
              submitterConfig:
                description: Settings for the Kubernetes Job that submits the job in K8sJobMode.
                properties:
                  backoffLimit:
                    description: How many times a failed submitter pod is tried again. The default is 2.
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                type: object
              submitterPodTemplate:
                description: The pod that submits the job in K8sJobMode.
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      finalizers:
                        items:
                          type: string
                        type: array
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      name:
                        type: string
                      namespace:
                        type: string
                    type: object
                  spec:
                    properties:
                      activeDeadlineSeconds:
                        type: integer
                      affinity:
                        properties:
                          nodeAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    preference:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                      type: object
                                    weight:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                properties:
                                  nodeSelectorTerms:
                                    items:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchFields:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                      type: object
                                    type: array
                                type: object
                            type: object
                          podAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                        topologyKey:
                                          type: string
                                      type: object
                                    weight:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  type: object
                                type: array
                            type: object
                          podAntiAffinity:
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    podAffinityTerm:
                                      properties:
                                        labelSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        matchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        mismatchLabelKeys:
                                          items:
                                            type: string
                                          type: array
                                        namespaceSelector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        namespaces:
                                          items:
                                            type: string
                                          type: array
                                        topologyKey:
                                          type: string
                                      type: object
                                    weight:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                  type: object
                                type: array
                              requiredDuringSchedulingIgnoredDuringExecution:
                                items:
                                  properties:
                                    labelSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    matchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    mismatchLabelKeys:
                                      items:
                                        type: string
                                      type: array
                                    namespaceSelector:
                                      properties:
                                        matchExpressions:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              operator:
                                                type: string
                                              values:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          type: array
                                        matchLabels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    namespaces:
                                      items:
                                        type: string
                                      type: array
                                    topologyKey:
                                      type: string
                                  type: object
                                type: array
                            type: object
                        type: object
                      automountServiceAccountToken:
                        type: boolean
                      containers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                            command:
                              items:
                                type: string
                              type: array
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        additionalProperties:
                                          type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                type: object
                              type: array
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    service:
                                      type: string
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                periodSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                successThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                  type: object
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    maximum: 2147483647.0
                                    minimum: 0.0
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    maximum: 2147483647.0
                                    minimum: 0.0
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    service:
                                      type: string
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                periodSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                successThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                  type: object
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                additionalProperties:
                                  type: string
                                type: object
                              type: array
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          maximum: 2147483647.0
                                          minimum: -2147483648.0
                                          type: integer
                                        type: array
                                    type: object
                                type: object
                              type: array
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  additionalProperties:
                                    type: string
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  type: integer
                                seLinuxOptions:
                                  additionalProperties:
                                    type: string
                                  type: object
                                seccompProfile:
                                  additionalProperties:
                                    type: string
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    service:
                                      type: string
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                periodSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                successThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                  type: object
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      dnsConfig:
                        properties:
                          nameservers:
                            items:
                              type: string
                            type: array
                          options:
                            items:
                              additionalProperties:
                                type: string
                              type: object
                            type: array
                          searches:
                            items:
                              type: string
                            type: array
                        type: object
                      dnsPolicy:
                        type: string
                      enableServiceLinks:
                        type: boolean
                      evictionResponders:
                        items:
                          properties:
                            name:
                              type: string
                            priority:
                              maximum: 2147483647.0
                              minimum: -2147483648.0
                              type: integer
                          type: object
                        type: array
                      hostAliases:
                        items:
                          properties:
                            hostnames:
                              items:
                                type: string
                              type: array
                            ip:
                              type: string
                          required:
                          - ip
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - ip
                        x-kubernetes-list-type: map
                      hostIPC:
                        type: boolean
                      hostNetwork:
                        type: boolean
                      hostPID:
                        type: boolean
                      hostUsers:
                        type: boolean
                      hostname:
                        type: string
                      hostnameOverride:
                        type: string
                      imagePullSecrets:
                        items:
                          properties:
                            name:
                              default: ""
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      initContainers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                            command:
                              items:
                                type: string
                              type: array
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        additionalProperties:
                                          type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          volumeName:
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                type: object
                              type: array
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              properties:
                                postStart:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                preStop:
                                  properties:
                                    exec:
                                      properties:
                                        command:
                                          items:
                                            type: string
                                          type: array
                                      type: object
                                    httpGet:
                                      properties:
                                        host:
                                          type: string
                                        httpHeaders:
                                          items:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          type: array
                                        path:
                                          type: string
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                        protocol:
                                          type: string
                                        scheme:
                                          type: string
                                      type: object
                                    sleep:
                                      properties:
                                        seconds:
                                          type: integer
                                      type: object
                                    tcpSocket:
                                      properties:
                                        host:
                                          type: string
                                        port:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          x-kubernetes-int-or-string: true
                                      type: object
                                  type: object
                                stopSignal:
                                  type: string
                              type: object
                            livenessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    service:
                                      type: string
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                periodSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                successThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                  type: object
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                              type: object
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    maximum: 2147483647.0
                                    minimum: 0.0
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    maximum: 2147483647.0
                                    minimum: 0.0
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    service:
                                      type: string
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                periodSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                successThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                  type: object
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                              type: object
                            resizePolicy:
                              items:
                                additionalProperties:
                                  type: string
                                type: object
                              type: array
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                properties:
                                  action:
                                    type: string
                                  exitCodes:
                                    properties:
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          maximum: 2147483647.0
                                          minimum: -2147483648.0
                                          type: integer
                                        type: array
                                    type: object
                                type: object
                              type: array
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  additionalProperties:
                                    type: string
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  type: integer
                                seLinuxOptions:
                                  additionalProperties:
                                    type: string
                                  type: object
                                seccompProfile:
                                  additionalProperties:
                                    type: string
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              properties:
                                exec:
                                  properties:
                                    command:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                failureThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                grpc:
                                  properties:
                                    mode:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    service:
                                      type: string
                                  type: object
                                httpGet:
                                  properties:
                                    host:
                                      type: string
                                    httpHeaders:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    path:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                    protocol:
                                      type: string
                                    scheme:
                                      type: string
                                  type: object
                                initialDelaySeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                periodSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                successThreshold:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                tcpSocket:
                                  properties:
                                    host:
                                      type: string
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                  type: object
                                terminationGracePeriodSeconds:
                                  type: integer
                                timeoutSeconds:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                              type: object
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                properties:
                                  devicePath:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - devicePath
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - devicePath
                              x-kubernetes-list-type: map
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      nodeName:
                        type: string
                      nodeSelector:
                        additionalProperties:
                          type: string
                        type: object
                        x-kubernetes-map-type: atomic
                      os:
                        additionalProperties:
                          type: string
                        type: object
                      overhead:
                        additionalProperties:
                          pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                          x-kubernetes-int-or-string: true
                        type: object
                      preemptionPolicy:
                        type: string
                      priority:
                        maximum: 2147483647.0
                        minimum: -2147483648.0
                        type: integer
                      priorityClassName:
                        type: string
                      readinessGates:
                        items:
                          additionalProperties:
                            type: string
                          type: object
                        type: array
                      resourceClaims:
                        items:
                          properties:
                            name:
                              type: string
                            resourceClaimName:
                              type: string
                            resourceClaimTemplateName:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      resources:
                        properties:
                          claims:
                            items:
                              properties:
                                name:
                                  type: string
                                request:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      restartPolicy:
                        type: string
                      runtimeClassName:
                        type: string
                      schedulerName:
                        type: string
                      schedulingGates:
                        items:
                          properties:
                            name:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      schedulingGroup:
                        additionalProperties:
                          type: string
                        type: object
                      securityContext:
                        properties:
                          appArmorProfile:
                            additionalProperties:
                              type: string
                            type: object
                          fsGroup:
                            type: integer
                          fsGroupChangePolicy:
                            type: string
                          runAsGroup:
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            type: integer
                          seLinuxChangePolicy:
                            type: string
                          seLinuxOptions:
                            additionalProperties:
                              type: string
                            type: object
                          seccompProfile:
                            additionalProperties:
                              type: string
                            type: object
                          supplementalGroups:
                            items:
                              type: integer
                            type: array
                          supplementalGroupsPolicy:
                            type: string
                          sysctls:
                            items:
                              additionalProperties:
                                type: string
                              type: object
                            type: array
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      serviceAccount:
                        type: string
                      serviceAccountName:
                        type: string
                      setHostnameAsFQDN:
                        type: boolean
                      shareProcessNamespace:
                        type: boolean
                      subdomain:
                        type: string
                      terminationGracePeriodSeconds:
                        type: integer
                      tolerations:
                        items:
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            operator:
                              type: string
                            tolerationSeconds:
                              type: integer
                            value:
                              type: string
                          type: object
                        type: array
                      topologySpreadConstraints:
                        items:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                  type: array
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                            matchLabelKeys:
                              items:
                                type: string
                              type: array
                            maxSkew:
                              maximum: 2147483647.0
                              minimum: 0.0
                              type: integer
                            minDomains:
                              maximum: 2147483647.0
                              minimum: 0.0
                              type: integer
                            nodeAffinityPolicy:
                              type: string
                            nodeTaintsPolicy:
                              type: string
                            topologyKey:
                              type: string
                            whenUnsatisfiable:
                              type: string
                          required:
                          - topologyKey
                          - whenUnsatisfiable
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - topologyKey
                        - whenUnsatisfiable
                        x-kubernetes-list-type: map
                      volumes:
                        items:
                          properties:
                            awsElasticBlockStore:
                              properties:
                                fsType:
                                  type: string
                                partition:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                readOnly:
                                  type: boolean
                                volumeID:
                                  type: string
                              type: object
                            azureDisk:
                              properties:
                                cachingMode:
                                  type: string
                                diskName:
                                  type: string
                                diskURI:
                                  type: string
                                fsType:
                                  type: string
                                kind:
                                  type: string
                                readOnly:
                                  type: boolean
                              type: object
                            azureFile:
                              properties:
                                readOnly:
                                  type: boolean
                                secretName:
                                  type: string
                                shareName:
                                  type: string
                              type: object
                            cephfs:
                              properties:
                                monitors:
                                  items:
                                    type: string
                                  type: array
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretFile:
                                  type: string
                                secretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                user:
                                  type: string
                              type: object
                            cinder:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                volumeID:
                                  type: string
                              type: object
                            configMap:
                              properties:
                                defaultMode:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                defaultUser:
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        type: integer
                                    type: object
                                  type: array
                                name:
                                  type: string
                                optional:
                                  type: boolean
                              type: object
                            csi:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                nodePublishSecretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                readOnly:
                                  type: boolean
                                volumeAttributes:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                            downwardAPI:
                              properties:
                                defaultMode:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                defaultUser:
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      fieldRef:
                                        additionalProperties:
                                          type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      mode:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      path:
                                        type: string
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      user:
                                        type: integer
                                    type: object
                                  type: array
                              type: object
                            emptyDir:
                              properties:
                                medium:
                                  type: string
                                mode:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                sizeLimit:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                  x-kubernetes-int-or-string: true
                              type: object
                            ephemeral:
                              properties:
                                volumeClaimTemplate:
                                  properties:
                                    metadata:
                                      properties:
                                        annotations:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        finalizers:
                                          items:
                                            type: string
                                          type: array
                                        labels:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        name:
                                          type: string
                                        namespace:
                                          type: string
                                      type: object
                                    spec:
                                      properties:
                                        accessModes:
                                          items:
                                            type: string
                                          type: array
                                        dataSource:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        dataSourceRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        resources:
                                          properties:
                                            limits:
                                              additionalProperties:
                                                pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                x-kubernetes-int-or-string: true
                                              type: object
                                            requests:
                                              additionalProperties:
                                                pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        selector:
                                          properties:
                                            matchExpressions:
                                              items:
                                                properties:
                                                  key:
                                                    type: string
                                                  operator:
                                                    type: string
                                                  values:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              type: array
                                            matchLabels:
                                              additionalProperties:
                                                type: string
                                              type: object
                                          type: object
                                        storageClassName:
                                          type: string
                                        volumeAttributesClassName:
                                          type: string
                                        volumeMode:
                                          type: string
                                        volumeName:
                                          type: string
                                      type: object
                                  type: object
                              type: object
                            fc:
                              properties:
                                fsType:
                                  type: string
                                lun:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                readOnly:
                                  type: boolean
                                targetWWNs:
                                  items:
                                    type: string
                                  type: array
                                wwids:
                                  items:
                                    type: string
                                  type: array
                              type: object
                            flexVolume:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                options:
                                  additionalProperties:
                                    type: string
                                  type: object
                                readOnly:
                                  type: boolean
                                secretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                              type: object
                            flocker:
                              additionalProperties:
                                type: string
                              type: object
                            gcePersistentDisk:
                              properties:
                                fsType:
                                  type: string
                                partition:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                pdName:
                                  type: string
                                readOnly:
                                  type: boolean
                              type: object
                            gitRepo:
                              additionalProperties:
                                type: string
                              type: object
                            glusterfs:
                              properties:
                                endpoints:
                                  type: string
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                              type: object
                            hostPath:
                              additionalProperties:
                                type: string
                              type: object
                            image:
                              additionalProperties:
                                type: string
                              type: object
                            iscsi:
                              properties:
                                chapAuthDiscovery:
                                  type: boolean
                                chapAuthSession:
                                  type: boolean
                                fsType:
                                  type: string
                                initiatorName:
                                  type: string
                                iqn:
                                  type: string
                                iscsiInterface:
                                  type: string
                                lun:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                portals:
                                  items:
                                    type: string
                                  type: array
                                readOnly:
                                  type: boolean
                                secretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                targetPortal:
                                  type: string
                              type: object
                            name:
                              type: string
                            nfs:
                              properties:
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                server:
                                  type: string
                              type: object
                            persistentVolumeClaim:
                              properties:
                                claimName:
                                  type: string
                                readOnly:
                                  type: boolean
                              type: object
                            photonPersistentDisk:
                              additionalProperties:
                                type: string
                              type: object
                            portworxVolume:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                volumeID:
                                  type: string
                              type: object
                            projected:
                              properties:
                                defaultMode:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                defaultUser:
                                  type: integer
                                sources:
                                  items:
                                    properties:
                                      clusterTrustBundle:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                  type: object
                                                type: array
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                          path:
                                            type: string
                                          signerName:
                                            type: string
                                          user:
                                            type: integer
                                        type: object
                                      configMap:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  type: integer
                                              type: object
                                            type: array
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                      downwardAPI:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                fieldRef:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                mode:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  type: integer
                                                path:
                                                  type: string
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                user:
                                                  type: integer
                                              type: object
                                            type: array
                                        type: object
                                      podCertificate:
                                        properties:
                                          certificateChainPath:
                                            type: string
                                          credentialBundlePath:
                                            type: string
                                          keyPath:
                                            type: string
                                          keyType:
                                            type: string
                                          maxExpirationSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          signerName:
                                            type: string
                                          user:
                                            type: integer
                                          userAnnotations:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      secret:
                                        properties:
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  type: integer
                                              type: object
                                            type: array
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                      serviceAccountToken:
                                        properties:
                                          audience:
                                            type: string
                                          expirationSeconds:
                                            type: integer
                                          path:
                                            type: string
                                          user:
                                            type: integer
                                        type: object
                                    type: object
                                  type: array
                              type: object
                            quobyte:
                              properties:
                                group:
                                  type: string
                                readOnly:
                                  type: boolean
                                registry:
                                  type: string
                                tenant:
                                  type: string
                                user:
                                  type: string
                                volume:
                                  type: string
                              type: object
                            rbd:
                              properties:
                                fsType:
                                  type: string
                                image:
                                  type: string
                                keyring:
                                  type: string
                                monitors:
                                  items:
                                    type: string
                                  type: array
                                pool:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                user:
                                  type: string
                              type: object
                            scaleIO:
                              properties:
                                fsType:
                                  type: string
                                gateway:
                                  type: string
                                protectionDomain:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                sslEnabled:
                                  type: boolean
                                storageMode:
                                  type: string
                                storagePool:
                                  type: string
                                system:
                                  type: string
                                volumeName:
                                  type: string
                              type: object
                            secret:
                              properties:
                                defaultMode:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                defaultUser:
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        type: integer
                                    type: object
                                  type: array
                                optional:
                                  type: boolean
                                secretName:
                                  type: string
                              type: object
                            storageos:
                              properties:
                                fsType:
                                  type: string
                                readOnly:
                                  type: boolean
                                secretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                volumeName:
                                  type: string
                                volumeNamespace:
                                  type: string
                              type: object
                            vsphereVolume:
                              additionalProperties:
                                type: string
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    required:
                    - containers
                    type: object
                type: object
              suspend:
                description: >-
                  Deletes the job's cluster, or holds back its creation. The job starts afresh
                  when resumed. Needs `shutdownAfterJobFinishes`.
                type: boolean
              ttlSecondsAfterFinished:
                default: 0
                description: >-
                  How long the cluster stays after the job has finished. Needs
                  `shutdownAfterJobFinishes`.
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
            type: object
          status:
            description: What the operator last observed of the job.
            properties:
              attempts:
                description: The last ten attempts that have ended, oldest first.
                items:
                  description: An attempt that has ended.
                  properties:
                    cause:
                      description: "Why it failed: Application, OutOfMemory, Disruption, HeadLost, Submission or Deadline."
                      type: string
                    endTime:
                      description: When it ended.
                      format: date-time
                      type: string
                    exitCode:
                      description: The entrypoint's exit code.
                      maximum: 2147483647.0
                      minimum: -2147483648.0
                      type: integer
                    message:
                      description: The failure, in one line.
                      type: string
                    number:
                      description: Its number, from 1.
                      maximum: 2147483647.0
                      minimum: -2147483648.0
                      type: integer
                    pod:
                      description: The pod that the cause is about.
                      type: string
                    rayClusterName:
                      description: The RayCluster that it ran on.
                      type: string
                    startTime:
                      description: When it began.
                      format: date-time
                      type: string
                  type: object
                type: array
              conditions:
                description: >-
                  Complete, Failed and Suspended, and Progressing, which names what the job waits
                  for.
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      description: Why, for people.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: The `metadata.generation` that it was computed from.
                      format: int64
                      minimum: 0.0
                      type: integer
                    reason:
                      description: Why, in one word for programs.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: Whether it holds.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: What the condition is about.
                      maxLength: 316
                      pattern: >-
                        ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              dashboardURL:
                description: The host and port of that cluster's dashboard.
                type: string
              disruptionRetries:
                description: How many of those did not count against `backoffLimit`.
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
              endTime:
                description: When the operator saw the job finish.
                format: date-time
                type: string
              failed:
                default: 0
                description: The number of attempts that failed.
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
              jobDeploymentStatus:
                description: "The job's state in the operator: Initializing, Waiting, Running, Retrying, Suspending, Suspended, Complete, Failed or ValidationFailed."
                type: string
              jobId:
                description: The submission ID of this attempt in Ray.
                type: string
              jobStatus:
                description: "The job's state in Ray: PENDING, RUNNING, STOPPED, SUCCEEDED or FAILED."
                type: string
              jobStatusCheckFailureStartTime:
                description: Since when Ray has not answered requests for the job's state.
                format: date-time
                type: string
              message:
                description: Details of the job's state, from Ray or the operator.
                type: string
              observedGeneration:
                description: The `metadata.generation` that this status was computed from.
                format: int64
                type: integer
              rayClusterName:
                description: The RayCluster that this attempt runs on.
                type: string
              rayClusterStatus:
                description: A copy of that RayCluster's status.
                properties:
                  availableWorkerReplicas:
                    default: 0
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                  conditions:
                    items:
                      properties:
                        lastTransitionTime:
                          format: date-time
                          type: string
                        message:
                          maxLength: 32768
                          type: string
                        observedGeneration:
                          format: int64
                          minimum: 0.0
                          type: integer
                        reason:
                          maxLength: 1024
                          minLength: 1
                          pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                          type: string
                        status:
                          enum:
                          - "True"
                          - "False"
                          - Unknown
                          type: string
                        type:
                          maxLength: 316
                          pattern: >-
                            ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                          type: string
                      required:
                      - lastTransitionTime
                      - message
                      - reason
                      - status
                      - type
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - type
                    x-kubernetes-list-type: map
                  desiredCPU:
                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                    x-kubernetes-int-or-string: true
                  desiredGPU:
                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                    x-kubernetes-int-or-string: true
                  desiredMemory:
                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                    x-kubernetes-int-or-string: true
                  desiredTPU:
                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                    x-kubernetes-int-or-string: true
                  desiredWorkerReplicas:
                    default: 0
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                  endpoints:
                    additionalProperties:
                      type: string
                    type: object
                  expiryTime:
                    format: date-time
                    type: string
                  head:
                    properties:
                      podIP:
                        type: string
                      podName:
                        type: string
                      serviceIP:
                        type: string
                      serviceName:
                        type: string
                    type: object
                  lastUpdateTime:
                    format: date-time
                    type: string
                  maxWorkerReplicas:
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                  minWorkerReplicas:
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                  observedGeneration:
                    format: int64
                    type: integer
                  phase:
                    type: string
                  readyWorkerReplicas:
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                  reason:
                    type: string
                  restarts:
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                  state:
                    type: string
                  stateTransitionTimes:
                    additionalProperties:
                      format: date-time
                      type: string
                    type: object
                  updatingGroups:
                    items:
                      type: string
                    type: array
                type: object
              rayJobInfo:
                description: The job's times by Ray's clock.
                properties:
                  endTime:
                    description: When the job ended in Ray.
                    format: date-time
                    type: string
                  startTime:
                    description: When Ray started the job.
                    format: date-time
                    type: string
                type: object
              reason:
                description: Why the job failed, in one word, such as AppFailed or DeadlineExceeded.
                type: string
              startTime:
                description: When the operator began this attempt.
                format: date-time
                type: string
              succeeded:
                default: 0
                description: The number of attempts that succeeded.
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.jobDeploymentStatus
      name: status
      type: string
    - jsonPath: .status.conditions[?(@.status=="True")].reason
      name: reason
      type: string
    - jsonPath: .status.failed
      name: failed
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: age
      type: date
    - jsonPath: .status.jobStatus
      name: job status
      priority: 1
      type: string
    - jsonPath: .status.rayClusterName
      name: ray cluster name
      priority: 1
      type: string
    - jsonPath: .status.startTime
      name: start time
      priority: 1
      type: string
    - jsonPath: .status.endTime
      name: end time
      priority: 1
      type: string
    deprecated: true
    deprecationWarning: >-
      ray.io/v1alpha1 RayJob is deprecated and refuses some rare pod fields; change
      apiVersion to ray.io/v1
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              activeDeadlineSeconds:
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
              backoffLimit:
                default: 0
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
              clusterSelector:
                additionalProperties:
                  type: string
                type: object
              deletionStrategy:
                maxProperties: 0
                type: object
                x-kubernetes-preserve-unknown-fields: true
              entrypoint:
                type: string
              entrypointNumCpus:
                type: number
              entrypointNumGpus:
                type: number
              entrypointResources:
                type: string
              jobId:
                type: string
              managedBy:
                type: string
                x-kubernetes-validations:
                - message: managedBy is immutable
                  rule: self == oldSelf
                - message: managedBy must be ray.io/kuberay-operator or kueue.x-k8s.io/multikueue
                  rule: self in ['ray.io/kuberay-operator', 'kueue.x-k8s.io/multikueue']
              metadata:
                additionalProperties:
                  type: string
                type: object
              preRunningDeadlineSeconds:
                maximum: 2147483647.0
                minimum: 1.0
                type: integer
              rayClusterSpec:
                properties:
                  authOptions:
                    maxProperties: 0
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  autoscalerOptions:
                    properties:
                      args:
                        items:
                          type: string
                        type: array
                      command:
                        items:
                          type: string
                        type: array
                      env:
                        items:
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                            valueFrom:
                              properties:
                                configMapKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                                  type: object
                                  x-kubernetes-map-type: atomic
                                fieldRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                fileKeyRef:
                                  maxProperties: 0
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                resourceFieldRef:
                                  properties:
                                    containerName:
                                      type: string
                                    divisor:
                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                      x-kubernetes-int-or-string: true
                                    resource:
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                secretKeyRef:
                                  properties:
                                    key:
                                      type: string
                                    name:
                                      type: string
                                    optional:
                                      type: boolean
                                  type: object
                                  x-kubernetes-map-type: atomic
                              type: object
                          required:
                          - name
                          type: object
                        type: array
                      envFrom:
                        items:
                          properties:
                            configMapRef:
                              properties:
                                name:
                                  type: string
                                optional:
                                  type: boolean
                              type: object
                            prefix:
                              type: string
                            secretRef:
                              properties:
                                name:
                                  type: string
                                optional:
                                  type: boolean
                              type: object
                          type: object
                        type: array
                      idleTimeoutSeconds:
                        maximum: 2147483647.0
                        minimum: -2147483648.0
                        type: integer
                      image:
                        type: string
                      imagePullPolicy:
                        type: string
                      resources:
                        properties:
                          claims:
                            items:
                              properties:
                                name:
                                  type: string
                                request:
                                  type: string
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      securityContext:
                        properties:
                          allowPrivilegeEscalation:
                            type: boolean
                          appArmorProfile:
                            additionalProperties:
                              type: string
                            type: object
                          capabilities:
                            properties:
                              add:
                                items:
                                  type: string
                                type: array
                              drop:
                                items:
                                  type: string
                                type: array
                            type: object
                          privileged:
                            type: boolean
                          procMount:
                            type: string
                          readOnlyRootFilesystem:
                            type: boolean
                          runAsGroup:
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            type: integer
                          seLinuxOptions:
                            additionalProperties:
                              type: string
                            type: object
                          seccompProfile:
                            additionalProperties:
                              type: string
                            type: object
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      upscalingMode:
                        enum:
                        - Default
                        - Aggressive
                        - Conservative
                        type: string
                      version:
                        enum:
                        - v1
                        - v2
                        type: string
                      volumeMounts:
                        items:
                          properties:
                            bindMountOptions:
                              items:
                                type: string
                              type: array
                            mountPath:
                              type: string
                            mountPropagation:
                              type: string
                            name:
                              type: string
                            readOnly:
                              type: boolean
                            recursiveReadOnly:
                              type: string
                            subPath:
                              type: string
                            subPathExpr:
                              type: string
                          required:
                          - mountPath
                          - name
                          type: object
                        type: array
                    type: object
                  enableInTreeAutoscaling:
                    type: boolean
                  gcsFaultToleranceOptions:
                    maxProperties: 0
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  headGroupSpec:
                    properties:
                      enableIngress:
                        type: boolean
                      headService:
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            type: string
                          metadata:
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                type: object
                              finalizers:
                                items:
                                  type: string
                                type: array
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                          spec:
                            properties:
                              allocateLoadBalancerNodePorts:
                                type: boolean
                              clusterIP:
                                type: string
                              clusterIPs:
                                items:
                                  type: string
                                type: array
                              externalIPs:
                                items:
                                  type: string
                                type: array
                              externalName:
                                type: string
                              externalTrafficPolicy:
                                type: string
                              healthCheckNodePort:
                                maximum: 2147483647.0
                                minimum: 0.0
                                type: integer
                              internalTrafficPolicy:
                                type: string
                              ipFamilies:
                                items:
                                  type: string
                                type: array
                              ipFamilyPolicy:
                                type: string
                              loadBalancerClass:
                                type: string
                              loadBalancerIP:
                                type: string
                              loadBalancerSourceRanges:
                                items:
                                  type: string
                                type: array
                              ports:
                                items:
                                  properties:
                                    appProtocol:
                                      type: string
                                    name:
                                      type: string
                                    nodePort:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    port:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      type: integer
                                    protocol:
                                      default: TCP
                                      type: string
                                    targetPort:
                                      maximum: 2147483647.0
                                      minimum: 0.0
                                      x-kubernetes-int-or-string: true
                                  required:
                                  - port
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - port
                                - protocol
                                x-kubernetes-list-type: map
                              publishNotReadyAddresses:
                                type: boolean
                              selector:
                                additionalProperties:
                                  type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              sessionAffinity:
                                type: string
                              sessionAffinityConfig:
                                properties:
                                  clientIP:
                                    properties:
                                      timeoutSeconds:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                    type: object
                                type: object
                              trafficDistribution:
                                type: string
                              type:
                                type: string
                            type: object
                          status:
                            properties:
                              conditions:
                                items:
                                  properties:
                                    lastTransitionTime:
                                      format: date-time
                                      type: string
                                    message:
                                      type: string
                                    observedGeneration:
                                      type: integer
                                    reason:
                                      type: string
                                    status:
                                      type: string
                                    type:
                                      type: string
                                  type: object
                                type: array
                              loadBalancer:
                                properties:
                                  ingress:
                                    items:
                                      properties:
                                        hostname:
                                          type: string
                                        ip:
                                          type: string
                                        ipMode:
                                          type: string
                                        ports:
                                          items:
                                            properties:
                                              error:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              protocol:
                                                type: string
                                            type: object
                                          type: array
                                      type: object
                                    type: array
                                type: object
                            type: object
                        type: object
                      ingressOptions:
                        maxProperties: 0
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      rayStartParams:
                        additionalProperties:
                          type: string
                        default: {}
                        type: object
                      resources:
                        additionalProperties:
                          type: string
                        type: object
                      serviceType:
                        type: string
                      template:
                        properties:
                          metadata:
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                type: object
                              finalizers:
                                items:
                                  type: string
                                type: array
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                          spec:
                            properties:
                              activeDeadlineSeconds:
                                type: integer
                              affinity:
                                properties:
                                  nodeAffinity:
                                    properties:
                                      preferredDuringSchedulingIgnoredDuringExecution:
                                        items:
                                          properties:
                                            preference:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                              type: object
                                            weight:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                          type: object
                                        type: array
                                      requiredDuringSchedulingIgnoredDuringExecution:
                                        properties:
                                          nodeSelectorTerms:
                                            items:
                                              properties:
                                                matchExpressions:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                                matchFields:
                                                  items:
                                                    properties:
                                                      key:
                                                        type: string
                                                      operator:
                                                        type: string
                                                      values:
                                                        items:
                                                          type: string
                                                        type: array
                                                    type: object
                                                  type: array
                                              type: object
                                            type: array
                                        type: object
                                    type: object
                                  podAffinity:
                                    maxProperties: 0
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  podAntiAffinity:
                                    maxProperties: 0
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                type: object
                              automountServiceAccountToken:
                                type: boolean
                              containers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        type: string
                                      type: array
                                    command:
                                      items:
                                        type: string
                                      type: array
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            properties:
                                              configMapKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              fieldRef:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              fileKeyRef:
                                                maxProperties: 0
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                    x-kubernetes-int-or-string: true
                                                  resource:
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                                x-kubernetes-map-type: atomic
                                            type: object
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    envFrom:
                                      items:
                                        properties:
                                          configMapRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                          prefix:
                                            type: string
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                        type: object
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      properties:
                                        postStart:
                                          maxProperties: 0
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        preStop:
                                          properties:
                                            exec:
                                              properties:
                                                command:
                                                  items:
                                                    type: string
                                                  type: array
                                              type: object
                                            httpGet:
                                              properties:
                                                host:
                                                  type: string
                                                httpHeaders:
                                                  items:
                                                    additionalProperties:
                                                      type: string
                                                    type: object
                                                  type: array
                                                path:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                                protocol:
                                                  type: string
                                                scheme:
                                                  type: string
                                              type: object
                                            sleep:
                                              properties:
                                                seconds:
                                                  type: integer
                                              type: object
                                            tcpSocket:
                                              properties:
                                                host:
                                                  type: string
                                                port:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  x-kubernetes-int-or-string: true
                                              type: object
                                          type: object
                                        stopSignal:
                                          type: string
                                      type: object
                                    livenessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        periodSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        successThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          type: integer
                                        timeoutSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                      type: object
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          name:
                                            type: string
                                          protocol:
                                            default: TCP
                                            type: string
                                        required:
                                        - containerPort
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - containerPort
                                      - protocol
                                      x-kubernetes-list-type: map
                                    readinessProbe:
                                      properties:
                                        exec:
                                          properties:
                                            command:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        failureThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        grpc:
                                          properties:
                                            mode:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            service:
                                              type: string
                                          type: object
                                        httpGet:
                                          properties:
                                            host:
                                              type: string
                                            httpHeaders:
                                              items:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              type: array
                                            path:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                            protocol:
                                              type: string
                                            scheme:
                                              type: string
                                          type: object
                                        initialDelaySeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        periodSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        successThreshold:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        tcpSocket:
                                          properties:
                                            host:
                                              type: string
                                            port:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              x-kubernetes-int-or-string: true
                                          type: object
                                        terminationGracePeriodSeconds:
                                          type: integer
                                        timeoutSeconds:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                      type: object
                                    resizePolicy:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      maxItems: 0
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              request:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      maxItems: 0
                                      type: array
                                    securityContext:
                                      properties:
                                        allowPrivilegeEscalation:
                                          type: boolean
                                        appArmorProfile:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        capabilities:
                                          properties:
                                            add:
                                              items:
                                                type: string
                                              type: array
                                            drop:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        privileged:
                                          type: boolean
                                        procMount:
                                          type: string
                                        readOnlyRootFilesystem:
                                          type: boolean
                                        runAsGroup:
                                          type: integer
                                        runAsNonRoot:
                                          type: boolean
                                        runAsUser:
                                          type: integer
                                        seLinuxOptions:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        seccompProfile:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        windowsOptions:
                                          properties:
                                            gmsaCredentialSpec:
                                              type: string
                                            gmsaCredentialSpecName:
                                              type: string
                                            hostProcess:
                                              type: boolean
                                            runAsUserName:
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    stdin:
                                      type: boolean
                                    stdinOnce:
                                      type: boolean
                                    terminationMessagePath:
                                      type: string
                                    terminationMessagePolicy:
                                      type: string
                                    tty:
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      maxItems: 0
                                      type: array
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              type: string
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            type: string
                                          name:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          recursiveReadOnly:
                                            type: string
                                          subPath:
                                            type: string
                                          subPathExpr:
                                            type: string
                                        required:
                                        - mountPath
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              dnsConfig:
                                properties:
                                  nameservers:
                                    items:
                                      type: string
                                    type: array
                                  options:
                                    items:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    type: array
                                  searches:
                                    items:
                                      type: string
                                    type: array
                                type: object
                              dnsPolicy:
                                type: string
                              enableServiceLinks:
                                type: boolean
                              evictionResponders:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    priority:
                                      maximum: 2147483647.0
                                      minimum: -2147483648.0
                                      type: integer
                                  type: object
                                type: array
                              hostAliases:
                                items:
                                  properties:
                                    hostnames:
                                      items:
                                        type: string
                                      type: array
                                    ip:
                                      type: string
                                  required:
                                  - ip
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - ip
                                x-kubernetes-list-type: map
                              hostIPC:
                                type: boolean
                              hostNetwork:
                                type: boolean
                              hostPID:
                                type: boolean
                              hostUsers:
                                type: boolean
                              hostname:
                                type: string
                              hostnameOverride:
                                type: string
                              imagePullSecrets:
                                items:
                                  properties:
                                    name:
                                      default: ""
                                      type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              initContainers:
                                items:
                                  properties:
                                    args:
                                      items:
                                        type: string
                                      type: array
                                    command:
                                      items:
                                        type: string
                                      type: array
                                    env:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          value:
                                            type: string
                                          valueFrom:
                                            properties:
                                              configMapKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              fieldRef:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              fileKeyRef:
                                                maxProperties: 0
                                                type: object
                                                x-kubernetes-preserve-unknown-fields: true
                                              resourceFieldRef:
                                                properties:
                                                  containerName:
                                                    type: string
                                                  divisor:
                                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                    x-kubernetes-int-or-string: true
                                                  resource:
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              secretKeyRef:
                                                properties:
                                                  key:
                                                    type: string
                                                  name:
                                                    type: string
                                                  optional:
                                                    type: boolean
                                                type: object
                                                x-kubernetes-map-type: atomic
                                            type: object
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    envFrom:
                                      items:
                                        properties:
                                          configMapRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                          prefix:
                                            type: string
                                          secretRef:
                                            properties:
                                              name:
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                        type: object
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    livenessProbe:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          name:
                                            type: string
                                          protocol:
                                            default: TCP
                                            type: string
                                        required:
                                        - containerPort
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - containerPort
                                      - protocol
                                      x-kubernetes-list-type: map
                                    readinessProbe:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    resizePolicy:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      maxItems: 0
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              request:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      maxItems: 0
                                      type: array
                                    securityContext:
                                      properties:
                                        allowPrivilegeEscalation:
                                          type: boolean
                                        appArmorProfile:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        capabilities:
                                          properties:
                                            add:
                                              items:
                                                type: string
                                              type: array
                                            drop:
                                              items:
                                                type: string
                                              type: array
                                          type: object
                                        privileged:
                                          type: boolean
                                        procMount:
                                          type: string
                                        readOnlyRootFilesystem:
                                          type: boolean
                                        runAsGroup:
                                          type: integer
                                        runAsNonRoot:
                                          type: boolean
                                        runAsUser:
                                          type: integer
                                        seLinuxOptions:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        seccompProfile:
                                          additionalProperties:
                                            type: string
                                          type: object
                                        windowsOptions:
                                          properties:
                                            gmsaCredentialSpec:
                                              type: string
                                            gmsaCredentialSpecName:
                                              type: string
                                            hostProcess:
                                              type: boolean
                                            runAsUserName:
                                              type: string
                                          type: object
                                      type: object
                                    startupProbe:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    stdin:
                                      type: boolean
                                    stdinOnce:
                                      type: boolean
                                    terminationMessagePath:
                                      type: string
                                    terminationMessagePolicy:
                                      type: string
                                    tty:
                                      type: boolean
                                    volumeDevices:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      maxItems: 0
                                      type: array
                                    volumeMounts:
                                      items:
                                        properties:
                                          bindMountOptions:
                                            items:
                                              type: string
                                            type: array
                                          mountPath:
                                            type: string
                                          mountPropagation:
                                            type: string
                                          name:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          recursiveReadOnly:
                                            type: string
                                          subPath:
                                            type: string
                                          subPathExpr:
                                            type: string
                                        required:
                                        - mountPath
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - mountPath
                                      x-kubernetes-list-type: map
                                    workingDir:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              nodeName:
                                type: string
                              nodeSelector:
                                additionalProperties:
                                  type: string
                                type: object
                                x-kubernetes-map-type: atomic
                              os:
                                additionalProperties:
                                  type: string
                                type: object
                              overhead:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              preemptionPolicy:
                                type: string
                              priority:
                                maximum: 2147483647.0
                                minimum: -2147483648.0
                                type: integer
                              priorityClassName:
                                type: string
                              readinessGates:
                                items:
                                  additionalProperties:
                                    type: string
                                  type: object
                                type: array
                              resourceClaims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                    resourceClaimName:
                                      type: string
                                    resourceClaimTemplateName:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              resources:
                                maxProperties: 0
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              restartPolicy:
                                type: string
                              runtimeClassName:
                                type: string
                              schedulerName:
                                type: string
                              schedulingGates:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              schedulingGroup:
                                additionalProperties:
                                  type: string
                                type: object
                              securityContext:
                                properties:
                                  appArmorProfile:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  fsGroup:
                                    type: integer
                                  fsGroupChangePolicy:
                                    type: string
                                  runAsGroup:
                                    type: integer
                                  runAsNonRoot:
                                    type: boolean
                                  runAsUser:
                                    type: integer
                                  seLinuxChangePolicy:
                                    type: string
                                  seLinuxOptions:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  seccompProfile:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  supplementalGroups:
                                    items:
                                      type: integer
                                    type: array
                                  supplementalGroupsPolicy:
                                    type: string
                                  sysctls:
                                    items:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    type: array
                                  windowsOptions:
                                    properties:
                                      gmsaCredentialSpec:
                                        type: string
                                      gmsaCredentialSpecName:
                                        type: string
                                      hostProcess:
                                        type: boolean
                                      runAsUserName:
                                        type: string
                                    type: object
                                type: object
                              serviceAccount:
                                type: string
                              serviceAccountName:
                                type: string
                              setHostnameAsFQDN:
                                type: boolean
                              shareProcessNamespace:
                                type: boolean
                              subdomain:
                                type: string
                              terminationGracePeriodSeconds:
                                type: integer
                              tolerations:
                                items:
                                  properties:
                                    effect:
                                      type: string
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    tolerationSeconds:
                                      type: integer
                                    value:
                                      type: string
                                  type: object
                                type: array
                              topologySpreadConstraints:
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                maxItems: 0
                                type: array
                              volumes:
                                items:
                                  properties:
                                    awsElasticBlockStore:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    azureDisk:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    azureFile:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    cephfs:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    cinder:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    configMap:
                                      properties:
                                        defaultMode:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        defaultUser:
                                          type: integer
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                type: integer
                                            type: object
                                          type: array
                                        name:
                                          type: string
                                        optional:
                                          type: boolean
                                      type: object
                                    csi:
                                      properties:
                                        driver:
                                          type: string
                                        fsType:
                                          type: string
                                        nodePublishSecretRef:
                                          additionalProperties:
                                            type: string
                                          type: object
                                          x-kubernetes-map-type: atomic
                                        readOnly:
                                          type: boolean
                                        volumeAttributes:
                                          additionalProperties:
                                            type: string
                                          type: object
                                      type: object
                                    downwardAPI:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    emptyDir:
                                      properties:
                                        medium:
                                          type: string
                                        mode:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        sizeLimit:
                                          pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                          x-kubernetes-int-or-string: true
                                      type: object
                                    ephemeral:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    fc:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    flexVolume:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    flocker:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    gcePersistentDisk:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    gitRepo:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    glusterfs:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    hostPath:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    image:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    iscsi:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      type: string
                                    nfs:
                                      properties:
                                        path:
                                          type: string
                                        readOnly:
                                          type: boolean
                                        server:
                                          type: string
                                      type: object
                                    persistentVolumeClaim:
                                      properties:
                                        claimName:
                                          type: string
                                        readOnly:
                                          type: boolean
                                      type: object
                                    photonPersistentDisk:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    portworxVolume:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    projected:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    quobyte:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    rbd:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    scaleIO:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    secret:
                                      properties:
                                        defaultMode:
                                          maximum: 2147483647.0
                                          minimum: 0.0
                                          type: integer
                                        defaultUser:
                                          type: integer
                                        items:
                                          items:
                                            properties:
                                              key:
                                                type: string
                                              mode:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              path:
                                                type: string
                                              user:
                                                type: integer
                                            type: object
                                          type: array
                                        optional:
                                          type: boolean
                                        secretName:
                                          type: string
                                      type: object
                                    storageos:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    vsphereVolume:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                            required:
                            - containers
                            type: object
                        type: object
                    required:
                    - template
                    type: object
                  headServiceAnnotations:
                    additionalProperties:
                      type: string
                    type: object
                  historyServerOptions:
                    maxProperties: 0
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  idleSuspend:
                    type: boolean
                  idleTerminationOptions:
                    maxProperties: 0
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  managedBy:
                    type: string
                    x-kubernetes-validations:
                    - message: managedBy is immutable
                      rule: self == oldSelf
                    - message: managedBy must be ray.io/kuberay-operator or kueue.x-k8s.io/multikueue
                      rule: self in ['ray.io/kuberay-operator', 'kueue.x-k8s.io/multikueue']
                  networkPolicy:
                    maxProperties: 0
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  rayVersion:
                    type: string
                  suspend:
                    type: boolean
                  tlsOptions:
                    properties:
                      enabled:
                        type: boolean
                    type: object
                  upgradeStrategy:
                    maxProperties: 0
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  workerGroupSpecs:
                    default: []
                    items:
                      properties:
                        groupName:
                          type: string
                        idleTimeoutSeconds:
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        labels:
                          additionalProperties:
                            type: string
                          type: object
                        maxReplicas:
                          default: 2147483647
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        minReplicas:
                          default: 0
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        numOfHosts:
                          default: 1
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        priority:
                          default: 0
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        rayStartParams:
                          additionalProperties:
                            type: string
                          default: {}
                          type: object
                        replicas:
                          default: 0
                          maximum: 2147483647.0
                          minimum: -2147483648.0
                          type: integer
                        resources:
                          additionalProperties:
                            type: string
                          type: object
                        scaleStrategy:
                          properties:
                            scaleGate:
                              items:
                                properties:
                                  name:
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            workersToDelete:
                              items:
                                type: string
                              type: array
                          type: object
                        suspend:
                          type: boolean
                        template:
                          properties:
                            metadata:
                              properties:
                                annotations:
                                  additionalProperties:
                                    type: string
                                  type: object
                                finalizers:
                                  items:
                                    type: string
                                  type: array
                                labels:
                                  additionalProperties:
                                    type: string
                                  type: object
                                name:
                                  type: string
                                namespace:
                                  type: string
                              type: object
                            spec:
                              properties:
                                activeDeadlineSeconds:
                                  type: integer
                                affinity:
                                  properties:
                                    nodeAffinity:
                                      properties:
                                        preferredDuringSchedulingIgnoredDuringExecution:
                                          items:
                                            properties:
                                              preference:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                  matchFields:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                type: object
                                              weight:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                            type: object
                                          type: array
                                        requiredDuringSchedulingIgnoredDuringExecution:
                                          properties:
                                            nodeSelectorTerms:
                                              items:
                                                properties:
                                                  matchExpressions:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                  matchFields:
                                                    items:
                                                      properties:
                                                        key:
                                                          type: string
                                                        operator:
                                                          type: string
                                                        values:
                                                          items:
                                                            type: string
                                                          type: array
                                                      type: object
                                                    type: array
                                                type: object
                                              type: array
                                          type: object
                                      type: object
                                    podAffinity:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    podAntiAffinity:
                                      maxProperties: 0
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                  type: object
                                automountServiceAccountToken:
                                  type: boolean
                                containers:
                                  items:
                                    properties:
                                      args:
                                        items:
                                          type: string
                                        type: array
                                      command:
                                        items:
                                          type: string
                                        type: array
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                            valueFrom:
                                              properties:
                                                configMapKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                fieldRef:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                fileKeyRef:
                                                  maxProperties: 0
                                                  type: object
                                                  x-kubernetes-preserve-unknown-fields: true
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                              type: object
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      envFrom:
                                        items:
                                          properties:
                                            configMapRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              type: object
                                            prefix:
                                              type: string
                                            secretRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              type: object
                                          type: object
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        type: string
                                      lifecycle:
                                        properties:
                                          postStart:
                                            maxProperties: 0
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          preStop:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      additionalProperties:
                                                        type: string
                                                      type: object
                                                    type: array
                                                  path:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                type: object
                                              sleep:
                                                properties:
                                                  seconds:
                                                    type: integer
                                                type: object
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    maximum: 2147483647.0
                                                    minimum: 0.0
                                                    x-kubernetes-int-or-string: true
                                                type: object
                                            type: object
                                          stopSignal:
                                            type: string
                                        type: object
                                      livenessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              service:
                                                type: string
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            type: object
                                          initialDelaySeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          periodSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          successThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          terminationGracePeriodSeconds:
                                            type: integer
                                          timeoutSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                        type: object
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            name:
                                              type: string
                                            protocol:
                                              default: TCP
                                              type: string
                                          required:
                                          - containerPort
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - containerPort
                                        - protocol
                                        x-kubernetes-list-type: map
                                      readinessProbe:
                                        properties:
                                          exec:
                                            properties:
                                              command:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          failureThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          grpc:
                                            properties:
                                              mode:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                type: integer
                                              service:
                                                type: string
                                            type: object
                                          httpGet:
                                            properties:
                                              host:
                                                type: string
                                              httpHeaders:
                                                items:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                type: array
                                              path:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                              protocol:
                                                type: string
                                              scheme:
                                                type: string
                                            type: object
                                          initialDelaySeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          periodSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          successThreshold:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          tcpSocket:
                                            properties:
                                              host:
                                                type: string
                                              port:
                                                maximum: 2147483647.0
                                                minimum: 0.0
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          terminationGracePeriodSeconds:
                                            type: integer
                                          timeoutSeconds:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                        type: object
                                      resizePolicy:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        maxItems: 0
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                request:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          limits:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        maxItems: 0
                                        type: array
                                      securityContext:
                                        properties:
                                          allowPrivilegeEscalation:
                                            type: boolean
                                          appArmorProfile:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          capabilities:
                                            properties:
                                              add:
                                                items:
                                                  type: string
                                                type: array
                                              drop:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          privileged:
                                            type: boolean
                                          procMount:
                                            type: string
                                          readOnlyRootFilesystem:
                                            type: boolean
                                          runAsGroup:
                                            type: integer
                                          runAsNonRoot:
                                            type: boolean
                                          runAsUser:
                                            type: integer
                                          seLinuxOptions:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          seccompProfile:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          windowsOptions:
                                            properties:
                                              gmsaCredentialSpec:
                                                type: string
                                              gmsaCredentialSpecName:
                                                type: string
                                              hostProcess:
                                                type: boolean
                                              runAsUserName:
                                                type: string
                                            type: object
                                        type: object
                                      startupProbe:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      stdin:
                                        type: boolean
                                      stdinOnce:
                                        type: boolean
                                      terminationMessagePath:
                                        type: string
                                      terminationMessagePolicy:
                                        type: string
                                      tty:
                                        type: boolean
                                      volumeDevices:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        maxItems: 0
                                        type: array
                                      volumeMounts:
                                        items:
                                          properties:
                                            bindMountOptions:
                                              items:
                                                type: string
                                              type: array
                                            mountPath:
                                              type: string
                                            mountPropagation:
                                              type: string
                                            name:
                                              type: string
                                            readOnly:
                                              type: boolean
                                            recursiveReadOnly:
                                              type: string
                                            subPath:
                                              type: string
                                            subPathExpr:
                                              type: string
                                          required:
                                          - mountPath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - mountPath
                                        x-kubernetes-list-type: map
                                      workingDir:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                dnsConfig:
                                  properties:
                                    nameservers:
                                      items:
                                        type: string
                                      type: array
                                    options:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    searches:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                dnsPolicy:
                                  type: string
                                enableServiceLinks:
                                  type: boolean
                                evictionResponders:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      priority:
                                        maximum: 2147483647.0
                                        minimum: -2147483648.0
                                        type: integer
                                    type: object
                                  type: array
                                hostAliases:
                                  items:
                                    properties:
                                      hostnames:
                                        items:
                                          type: string
                                        type: array
                                      ip:
                                        type: string
                                    required:
                                    - ip
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - ip
                                  x-kubernetes-list-type: map
                                hostIPC:
                                  type: boolean
                                hostNetwork:
                                  type: boolean
                                hostPID:
                                  type: boolean
                                hostUsers:
                                  type: boolean
                                hostname:
                                  type: string
                                hostnameOverride:
                                  type: string
                                imagePullSecrets:
                                  items:
                                    properties:
                                      name:
                                        default: ""
                                        type: string
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                initContainers:
                                  items:
                                    properties:
                                      args:
                                        items:
                                          type: string
                                        type: array
                                      command:
                                        items:
                                          type: string
                                        type: array
                                      env:
                                        items:
                                          properties:
                                            name:
                                              type: string
                                            value:
                                              type: string
                                            valueFrom:
                                              properties:
                                                configMapKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                fieldRef:
                                                  additionalProperties:
                                                    type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                fileKeyRef:
                                                  maxProperties: 0
                                                  type: object
                                                  x-kubernetes-preserve-unknown-fields: true
                                                resourceFieldRef:
                                                  properties:
                                                    containerName:
                                                      type: string
                                                    divisor:
                                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                                      x-kubernetes-int-or-string: true
                                                    resource:
                                                      type: string
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                secretKeyRef:
                                                  properties:
                                                    key:
                                                      type: string
                                                    name:
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                              type: object
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      envFrom:
                                        items:
                                          properties:
                                            configMapRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              type: object
                                            prefix:
                                              type: string
                                            secretRef:
                                              properties:
                                                name:
                                                  type: string
                                                optional:
                                                  type: boolean
                                              type: object
                                          type: object
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        type: string
                                      lifecycle:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      livenessProbe:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              maximum: 2147483647.0
                                              minimum: 0.0
                                              type: integer
                                            name:
                                              type: string
                                            protocol:
                                              default: TCP
                                              type: string
                                          required:
                                          - containerPort
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - containerPort
                                        - protocol
                                        x-kubernetes-list-type: map
                                      readinessProbe:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resizePolicy:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        maxItems: 0
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                request:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          limits:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        maxItems: 0
                                        type: array
                                      securityContext:
                                        properties:
                                          allowPrivilegeEscalation:
                                            type: boolean
                                          appArmorProfile:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          capabilities:
                                            properties:
                                              add:
                                                items:
                                                  type: string
                                                type: array
                                              drop:
                                                items:
                                                  type: string
                                                type: array
                                            type: object
                                          privileged:
                                            type: boolean
                                          procMount:
                                            type: string
                                          readOnlyRootFilesystem:
                                            type: boolean
                                          runAsGroup:
                                            type: integer
                                          runAsNonRoot:
                                            type: boolean
                                          runAsUser:
                                            type: integer
                                          seLinuxOptions:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          seccompProfile:
                                            additionalProperties:
                                              type: string
                                            type: object
                                          windowsOptions:
                                            properties:
                                              gmsaCredentialSpec:
                                                type: string
                                              gmsaCredentialSpecName:
                                                type: string
                                              hostProcess:
                                                type: boolean
                                              runAsUserName:
                                                type: string
                                            type: object
                                        type: object
                                      startupProbe:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      stdin:
                                        type: boolean
                                      stdinOnce:
                                        type: boolean
                                      terminationMessagePath:
                                        type: string
                                      terminationMessagePolicy:
                                        type: string
                                      tty:
                                        type: boolean
                                      volumeDevices:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        maxItems: 0
                                        type: array
                                      volumeMounts:
                                        items:
                                          properties:
                                            bindMountOptions:
                                              items:
                                                type: string
                                              type: array
                                            mountPath:
                                              type: string
                                            mountPropagation:
                                              type: string
                                            name:
                                              type: string
                                            readOnly:
                                              type: boolean
                                            recursiveReadOnly:
                                              type: string
                                            subPath:
                                              type: string
                                            subPathExpr:
                                              type: string
                                          required:
                                          - mountPath
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - mountPath
                                        x-kubernetes-list-type: map
                                      workingDir:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                nodeName:
                                  type: string
                                nodeSelector:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                os:
                                  additionalProperties:
                                    type: string
                                  type: object
                                overhead:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                preemptionPolicy:
                                  type: string
                                priority:
                                  maximum: 2147483647.0
                                  minimum: -2147483648.0
                                  type: integer
                                priorityClassName:
                                  type: string
                                readinessGates:
                                  items:
                                    additionalProperties:
                                      type: string
                                    type: object
                                  type: array
                                resourceClaims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      resourceClaimName:
                                        type: string
                                      resourceClaimTemplateName:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                resources:
                                  maxProperties: 0
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                restartPolicy:
                                  type: string
                                runtimeClassName:
                                  type: string
                                schedulerName:
                                  type: string
                                schedulingGates:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                schedulingGroup:
                                  additionalProperties:
                                    type: string
                                  type: object
                                securityContext:
                                  properties:
                                    appArmorProfile:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    fsGroup:
                                      type: integer
                                    fsGroupChangePolicy:
                                      type: string
                                    runAsGroup:
                                      type: integer
                                    runAsNonRoot:
                                      type: boolean
                                    runAsUser:
                                      type: integer
                                    seLinuxChangePolicy:
                                      type: string
                                    seLinuxOptions:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    seccompProfile:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    supplementalGroups:
                                      items:
                                        type: integer
                                      type: array
                                    supplementalGroupsPolicy:
                                      type: string
                                    sysctls:
                                      items:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      type: array
                                    windowsOptions:
                                      properties:
                                        gmsaCredentialSpec:
                                          type: string
                                        gmsaCredentialSpecName:
                                          type: string
                                        hostProcess:
                                          type: boolean
                                        runAsUserName:
                                          type: string
                                      type: object
                                  type: object
                                serviceAccount:
                                  type: string
                                serviceAccountName:
                                  type: string
                                setHostnameAsFQDN:
                                  type: boolean
                                shareProcessNamespace:
                                  type: boolean
                                subdomain:
                                  type: string
                                terminationGracePeriodSeconds:
                                  type: integer
                                tolerations:
                                  items:
                                    properties:
                                      effect:
                                        type: string
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      tolerationSeconds:
                                        type: integer
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                topologySpreadConstraints:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  maxItems: 0
                                  type: array
                                volumes:
                                  items:
                                    properties:
                                      awsElasticBlockStore:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      azureDisk:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      azureFile:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      cephfs:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      cinder:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      configMap:
                                        properties:
                                          defaultMode:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          defaultUser:
                                            type: integer
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  type: integer
                                              type: object
                                            type: array
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                      csi:
                                        properties:
                                          driver:
                                            type: string
                                          fsType:
                                            type: string
                                          nodePublishSecretRef:
                                            additionalProperties:
                                              type: string
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          readOnly:
                                            type: boolean
                                          volumeAttributes:
                                            additionalProperties:
                                              type: string
                                            type: object
                                        type: object
                                      downwardAPI:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      emptyDir:
                                        properties:
                                          medium:
                                            type: string
                                          mode:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          sizeLimit:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                        type: object
                                      ephemeral:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      fc:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      flexVolume:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      flocker:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      gcePersistentDisk:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      gitRepo:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      glusterfs:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      hostPath:
                                        additionalProperties:
                                          type: string
                                        type: object
                                      image:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      iscsi:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      name:
                                        type: string
                                      nfs:
                                        properties:
                                          path:
                                            type: string
                                          readOnly:
                                            type: boolean
                                          server:
                                            type: string
                                        type: object
                                      persistentVolumeClaim:
                                        properties:
                                          claimName:
                                            type: string
                                          readOnly:
                                            type: boolean
                                        type: object
                                      photonPersistentDisk:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      portworxVolume:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      projected:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      quobyte:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      rbd:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      scaleIO:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      secret:
                                        properties:
                                          defaultMode:
                                            maximum: 2147483647.0
                                            minimum: 0.0
                                            type: integer
                                          defaultUser:
                                            type: integer
                                          items:
                                            items:
                                              properties:
                                                key:
                                                  type: string
                                                mode:
                                                  maximum: 2147483647.0
                                                  minimum: 0.0
                                                  type: integer
                                                path:
                                                  type: string
                                                user:
                                                  type: integer
                                              type: object
                                            type: array
                                          optional:
                                            type: boolean
                                          secretName:
                                            type: string
                                        type: object
                                      storageos:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      vsphereVolume:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                              required:
                              - containers
                              type: object
                          type: object
                      required:
                      - groupName
                      - maxReplicas
                      - minReplicas
                      - template
                      type: object
                    type: array
                required:
                - headGroupSpec
                type: object
              runtimeEnvYAML:
                type: string
              shutdownAfterJobFinishes:
                type: boolean
              submissionMode:
                default: K8sJobMode
                type: string
              submitterConfig:
                properties:
                  backoffLimit:
                    maximum: 2147483647.0
                    minimum: -2147483648.0
                    type: integer
                type: object
              submitterPodTemplate:
                properties:
                  metadata:
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        type: object
                      finalizers:
                        items:
                          type: string
                        type: array
                      labels:
                        additionalProperties:
                          type: string
                        type: object
                      name:
                        type: string
                      namespace:
                        type: string
                    type: object
                  spec:
                    properties:
                      activeDeadlineSeconds:
                        type: integer
                      affinity:
                        maxProperties: 0
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      automountServiceAccountToken:
                        type: boolean
                      containers:
                        items:
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                            command:
                              items:
                                type: string
                              type: array
                            env:
                              items:
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                  valueFrom:
                                    properties:
                                      configMapKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        additionalProperties:
                                          type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        maxProperties: 0
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resourceFieldRef:
                                        properties:
                                          containerName:
                                            type: string
                                          divisor:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        properties:
                                          key:
                                            type: string
                                          name:
                                            type: string
                                          optional:
                                            type: boolean
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            envFrom:
                              items:
                                properties:
                                  configMapRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                  prefix:
                                    type: string
                                  secretRef:
                                    properties:
                                      name:
                                        type: string
                                      optional:
                                        type: boolean
                                    type: object
                                type: object
                              type: array
                            image:
                              type: string
                            imagePullPolicy:
                              type: string
                            lifecycle:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            livenessProbe:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              type: string
                            ports:
                              items:
                                properties:
                                  containerPort:
                                    maximum: 2147483647.0
                                    minimum: 0.0
                                    type: integer
                                  hostIP:
                                    type: string
                                  hostPort:
                                    maximum: 2147483647.0
                                    minimum: 0.0
                                    type: integer
                                  name:
                                    type: string
                                  protocol:
                                    default: TCP
                                    type: string
                                required:
                                - containerPort
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - containerPort
                              - protocol
                              x-kubernetes-list-type: map
                            readinessProbe:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            resizePolicy:
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 0
                              type: array
                            resources:
                              properties:
                                claims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                      request:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            restartPolicy:
                              type: string
                            restartPolicyRules:
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 0
                              type: array
                            securityContext:
                              properties:
                                allowPrivilegeEscalation:
                                  type: boolean
                                appArmorProfile:
                                  additionalProperties:
                                    type: string
                                  type: object
                                capabilities:
                                  properties:
                                    add:
                                      items:
                                        type: string
                                      type: array
                                    drop:
                                      items:
                                        type: string
                                      type: array
                                  type: object
                                privileged:
                                  type: boolean
                                procMount:
                                  type: string
                                readOnlyRootFilesystem:
                                  type: boolean
                                runAsGroup:
                                  type: integer
                                runAsNonRoot:
                                  type: boolean
                                runAsUser:
                                  type: integer
                                seLinuxOptions:
                                  additionalProperties:
                                    type: string
                                  type: object
                                seccompProfile:
                                  additionalProperties:
                                    type: string
                                  type: object
                                windowsOptions:
                                  properties:
                                    gmsaCredentialSpec:
                                      type: string
                                    gmsaCredentialSpecName:
                                      type: string
                                    hostProcess:
                                      type: boolean
                                    runAsUserName:
                                      type: string
                                  type: object
                              type: object
                            startupProbe:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            stdin:
                              type: boolean
                            stdinOnce:
                              type: boolean
                            terminationMessagePath:
                              type: string
                            terminationMessagePolicy:
                              type: string
                            tty:
                              type: boolean
                            volumeDevices:
                              items:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              maxItems: 0
                              type: array
                            volumeMounts:
                              items:
                                properties:
                                  bindMountOptions:
                                    items:
                                      type: string
                                    type: array
                                  mountPath:
                                    type: string
                                  mountPropagation:
                                    type: string
                                  name:
                                    type: string
                                  readOnly:
                                    type: boolean
                                  recursiveReadOnly:
                                    type: string
                                  subPath:
                                    type: string
                                  subPathExpr:
                                    type: string
                                required:
                                - mountPath
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - mountPath
                              x-kubernetes-list-type: map
                            workingDir:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      dnsConfig:
                        properties:
                          nameservers:
                            items:
                              type: string
                            type: array
                          options:
                            items:
                              additionalProperties:
                                type: string
                              type: object
                            type: array
                          searches:
                            items:
                              type: string
                            type: array
                        type: object
                      dnsPolicy:
                        type: string
                      enableServiceLinks:
                        type: boolean
                      evictionResponders:
                        items:
                          properties:
                            name:
                              type: string
                            priority:
                              maximum: 2147483647.0
                              minimum: -2147483648.0
                              type: integer
                          type: object
                        type: array
                      hostAliases:
                        items:
                          properties:
                            hostnames:
                              items:
                                type: string
                              type: array
                            ip:
                              type: string
                          required:
                          - ip
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - ip
                        x-kubernetes-list-type: map
                      hostIPC:
                        type: boolean
                      hostNetwork:
                        type: boolean
                      hostPID:
                        type: boolean
                      hostUsers:
                        type: boolean
                      hostname:
                        type: string
                      hostnameOverride:
                        type: string
                      imagePullSecrets:
                        items:
                          properties:
                            name:
                              default: ""
                              type: string
                          type: object
                          x-kubernetes-map-type: atomic
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      initContainers:
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 0
                        type: array
                      nodeName:
                        type: string
                      nodeSelector:
                        additionalProperties:
                          type: string
                        type: object
                        x-kubernetes-map-type: atomic
                      os:
                        additionalProperties:
                          type: string
                        type: object
                      overhead:
                        additionalProperties:
                          pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                          x-kubernetes-int-or-string: true
                        type: object
                      preemptionPolicy:
                        type: string
                      priority:
                        maximum: 2147483647.0
                        minimum: -2147483648.0
                        type: integer
                      priorityClassName:
                        type: string
                      readinessGates:
                        items:
                          additionalProperties:
                            type: string
                          type: object
                        type: array
                      resourceClaims:
                        items:
                          properties:
                            name:
                              type: string
                            resourceClaimName:
                              type: string
                            resourceClaimTemplateName:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      resources:
                        maxProperties: 0
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      restartPolicy:
                        type: string
                      runtimeClassName:
                        type: string
                      schedulerName:
                        type: string
                      schedulingGates:
                        items:
                          properties:
                            name:
                              type: string
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      schedulingGroup:
                        additionalProperties:
                          type: string
                        type: object
                      securityContext:
                        properties:
                          appArmorProfile:
                            additionalProperties:
                              type: string
                            type: object
                          fsGroup:
                            type: integer
                          fsGroupChangePolicy:
                            type: string
                          runAsGroup:
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            type: integer
                          seLinuxChangePolicy:
                            type: string
                          seLinuxOptions:
                            additionalProperties:
                              type: string
                            type: object
                          seccompProfile:
                            additionalProperties:
                              type: string
                            type: object
                          supplementalGroups:
                            items:
                              type: integer
                            type: array
                          supplementalGroupsPolicy:
                            type: string
                          sysctls:
                            items:
                              additionalProperties:
                                type: string
                              type: object
                            type: array
                          windowsOptions:
                            properties:
                              gmsaCredentialSpec:
                                type: string
                              gmsaCredentialSpecName:
                                type: string
                              hostProcess:
                                type: boolean
                              runAsUserName:
                                type: string
                            type: object
                        type: object
                      serviceAccount:
                        type: string
                      serviceAccountName:
                        type: string
                      setHostnameAsFQDN:
                        type: boolean
                      shareProcessNamespace:
                        type: boolean
                      subdomain:
                        type: string
                      terminationGracePeriodSeconds:
                        type: integer
                      tolerations:
                        items:
                          properties:
                            effect:
                              type: string
                            key:
                              type: string
                            operator:
                              type: string
                            tolerationSeconds:
                              type: integer
                            value:
                              type: string
                          type: object
                        type: array
                      topologySpreadConstraints:
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        maxItems: 0
                        type: array
                      volumes:
                        items:
                          properties:
                            awsElasticBlockStore:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            azureDisk:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            azureFile:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            cephfs:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            cinder:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            configMap:
                              properties:
                                defaultMode:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                defaultUser:
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        type: integer
                                    type: object
                                  type: array
                                name:
                                  type: string
                                optional:
                                  type: boolean
                              type: object
                            csi:
                              properties:
                                driver:
                                  type: string
                                fsType:
                                  type: string
                                nodePublishSecretRef:
                                  additionalProperties:
                                    type: string
                                  type: object
                                  x-kubernetes-map-type: atomic
                                readOnly:
                                  type: boolean
                                volumeAttributes:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                            downwardAPI:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            emptyDir:
                              properties:
                                medium:
                                  type: string
                                mode:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                sizeLimit:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
                                  x-kubernetes-int-or-string: true
                              type: object
                            ephemeral:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            fc:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            flexVolume:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            flocker:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            gcePersistentDisk:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            gitRepo:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            glusterfs:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            hostPath:
                              additionalProperties:
                                type: string
                              type: object
                            image:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            iscsi:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            name:
                              type: string
                            nfs:
                              properties:
                                path:
                                  type: string
                                readOnly:
                                  type: boolean
                                server:
                                  type: string
                              type: object
                            persistentVolumeClaim:
                              properties:
                                claimName:
                                  type: string
                                readOnly:
                                  type: boolean
                              type: object
                            photonPersistentDisk:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            portworxVolume:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            projected:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            quobyte:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            rbd:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            scaleIO:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            secret:
                              properties:
                                defaultMode:
                                  maximum: 2147483647.0
                                  minimum: 0.0
                                  type: integer
                                defaultUser:
                                  type: integer
                                items:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      mode:
                                        maximum: 2147483647.0
                                        minimum: 0.0
                                        type: integer
                                      path:
                                        type: string
                                      user:
                                        type: integer
                                    type: object
                                  type: array
                                optional:
                                  type: boolean
                                secretName:
                                  type: string
                              type: object
                            storageos:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            vsphereVolume:
                              maxProperties: 0
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - name
                          type: object
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    required:
                    - containers
                    type: object
                type: object
              suspend:
                type: boolean
              ttlSecondsAfterFinished:
                default: 0
                maximum: 2147483647.0
                minimum: -2147483648.0
                type: integer
            type: object
          status:
            type: object
            x-kubernetes-preserve-unknown-fields: true
        type: object
    served: true
    storage: false
    subresources:
      status: {}
