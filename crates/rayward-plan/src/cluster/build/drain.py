"""Drains this Ray node, and returns when it is idle or the time is up."""
import glob, os, signal, socket, sys, threading, time

raylet, seconds, patience = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
end, last_contact = time.time() + seconds, time.time()


def read(path: str) -> "list[str]":
    try:
        with open(path, errors="replace") as file:
            return file.read().split("\0")
    except OSError:
        return [""]


def drain() -> None:
    from ray._raylet import GcsClient
    gcs, node = GcsClient(address=address), flags.get("--node_id")
    if not node:
        from ray.core.generated.autoscaler_pb2 import GetClusterStatusReply
        nodes = GetClusterStatusReply.FromString(gcs.get_cluster_status()).cluster_resource_state.node_states
        node = next(n.node_id.hex() for n in nodes if n.instance_id == os.environ["RAY_CLOUD_INSTANCE_ID"] and n.status != 2)
    request = (node, 2, "The pod is terminating.")
    try:
        gcs.drain_node(*request, int(end * 1000))
    except TypeError:
        gcs.drain_node(*request)


def drain_until_accepted() -> None:
    while True:
        try:
            return drain()
        except Exception:
            time.sleep(1)


def is_busy() -> bool:
    titles = (read(path)[0] for path in glob.glob("/proc/[0-9]*/cmdline"))
    return any(t.startswith("ray::") and not t.startswith(("ray::IDLE", "ray::DashboardAgent", "ray::RuntimeEnvAgent")) for t in titles)


flags = dict(word.partition("=")[::2] for word in read(raylet + "/cmdline"))
os.environ.update(word.split("=", 1) for word in read(raylet + "/environ") if "=" in word[1:])
address = flags["--gcs-address"]
host, _, port = address.rpartition(":")
parent = read(raylet + "/stat")[0].rpartition(")")[2].split()[1]
threading.Thread(target=drain_until_accepted, daemon=True).start()
while time.time() < end and read(raylet + "/cmdline")[0]:
    try:
        socket.create_connection((host.strip("[]"), int(port)), 2).close()
        last_contact = time.time()
    except OSError:
        if time.time() - last_contact > patience or not is_busy():
            break
    time.sleep(0.5)
# `ray start --block` outlives its raylet, and a wrapper script may not pass SIGTERM on.
if parent != "1" and "--block" in read("/proc/%s/cmdline" % parent):
    os.kill(int(parent), signal.SIGTERM)
os._exit(0)
