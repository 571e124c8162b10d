"""An operator as teams write them. Its daemon is enough to make kopf add a finalizer."""

import kopf


@kopf.daemon("cluster.ray.io", "rayclusters")
@kopf.daemon("example.com", "widgets")
async def keep_watch(stopped: kopf.DaemonStopped, **_: object) -> None:
    await stopped.wait()
