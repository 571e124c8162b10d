# A Ray Serve application behind the Gateway "gradual-gateway". It needs the Gateway API's CRDs, and an
# implementation with the GatewayClass named below.
# Change RELEASE, and traffic moves to a new cluster in steps. Change it back meanwhile, and traffic returns.
apiVersion: v1
kind: ConfigMap
metadata:
  name: gradual
data:
  greeter.py: |
    import asyncio
    import os
    import socket

    from ray import serve
    from starlette.requests import Request


    @serve.deployment
    class Greeter:
        greeting = ""

        def reconfigure(self, config: dict[str, str]) -> None:
            self.greeting = config["greeting"]

        async def __call__(self, request: Request) -> dict[str, str]:
            await asyncio.sleep(0.05)  # Stands for a model's work.
            return {"greeting": self.greeting, "release": os.environ["RELEASE"], "pod": socket.gethostname()}


    app = Greeter.bind()
---
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: gradual
spec:
  upgradeStrategy:
    type: NewClusterWithIncrementalUpgrade
    clusterUpgradeOptions:
      gatewayClassName: traefik
      maxSurgePercent: 50
      stepSizePercent: 25
      intervalSeconds: 30
  serveConfigV2: |
    applications:
      - name: greeter
        import_path: greeter:app
        deployments:
          - name: Greeter
            num_replicas: 2
            ray_actor_options: { num_cpus: 0.5 }
            user_config: { greeting: Hello }
  rayClusterConfig:
    rayVersion: "2.61.0"
    enableInTreeAutoscaling: true
    headGroupSpec:
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          containers:
            - name: head
              image: rayproject/ray:2.61.0
              env: &env
                - { name: RELEASE, value: "1" }
                - { name: PYTHONPATH, value: /opt/app }
              volumeMounts: &mounts
                - { name: app, mountPath: /opt/app }
              resources:
                requests: { cpu: 500m, memory: 3Gi }
                limits: { memory: 3Gi }
          volumes: &volumes
            - name: app
              configMap: { name: gradual }
    workerGroupSpecs:
      - groupName: cpu
        minReplicas: 0
        maxReplicas: 2
        template:
          spec:
            containers:
              - name: worker
                image: rayproject/ray:2.61.0
                env: *env
                volumeMounts: *mounts
                resources:
                  requests: { cpu: "1", memory: 2Gi }
                  limits: { memory: 2Gi }
            volumes: *volumes
