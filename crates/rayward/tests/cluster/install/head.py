"""Stands in for a head: keeps a key in Redis, and answers for Ray's dashboard and Serve proxy."""

import json
import os
import signal
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

jobs: dict[str, str] = {}
applications: dict[str, Any] = {}


def store(key: str) -> None:
    host, port = os.environ["RAY_REDIS_ADDRESS"].split(":")
    with socket.create_connection((host, int(port))) as redis, redis.makefile("rw") as stream:
        stream.write(f"AUTH {os.environ['REDIS_PASSWORD']}\r\nHSET {key} field value\r\n")
        stream.flush()
        stream.readline(), stream.readline()


def stop(job: str) -> None:
    store(f"stopped:{job}")
    jobs[job] = "STOPPED"


class Ray(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        job = self.path.removeprefix("/api/jobs/")
        if job != self.path:
            self.answer({"status": jobs.get(job)}, 200 if job in jobs else 404)
        else:
            self.answer({"applications": applications})

    def do_PUT(self) -> None:
        for config in self.body()["applications"]:
            status = "DEPLOY_FAILED" if config["import_path"] == "broken:app" else "RUNNING"
            applications[config["name"]] = {"status": status, "deployed_app_config": config, "deployments": {}}
        self.answer({})

    def do_POST(self) -> None:
        body = self.body()
        if self.path.endswith("/stop"):
            threading.Timer(2, stop, [self.path.split("/")[-2]]).start()
        else:
            jobs[body["submission_id"]] = {"true": "SUCCEEDED", "false": "FAILED"}.get(body["entrypoint"], "RUNNING")
        self.answer({})

    def body(self) -> Any:
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def answer(self, body: Any, code: int = 200) -> None:
        self.send_response(code)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_: Any) -> None:
        pass


# Like Ray it takes a while to end, and whoever fails to wait for that finds its key still there.
signal.signal(signal.SIGTERM, lambda *_: threading.Timer(int(os.environ["LINGER"]), os._exit, [0]).start())
store(f"RAY{os.environ['RAY_external_storage_namespace']}@KV")
threading.Thread(target=ThreadingHTTPServer(("", 8000), Ray).serve_forever).start()
ThreadingHTTPServer(("", 8265), Ray).serve_forever()
