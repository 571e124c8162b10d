# Stand-ins for the Gateway API's CRDs: the kinds that Traefik watches, with no validation,
# and with only the defaults that a Gateway implementation takes for granted.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gateways.gateway.networking.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, for tests" }
spec:
  group: gateway.networking.k8s.io
  names: { kind: Gateway, plural: gateways }
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          <<: &open { type: object, x-kubernetes-preserve-unknown-fields: true }
          properties:
            spec:
              <<: *open
              properties:
                listeners:
                  type: array
                  items:
                    <<: *open
                    properties:
                      allowedRoutes: { <<: *open, default: { namespaces: { from: Same } } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: httproutes.gateway.networking.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, for tests" }
spec:
  group: gateway.networking.k8s.io
  names: { kind: HTTPRoute, plural: httproutes }
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          <<: &open { type: object, x-kubernetes-preserve-unknown-fields: true }
          properties:
            spec:
              <<: *open
              properties:
                parentRefs:
                  type: array
                  items:
                    <<: *open
                    properties:
                      group: { type: string, default: gateway.networking.k8s.io }
                      kind: { type: string, default: Gateway }
                rules:
                  type: array
                  items:
                    <<: *open
                    properties:
                      matches:
                        type: array
                        items: *open
                        default: [{ path: { type: PathPrefix, value: / } }]
                      backendRefs:
                        type: array
                        items:
                          <<: *open
                          properties:
                            group: { type: string, default: "" }
                            kind: { type: string, default: Service }
                            weight: { type: integer, default: 1 }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: gatewayclasses.gateway.networking.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, for tests" }
spec:
  group: gateway.networking.k8s.io
  names: { kind: GatewayClass, plural: gatewayclasses }
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: true
      subresources: { status: {} }
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: grpcroutes.gateway.networking.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, for tests" }
spec:
  group: gateway.networking.k8s.io
  names: { kind: GRPCRoute, plural: grpcroutes }
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tlsroutes.gateway.networking.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, for tests" }
spec:
  group: gateway.networking.k8s.io
  names: { kind: TLSRoute, plural: tlsroutes }
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backendtlspolicies.gateway.networking.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, for tests" }
spec:
  group: gateway.networking.k8s.io
  names: { kind: BackendTLSPolicy, plural: backendtlspolicies }
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: referencegrants.gateway.networking.k8s.io
  annotations: { api-approved.kubernetes.io: "unapproved, for tests" }
spec:
  group: gateway.networking.k8s.io
  names: { kind: ReferenceGrant, plural: referencegrants }
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
    - name: v1beta1
      served: true
      storage: false
      schema: { openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true } }
