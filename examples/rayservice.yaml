# A Ray Serve application at http://greeter-serve-svc:8000.
# Change the greeting, and the running cluster is updated. Change RELEASE, and a new cluster takes over.
apiVersion: v1
kind: ConfigMap
metadata:
  name: greeter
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
  name: greeter
spec:
  serveConfigV2: |
    applications:
      - name: greeter
        import_path: greeter:app
        deployments:
          - name: Greeter
            num_replicas: 1
            ray_actor_options: { num_cpus: 0.5 }
            user_config: { greeting: Hello }
  rayClusterConfig:
    rayVersion: "2.61.0"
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
              configMap: { name: greeter }
    workerGroupSpecs:
      - groupName: cpu
        replicas: 1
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
