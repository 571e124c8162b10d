---
# Generated from the types in the rayward-api crate. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rayservices.ray.io
spec:
  group: ray.io
  names:
    categories:
    - all
    kind: RayService
    listKind: RayServiceList
    plural: rayservices
    singular: rayservice
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.serviceStatus
      name: service status
      type: string
    - jsonPath: .status.numServeEndpoints
      name: num serve endpoints
      type: string
    name: v1
    schema:
      openAPIV3Schema:
        description: >-
          Ray Serve applications behind a stable Service, on a Ray cluster that is
          replaced without downtime.
        properties:
          spec:
            description: The applications and the cluster that are wanted.
            properties:
              deploymentUnhealthySecondThreshold:
                description: Accepted for old manifests. It has no effect.
                format: int32
                type: integer
              excludeHeadPodFromServeSvc:
                description: Sends the applications' traffic to workers only.
                type: boolean
              managedBy:
                description: "The controller responsible for this service: `ray.io/kuberay-operator` (the same as unset), or `kueue.x-k8s.io/multikueue`, which makes the operator leave the service alone. It cannot be changed."
                type: string
                x-kubernetes-validations:
                - message: managedBy is immutable
                  rule: self == oldSelf
                - message: managedBy must be ray.io/kuberay-operator or kueue.x-k8s.io/multikueue
                  rule: self in ['ray.io/kuberay-operator', 'kueue.x-k8s.io/multikueue']
              rayClusterConfig:
                description: >-
                  The cluster to serve from. Most changes to it bring up a new cluster, as
                  `upgradeStrategy` says.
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
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - name
                          type: object
                        type: array
                      envFrom:
                        description: ConfigMaps and Secrets to fill the container's environment from.
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      idleTimeoutSeconds:
                        description: How long a worker may idle before it is removed. Ray's default is 60.
                        format: int32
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
                              required:
                              - name
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      securityContext:
                        description: The container's security context.
                        properties:
                          allowPrivilegeEscalation:
                            type: boolean
                          appArmorProfile:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          capabilities:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          privileged:
                            type: boolean
                          procMount:
                            type: string
                          readOnlyRootFilesystem:
                            type: boolean
                          runAsGroup:
                            format: int64
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            format: int64
                            type: integer
                          seLinuxOptions:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          seccompProfile:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          windowsOptions:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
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
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              fieldRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              fileKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              resourceFieldRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              secretKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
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
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              fieldRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              fileKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              resourceFieldRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              secretKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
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
                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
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
                                format: int32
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
                                      format: int32
                                      type: integer
                                    port:
                                      format: int32
                                      type: integer
                                    protocol:
                                      default: TCP
                                      type: string
                                    targetPort:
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              trafficDistribution:
                                type: string
                              type:
                                type: string
                            type: object
                          status:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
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
                                format: int64
                                type: integer
                              affinity:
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
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    envFrom:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    livenessProbe:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            format: int32
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            format: int32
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
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    resizePolicy:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    securityContext:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    startupProbe:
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
                                        properties:
                                          devicePath:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              dnsPolicy:
                                type: string
                              enableServiceLinks:
                                type: boolean
                              ephemeralContainers:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              evictionResponders:
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              hostAliases:
                                items:
                                  properties:
                                    ip:
                                      type: string
                                  required:
                                  - ip
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    envFrom:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    livenessProbe:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            format: int32
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            format: int32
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
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    resizePolicy:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    securityContext:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    startupProbe:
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
                                        properties:
                                          devicePath:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              overhead:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              preemptionPolicy:
                                type: string
                              priority:
                                format: int32
                                type: integer
                              priorityClassName:
                                type: string
                              readinessGates:
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              resourceClaims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  limits:
                                    additionalProperties:
                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                      x-kubernetes-int-or-string: true
                                    type: object
                                  requests:
                                    additionalProperties:
                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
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
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              schedulingGroup:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              securityContext:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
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
                                format: int64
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
                                      format: int64
                                      type: integer
                                    value:
                                      type: string
                                  type: object
                                type: array
                              topologySpreadConstraints:
                                items:
                                  properties:
                                    topologyKey:
                                      type: string
                                    whenUnsatisfiable:
                                      type: string
                                  required:
                                  - topologyKey
                                  - whenUnsatisfiable
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - topologyKey
                                - whenUnsatisfiable
                                x-kubernetes-list-type: map
                              volumes:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              limits:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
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
                        format: int32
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
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                to:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              type: object
                            type: array
                          ingressRules:
                            description: Incoming traffic to allow, as in a NetworkPolicy.
                            items:
                              properties:
                                from:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                ports:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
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
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                to:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              type: object
                            type: array
                          ingressRules:
                            description: Incoming traffic to allow, as in a NetworkPolicy.
                            items:
                              properties:
                                from:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                ports:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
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
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  to:
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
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
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  ports:
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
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
                      maxUnavailable:
                        description: "How many replicas of each group a `RollingUpdate` may leave unready: a number, or a percentage such as `25%`, rounded down but at least 1. The default is 1."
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
                          format: int32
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
                          format: int32
                          type: integer
                        minReplicas:
                          default: 0
                          description: The fewest replicas that the group may have.
                          format: int32
                          type: integer
                        numOfHosts:
                          default: 1
                          description: >-
                            The number of pods in each replica, for accelerators that span hosts. They are
                            created and deleted together.
                          format: int32
                          type: integer
                        priority:
                          default: 0
                          description: >-
                            Among groups that fit a demand equally well, the autoscaler prefers the one
                            with the higher priority. Needs autoscaler v2 and Ray 2.56 or later.
                          format: int32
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
                          format: int32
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
                                  format: int64
                                  type: integer
                                affinity:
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
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      envFrom:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        type: string
                                      lifecycle:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      livenessProbe:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              format: int32
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              format: int32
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
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resizePolicy:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          limits:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      securityContext:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      startupProbe:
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
                                          properties:
                                            devicePath:
                                              type: string
                                          required:
                                          - devicePath
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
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
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                dnsPolicy:
                                  type: string
                                enableServiceLinks:
                                  type: boolean
                                ephemeralContainers:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                evictionResponders:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                hostAliases:
                                  items:
                                    properties:
                                      ip:
                                        type: string
                                    required:
                                    - ip
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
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
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      envFrom:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        type: string
                                      lifecycle:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      livenessProbe:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              format: int32
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              format: int32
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
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resizePolicy:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          limits:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      securityContext:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      startupProbe:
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
                                          properties:
                                            devicePath:
                                              type: string
                                          required:
                                          - devicePath
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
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
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                overhead:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                preemptionPolicy:
                                  type: string
                                priority:
                                  format: int32
                                  type: integer
                                priorityClassName:
                                  type: string
                                readinessGates:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                resourceClaims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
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
                                        required:
                                        - name
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    limits:
                                      additionalProperties:
                                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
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
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                schedulingGroup:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                securityContext:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                                  format: int64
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
                                        format: int64
                                        type: integer
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                topologySpreadConstraints:
                                  items:
                                    properties:
                                      topologyKey:
                                        type: string
                                      whenUnsatisfiable:
                                        type: string
                                    required:
                                    - topologyKey
                                    - whenUnsatisfiable
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - topologyKey
                                  - whenUnsatisfiable
                                  x-kubernetes-list-type: map
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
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
              rayClusterDeletionDelaySeconds:
                description: How long a replaced cluster stays, to finish its requests. The default is 60.
                format: int32
                minimum: 0.0
                type: integer
              serveConfigV2:
                description: >-
                  Ray Serve's configuration of the applications, as YAML. A change is applied to
                  the running cluster.
                type: string
              serveService:
                description: A Service to use as the base of the one that carries the applications' traffic.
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
                        format: int32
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
                              format: int32
                              type: integer
                            port:
                              format: int32
                              type: integer
                            protocol:
                              default: TCP
                              type: string
                            targetPort:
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
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      trafficDistribution:
                        type: string
                      type:
                        type: string
                    type: object
                  status:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              serviceUnhealthySecondThreshold:
                description: Accepted for old manifests. It has no effect.
                format: int32
                type: integer
              suspend:
                description: Takes the service down, clusters included, until it is resumed.
                type: boolean
              upgradeStrategy:
                description: How a change to `rayClusterConfig` is rolled out.
                properties:
                  clusterUpgradeOptions:
                    description: The steps of an incremental upgrade, which also needs autoscaling.
                    properties:
                      gatewayClassName:
                        description: The GatewayClass of the Gateway that splits traffic between the two clusters.
                        type: string
                      intervalSeconds:
                        description: The least time between two moves of traffic.
                        format: int32
                        type: integer
                      maxSurgePercent:
                        default: 100
                        description: >-
                          The share of full capacity that each step adds to the new cluster, from 0 to
                          100.
                        format: int32
                        type: integer
                      stepSizePercent:
                        description: The share of traffic that each step moves, from 0 to `maxSurgePercent`.
                        format: int32
                        type: integer
                    required:
                    - gatewayClassName
                    - intervalSeconds
                    - stepSizePercent
                    type: object
                  type:
                    description: "`NewCluster`, the default, switches all traffic once a new cluster is ready. `NewClusterWithIncrementalUpgrade` moves capacity and traffic to it in steps. `None` makes no new cluster."
                    type: string
                type: object
            required:
            - rayClusterConfig
            type: object
          status:
            description: What the operator last observed of the service.
            properties:
              activeServiceStatus:
                description: The cluster that serves now.
                properties:
                  applicationStatuses:
                    additionalProperties:
                      description: What Ray Serve reports of an application.
                      properties:
                        message:
                          description: Ray Serve's explanation of that state.
                          type: string
                        serveDeploymentStatuses:
                          additionalProperties:
                            description: What Ray Serve reports of a deployment.
                            properties:
                              message:
                                description: Ray Serve's explanation of that state.
                                type: string
                              status:
                                description: The deployment's state, such as UPDATING, HEALTHY or UNHEALTHY.
                                type: string
                            type: object
                          description: The application's deployments, by name.
                          type: object
                        status:
                          description: The application's state, such as DEPLOYING, RUNNING or DEPLOY_FAILED.
                          type: string
                      type: object
                    description: What Ray Serve reports of each application, by name.
                    type: object
                  lastTrafficMigratedTime:
                    description: In an incremental upgrade, when traffic was last moved.
                    format: date-time
                    type: string
                  rayClusterName:
                    description: The RayCluster's name.
                    type: string
                  rayClusterStatus:
                    description: A copy of the RayCluster's status.
                    properties:
                      availableWorkerReplicas:
                        description: The number of worker pods that are running.
                        format: int32
                        type: integer
                      conditions:
                        description: >-
                          Details of the cluster's state, such as HeadPodReady and RayClusterProvisioned.
                          Whatever waits says on what.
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
                      desiredCPU:
                        description: The CPU that the templates of the head and the wanted workers ask for.
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredGPU:
                        description: The GPUs that the templates of the head and the wanted workers ask for.
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredMemory:
                        description: The memory that the templates of the head and the wanted workers ask for.
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredTPU:
                        description: The TPUs that the templates of the head and the wanted workers ask for.
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredWorkerReplicas:
                        description: The number of worker pods wanted, over the groups that are not suspended.
                        format: int32
                        type: integer
                      endpoints:
                        additionalProperties:
                          type: string
                        description: "The head Service's ports by name: the node port where there is one, else the target port."
                        type: object
                      head:
                        description: Where the head is.
                        properties:
                          podIP:
                            description: The head pod's IP address.
                            type: string
                          podName:
                            description: The head pod's name.
                            type: string
                          serviceIP:
                            description: The head Service's IP address, or the pod's when the Service is headless.
                            type: string
                          serviceName:
                            description: The head Service's name.
                            type: string
                        type: object
                      lastUpdateTime:
                        description: When this status was last written.
                        format: date-time
                        type: string
                      maxWorkerReplicas:
                        description: The most worker pods that the groups allow.
                        format: int32
                        type: integer
                      minWorkerReplicas:
                        description: The fewest worker pods that the groups allow.
                        format: int32
                        type: integer
                      observedGeneration:
                        description: The `metadata.generation` that this status was computed from.
                        format: int64
                        type: integer
                      phase:
                        description: "How the cluster is now: Provisioning, Running, Updating, Degraded, Suspending, Suspended, Invalid, Terminating, or the reason that the head is not running, such as ImagePullBackOff or CrashLoopBackOff."
                        type: string
                      readyWorkerReplicas:
                        description: The number of worker pods that are running and ready.
                        format: int32
                        type: integer
                      reason:
                        description: Unused. The conditions give the reasons.
                        type: string
                      restarts:
                        description: Restarts of the head's Ray container, plus replacements of the head pod.
                        format: int32
                        type: integer
                      state:
                        description: >-
                          The last milestone reached, `ready` or `suspended`. It stays `ready` when pods
                          fail later; `phase` tells how the cluster is now.
                        type: string
                      stateTransitionTimes:
                        additionalProperties:
                          format: date-time
                          type: string
                        description: When each `state` was last entered.
                        type: object
                    type: object
                  targetCapacity:
                    description: >-
                      In an incremental upgrade, the percentage of full capacity that this cluster
                      should have.
                    format: int32
                    type: integer
                  trafficRoutedPercent:
                    description: In an incremental upgrade, the percentage of traffic that this cluster gets.
                    format: int32
                    type: integer
                type: object
              conditions:
                description: Details of the service's state, such as Ready and UpgradeInProgress.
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
              lastUpdateTime:
                description: When this status was last written.
                format: date-time
                type: string
              numServeEndpoints:
                description: The number of pods that are ready for the applications' traffic.
                format: int32
                type: integer
              observedGeneration:
                description: >-
                  The `metadata.generation` that this status was computed from. That change may
                  not be rolled out yet.
                format: int64
                type: integer
              pendingServiceStatus:
                description: The cluster that is being prepared to take over.
                properties:
                  applicationStatuses:
                    additionalProperties:
                      description: What Ray Serve reports of an application.
                      properties:
                        message:
                          description: Ray Serve's explanation of that state.
                          type: string
                        serveDeploymentStatuses:
                          additionalProperties:
                            description: What Ray Serve reports of a deployment.
                            properties:
                              message:
                                description: Ray Serve's explanation of that state.
                                type: string
                              status:
                                description: The deployment's state, such as UPDATING, HEALTHY or UNHEALTHY.
                                type: string
                            type: object
                          description: The application's deployments, by name.
                          type: object
                        status:
                          description: The application's state, such as DEPLOYING, RUNNING or DEPLOY_FAILED.
                          type: string
                      type: object
                    description: What Ray Serve reports of each application, by name.
                    type: object
                  lastTrafficMigratedTime:
                    description: In an incremental upgrade, when traffic was last moved.
                    format: date-time
                    type: string
                  rayClusterName:
                    description: The RayCluster's name.
                    type: string
                  rayClusterStatus:
                    description: A copy of the RayCluster's status.
                    properties:
                      availableWorkerReplicas:
                        description: The number of worker pods that are running.
                        format: int32
                        type: integer
                      conditions:
                        description: >-
                          Details of the cluster's state, such as HeadPodReady and RayClusterProvisioned.
                          Whatever waits says on what.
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
                      desiredCPU:
                        description: The CPU that the templates of the head and the wanted workers ask for.
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredGPU:
                        description: The GPUs that the templates of the head and the wanted workers ask for.
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredMemory:
                        description: The memory that the templates of the head and the wanted workers ask for.
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredTPU:
                        description: The TPUs that the templates of the head and the wanted workers ask for.
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredWorkerReplicas:
                        description: The number of worker pods wanted, over the groups that are not suspended.
                        format: int32
                        type: integer
                      endpoints:
                        additionalProperties:
                          type: string
                        description: "The head Service's ports by name: the node port where there is one, else the target port."
                        type: object
                      head:
                        description: Where the head is.
                        properties:
                          podIP:
                            description: The head pod's IP address.
                            type: string
                          podName:
                            description: The head pod's name.
                            type: string
                          serviceIP:
                            description: The head Service's IP address, or the pod's when the Service is headless.
                            type: string
                          serviceName:
                            description: The head Service's name.
                            type: string
                        type: object
                      lastUpdateTime:
                        description: When this status was last written.
                        format: date-time
                        type: string
                      maxWorkerReplicas:
                        description: The most worker pods that the groups allow.
                        format: int32
                        type: integer
                      minWorkerReplicas:
                        description: The fewest worker pods that the groups allow.
                        format: int32
                        type: integer
                      observedGeneration:
                        description: The `metadata.generation` that this status was computed from.
                        format: int64
                        type: integer
                      phase:
                        description: "How the cluster is now: Provisioning, Running, Updating, Degraded, Suspending, Suspended, Invalid, Terminating, or the reason that the head is not running, such as ImagePullBackOff or CrashLoopBackOff."
                        type: string
                      readyWorkerReplicas:
                        description: The number of worker pods that are running and ready.
                        format: int32
                        type: integer
                      reason:
                        description: Unused. The conditions give the reasons.
                        type: string
                      restarts:
                        description: Restarts of the head's Ray container, plus replacements of the head pod.
                        format: int32
                        type: integer
                      state:
                        description: >-
                          The last milestone reached, `ready` or `suspended`. It stays `ready` when pods
                          fail later; `phase` tells how the cluster is now.
                        type: string
                      stateTransitionTimes:
                        additionalProperties:
                          format: date-time
                          type: string
                        description: When each `state` was last entered.
                        type: object
                    type: object
                  targetCapacity:
                    description: >-
                      In an incremental upgrade, the percentage of full capacity that this cluster
                      should have.
                    format: int32
                    type: integer
                  trafficRoutedPercent:
                    description: In an incremental upgrade, the percentage of traffic that this cluster gets.
                    format: int32
                    type: integer
                type: object
              serviceStatus:
                description: "`Running` while the Ready condition is true, and otherwise absent."
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
  - additionalPrinterColumns:
    - jsonPath: .status.serviceStatus
      name: service status
      type: string
    - jsonPath: .status.numServeEndpoints
      name: num serve endpoints
      type: string
    deprecated: true
    deprecationWarning: ray.io/v1alpha1 RayService is deprecated; change apiVersion to ray.io/v1
    name: v1alpha1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              deploymentUnhealthySecondThreshold:
                format: int32
                type: integer
              excludeHeadPodFromServeSvc:
                type: boolean
              managedBy:
                type: string
                x-kubernetes-validations:
                - message: managedBy is immutable
                  rule: self == oldSelf
                - message: managedBy must be ray.io/kuberay-operator or kueue.x-k8s.io/multikueue
                  rule: self in ['ray.io/kuberay-operator', 'kueue.x-k8s.io/multikueue']
              rayClusterConfig:
                properties:
                  authOptions:
                    properties:
                      enableK8sTokenAuth:
                        type: boolean
                      mode:
                        enum:
                        - disabled
                        - token
                        type: string
                      secretName:
                        type: string
                    type: object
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
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          required:
                          - name
                          type: object
                        type: array
                      envFrom:
                        items:
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        type: array
                      idleTimeoutSeconds:
                        format: int32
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
                              required:
                              - name
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                            type: array
                            x-kubernetes-list-map-keys:
                            - name
                            x-kubernetes-list-type: map
                          limits:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      securityContext:
                        properties:
                          allowPrivilegeEscalation:
                            type: boolean
                          appArmorProfile:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          capabilities:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          privileged:
                            type: boolean
                          procMount:
                            type: string
                          readOnlyRootFilesystem:
                            type: boolean
                          runAsGroup:
                            format: int64
                            type: integer
                          runAsNonRoot:
                            type: boolean
                          runAsUser:
                            format: int64
                            type: integer
                          seLinuxOptions:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          seccompProfile:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          windowsOptions:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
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
                    properties:
                      backend:
                        enum:
                        - redis
                        - rocksdb
                        type: string
                        x-kubernetes-validations:
                        - message: gcsFaultToleranceOptions.backend is immutable
                          rule: self == oldSelf
                      externalStorageNamespace:
                        type: string
                      redisAddress:
                        type: string
                      redisPassword:
                        properties:
                          value:
                            type: string
                          valueFrom:
                            properties:
                              configMapKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              fieldRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              fileKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              resourceFieldRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              secretKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                        type: object
                      redisUsername:
                        properties:
                          value:
                            type: string
                          valueFrom:
                            properties:
                              configMapKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              fieldRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              fileKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              resourceFieldRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                              secretKeyRef:
                                type: object
                                x-kubernetes-map-type: atomic
                                x-kubernetes-preserve-unknown-fields: true
                            type: object
                        type: object
                      storage:
                        properties:
                          accessModes:
                            items:
                              type: string
                            type: array
                          claimName:
                            type: string
                          deletionPolicy:
                            enum:
                            - DeleteWithCluster
                            - Retain
                            type: string
                          size:
                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                            x-kubernetes-int-or-string: true
                          storageClassName:
                            type: string
                          subPath:
                            type: string
                        type: object
                    type: object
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
                                format: int32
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
                                      format: int32
                                      type: integer
                                    port:
                                      format: int32
                                      type: integer
                                    protocol:
                                      default: TCP
                                      type: string
                                    targetPort:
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              trafficDistribution:
                                type: string
                              type:
                                type: string
                            type: object
                          status:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      ingressOptions:
                        properties:
                          host:
                            type: string
                          path:
                            type: string
                          pathType:
                            enum:
                            - Exact
                            - Prefix
                            - ImplementationSpecific
                            type: string
                          tls:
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
                                format: int64
                                type: integer
                              affinity:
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
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    envFrom:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    livenessProbe:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            format: int32
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            format: int32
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
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    resizePolicy:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    securityContext:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    startupProbe:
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
                                        properties:
                                          devicePath:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              dnsPolicy:
                                type: string
                              enableServiceLinks:
                                type: boolean
                              ephemeralContainers:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              evictionResponders:
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              hostAliases:
                                items:
                                  properties:
                                    ip:
                                      type: string
                                  required:
                                  - ip
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    envFrom:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    image:
                                      type: string
                                    imagePullPolicy:
                                      type: string
                                    lifecycle:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    livenessProbe:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    name:
                                      type: string
                                    ports:
                                      items:
                                        properties:
                                          containerPort:
                                            format: int32
                                            type: integer
                                          hostIP:
                                            type: string
                                          hostPort:
                                            format: int32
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
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    resizePolicy:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                            x-kubernetes-preserve-unknown-fields: true
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    restartPolicyRules:
                                      items:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                    securityContext:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    startupProbe:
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
                                        properties:
                                          devicePath:
                                            type: string
                                        required:
                                        - devicePath
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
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
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              overhead:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              preemptionPolicy:
                                type: string
                              priority:
                                format: int32
                                type: integer
                              priorityClassName:
                                type: string
                              readinessGates:
                                items:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                              resourceClaims:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                                      required:
                                      - name
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - name
                                    x-kubernetes-list-type: map
                                  limits:
                                    additionalProperties:
                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                      x-kubernetes-int-or-string: true
                                    type: object
                                  requests:
                                    additionalProperties:
                                      pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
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
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              schedulingGroup:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                              securityContext:
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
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
                                format: int64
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
                                      format: int64
                                      type: integer
                                    value:
                                      type: string
                                  type: object
                                type: array
                              topologySpreadConstraints:
                                items:
                                  properties:
                                    topologyKey:
                                      type: string
                                    whenUnsatisfiable:
                                      type: string
                                  required:
                                  - topologyKey
                                  - whenUnsatisfiable
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - topologyKey
                                - whenUnsatisfiable
                                x-kubernetes-list-type: map
                              volumes:
                                items:
                                  properties:
                                    name:
                                      type: string
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                    properties:
                      collectorOptions:
                        properties:
                          env:
                            items:
                              properties:
                                name:
                                  type: string
                                value:
                                  type: string
                                valueFrom:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - name
                              type: object
                            type: array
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
                                  required:
                                  - name
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              limits:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                additionalProperties:
                                  pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                            type: object
                        type: object
                    type: object
                  idleSuspend:
                    type: boolean
                  idleTerminationOptions:
                    properties:
                      policy:
                        enum:
                        - Suspend
                        - Delete
                        type: string
                      timeoutSeconds:
                        format: int32
                        type: integer
                    required:
                    - timeoutSeconds
                    type: object
                  managedBy:
                    type: string
                    x-kubernetes-validations:
                    - message: managedBy is immutable
                      rule: self == oldSelf
                    - message: managedBy must be ray.io/kuberay-operator or kueue.x-k8s.io/multikueue
                      rule: self in ['ray.io/kuberay-operator', 'kueue.x-k8s.io/multikueue']
                  networkPolicy:
                    properties:
                      head:
                        properties:
                          egressRules:
                            items:
                              properties:
                                ports:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                to:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              type: object
                            type: array
                          ingressRules:
                            items:
                              properties:
                                from:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                ports:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              type: object
                            type: array
                        type: object
                      mode:
                        default: DenyAll
                        enum:
                        - DenyAll
                        - DenyAllIngress
                        - DenyAllEgress
                        type: string
                      worker:
                        properties:
                          egressRules:
                            items:
                              properties:
                                ports:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                to:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              type: object
                            type: array
                          ingressRules:
                            items:
                              properties:
                                from:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                ports:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                              type: object
                            type: array
                        type: object
                      workerGroups:
                        items:
                          properties:
                            egressRules:
                              items:
                                properties:
                                  ports:
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  to:
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                type: object
                              type: array
                            groupName:
                              type: string
                            ingressRules:
                              items:
                                properties:
                                  from:
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
                                    type: array
                                  ports:
                                    items:
                                      type: object
                                      x-kubernetes-preserve-unknown-fields: true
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
                    type: string
                  suspend:
                    type: boolean
                  tlsOptions:
                    properties:
                      enabled:
                        type: boolean
                    type: object
                  upgradeStrategy:
                    properties:
                      maxUnavailable:
                        x-kubernetes-int-or-string: true
                      type:
                        enum:
                        - Recreate
                        - None
                        - RollingUpdate
                        type: string
                    type: object
                  workerGroupSpecs:
                    default: []
                    items:
                      properties:
                        groupName:
                          type: string
                        idleTimeoutSeconds:
                          format: int32
                          type: integer
                        labels:
                          additionalProperties:
                            type: string
                          type: object
                        maxReplicas:
                          default: 2147483647
                          format: int32
                          type: integer
                        minReplicas:
                          default: 0
                          format: int32
                          type: integer
                        numOfHosts:
                          default: 1
                          format: int32
                          type: integer
                        priority:
                          default: 0
                          format: int32
                          type: integer
                        rayStartParams:
                          additionalProperties:
                            type: string
                          default: {}
                          type: object
                        replicas:
                          default: 0
                          format: int32
                          type: integer
                        resources:
                          additionalProperties:
                            type: string
                          type: object
                        scaleStrategy:
                          properties:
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
                                  format: int64
                                  type: integer
                                affinity:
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
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      envFrom:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        type: string
                                      lifecycle:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      livenessProbe:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              format: int32
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              format: int32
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
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resizePolicy:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          limits:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      securityContext:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      startupProbe:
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
                                          properties:
                                            devicePath:
                                              type: string
                                          required:
                                          - devicePath
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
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
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                dnsPolicy:
                                  type: string
                                enableServiceLinks:
                                  type: boolean
                                ephemeralContainers:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                evictionResponders:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                hostAliases:
                                  items:
                                    properties:
                                      ip:
                                        type: string
                                    required:
                                    - ip
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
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
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                          required:
                                          - name
                                          type: object
                                        type: array
                                        x-kubernetes-list-map-keys:
                                        - name
                                        x-kubernetes-list-type: map
                                      envFrom:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      image:
                                        type: string
                                      imagePullPolicy:
                                        type: string
                                      lifecycle:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      livenessProbe:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      name:
                                        type: string
                                      ports:
                                        items:
                                          properties:
                                            containerPort:
                                              format: int32
                                              type: integer
                                            hostIP:
                                              type: string
                                            hostPort:
                                              format: int32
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
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      resizePolicy:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      resources:
                                        properties:
                                          claims:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                              required:
                                              - name
                                              type: object
                                              x-kubernetes-preserve-unknown-fields: true
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          limits:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                          requests:
                                            additionalProperties:
                                              pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                              x-kubernetes-int-or-string: true
                                            type: object
                                        type: object
                                      restartPolicy:
                                        type: string
                                      restartPolicyRules:
                                        items:
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
                                        type: array
                                      securityContext:
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      startupProbe:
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
                                          properties:
                                            devicePath:
                                              type: string
                                          required:
                                          - devicePath
                                          type: object
                                          x-kubernetes-preserve-unknown-fields: true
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
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                overhead:
                                  additionalProperties:
                                    pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                preemptionPolicy:
                                  type: string
                                priority:
                                  format: int32
                                  type: integer
                                priorityClassName:
                                  type: string
                                readinessGates:
                                  items:
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                resourceClaims:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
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
                                        required:
                                        - name
                                        type: object
                                        x-kubernetes-preserve-unknown-fields: true
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    limits:
                                      additionalProperties:
                                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    requests:
                                      additionalProperties:
                                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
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
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                schedulingGroup:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
                                securityContext:
                                  type: object
                                  x-kubernetes-preserve-unknown-fields: true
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
                                  format: int64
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
                                        format: int64
                                        type: integer
                                      value:
                                        type: string
                                    type: object
                                  type: array
                                topologySpreadConstraints:
                                  items:
                                    properties:
                                      topologyKey:
                                        type: string
                                      whenUnsatisfiable:
                                        type: string
                                    required:
                                    - topologyKey
                                    - whenUnsatisfiable
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - topologyKey
                                  - whenUnsatisfiable
                                  x-kubernetes-list-type: map
                                volumes:
                                  items:
                                    properties:
                                      name:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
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
              rayClusterDeletionDelaySeconds:
                format: int32
                minimum: 0.0
                type: integer
              serveConfigV2:
                type: string
              serveService:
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
                        format: int32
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
                              format: int32
                              type: integer
                            port:
                              format: int32
                              type: integer
                            protocol:
                              default: TCP
                              type: string
                            targetPort:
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
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      trafficDistribution:
                        type: string
                      type:
                        type: string
                    type: object
                  status:
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                type: object
              serviceUnhealthySecondThreshold:
                format: int32
                type: integer
              suspend:
                type: boolean
              upgradeStrategy:
                properties:
                  clusterUpgradeOptions:
                    properties:
                      gatewayClassName:
                        type: string
                      intervalSeconds:
                        format: int32
                        type: integer
                      maxSurgePercent:
                        default: 100
                        format: int32
                        type: integer
                      stepSizePercent:
                        format: int32
                        type: integer
                    required:
                    - gatewayClassName
                    - intervalSeconds
                    - stepSizePercent
                    type: object
                  type:
                    type: string
                type: object
            required:
            - rayClusterConfig
            type: object
          status:
            properties:
              activeServiceStatus:
                properties:
                  applicationStatuses:
                    additionalProperties:
                      properties:
                        message:
                          type: string
                        serveDeploymentStatuses:
                          additionalProperties:
                            properties:
                              message:
                                type: string
                              status:
                                type: string
                            type: object
                          type: object
                        status:
                          type: string
                      type: object
                    type: object
                  lastTrafficMigratedTime:
                    format: date-time
                    type: string
                  rayClusterName:
                    type: string
                  rayClusterStatus:
                    properties:
                      availableWorkerReplicas:
                        format: int32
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
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredGPU:
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredMemory:
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredTPU:
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredWorkerReplicas:
                        format: int32
                        type: integer
                      endpoints:
                        additionalProperties:
                          type: string
                        type: object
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
                        format: int32
                        type: integer
                      minWorkerReplicas:
                        format: int32
                        type: integer
                      observedGeneration:
                        format: int64
                        type: integer
                      phase:
                        type: string
                      readyWorkerReplicas:
                        format: int32
                        type: integer
                      reason:
                        type: string
                      restarts:
                        format: int32
                        type: integer
                      state:
                        type: string
                      stateTransitionTimes:
                        additionalProperties:
                          format: date-time
                          type: string
                        type: object
                    type: object
                  targetCapacity:
                    format: int32
                    type: integer
                  trafficRoutedPercent:
                    format: int32
                    type: integer
                type: object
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
              lastUpdateTime:
                format: date-time
                type: string
              numServeEndpoints:
                format: int32
                type: integer
              observedGeneration:
                format: int64
                type: integer
              pendingServiceStatus:
                properties:
                  applicationStatuses:
                    additionalProperties:
                      properties:
                        message:
                          type: string
                        serveDeploymentStatuses:
                          additionalProperties:
                            properties:
                              message:
                                type: string
                              status:
                                type: string
                            type: object
                          type: object
                        status:
                          type: string
                      type: object
                    type: object
                  lastTrafficMigratedTime:
                    format: date-time
                    type: string
                  rayClusterName:
                    type: string
                  rayClusterStatus:
                    properties:
                      availableWorkerReplicas:
                        format: int32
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
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredGPU:
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredMemory:
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredTPU:
                        pattern: ^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$
                        x-kubernetes-int-or-string: true
                      desiredWorkerReplicas:
                        format: int32
                        type: integer
                      endpoints:
                        additionalProperties:
                          type: string
                        type: object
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
                        format: int32
                        type: integer
                      minWorkerReplicas:
                        format: int32
                        type: integer
                      observedGeneration:
                        format: int64
                        type: integer
                      phase:
                        type: string
                      readyWorkerReplicas:
                        format: int32
                        type: integer
                      reason:
                        type: string
                      restarts:
                        format: int32
                        type: integer
                      state:
                        type: string
                      stateTransitionTimes:
                        additionalProperties:
                          format: date-time
                          type: string
                        type: object
                    type: object
                  targetCapacity:
                    format: int32
                    type: integer
                  trafficRoutedPercent:
                    format: int32
                    type: integer
                type: object
              serviceStatus:
                type: string
            type: object
        type: object
    served: true
    storage: false
    subresources:
      status: {}
