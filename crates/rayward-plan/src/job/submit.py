"""Submits a job unless Ray has had it, and prints its log until it ends."""

import asyncio
import json
import os
import re
import shlex
import signal
import sys
import time
from typing import Any, Callable, Dict, Optional
from urllib.parse import quote

# Process 1 ignores a signal that it does not handle, and importing Ray takes a while.
signal.signal(signal.SIGTERM, lambda *_: os._exit(143))

from ray.dashboard.modules.job import cli
from ray.job_submission import JobSubmissionClient

ORDER = json.loads(sys.argv[1])
# A sidecar starts before Ray does, and ends with its pod.
PATIENCE_SECONDS = float("inf") if "//127.0.0.1:" in ORDER["address"] else 300
ID = ORDER["request"]["submission_id"]
VARIABLES = {name: os.environ[name] for name in ORDER["variables"] if name in os.environ}
printed = 0


def patiently(step: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return step()
        except Exception as error:
            is_refusal = isinstance(error, (TypeError, ValueError)) or "code 400" in str(error)
            if is_refusal or time.monotonic() > deadline:
                raise
            print(f"Waiting for Ray at {ORDER['address']}: {error}", file=sys.stderr)
            time.sleep(1)


def get(path: str) -> Optional[Dict[str, Any]]:
    answer = client._do_request("GET", path, timeout=30)
    if answer.status_code == 404:
        return None
    answer.raise_for_status()
    return answer.json()


def job() -> Optional[Dict[str, Any]]:
    return get("/api/jobs/" + quote(ID, safe=""))


def expanded(value: Any, pattern: str = r"\$\((\w+)\)|\$\{(\w+)\}|\$(\w+)") -> Any:
    if isinstance(value, str):
        return re.sub(pattern, lambda it: VARIABLES.get(it[it.lastindex], it[0]), value)
    if isinstance(value, dict):
        return {key: expanded(item) for key, item in value.items()}
    return [expanded(item) for item in value] if isinstance(value, list) else value


def entrypoint() -> str:
    text = ORDER["request"]["entrypoint"]
    # Until it took up shlex, Ray's command dropped a level of quoting, and manifests allow for that.
    if not hasattr(cli, "shlex"):
        text = ORDER["unescapedEntrypoint"] or text
    used = [name for name in VARIABLES if re.search(r"\$\{?" + name + r"\b", text)]
    settings = "".join(f"{name}={shlex.quote(VARIABLES[name])}; " for name in used)
    return settings + expanded(text, r"\$\((\w+)\)")


def submit() -> None:
    if job() is not None:
        return
    if ORDER["session"] and ORDER["session"] != (get("/api/version") or {}).get("session_name"):
        return
    request = {**expanded(ORDER["request"]), "entrypoint": entrypoint(), "submission_id": ID}
    ORDER["session"] = ORDER["session"] or (get("/api/version") or {}).get("session_name")
    try:
        client.submit_job(**request)
    except RuntimeError:
        # An earlier try may have got through only now, and Ray calls this one a bad request.
        if job() is None:
            raise
    print(f"Job '{ID}' submitted successfully")


async def print_log() -> None:
    global printed
    received = 0
    # Each connection starts from the first line again.
    async for text in client.tail_job_logs(ID):
        print(text[max(printed - received, 0) :], end="")
        received += len(text)
        printed = max(printed, received)


headers = json.loads(os.environ.get("RAY_JOB_HEADERS") or "null")
client = patiently(lambda: JobSubmissionClient(ORDER["address"], headers=headers))
patiently(submit)
found = patiently(job)
while found is not None:
    try:
        asyncio.run(print_log())
    except Exception as error:
        print(f"The log was cut off: {error}", file=sys.stderr)
    found = patiently(job)
    if found is not None and found["status"] in ("SUCCEEDED", "FAILED", "STOPPED"):
        print(f"Job '{ID}' {found['status'].lower()}")
        sys.exit(int(found["status"] == "FAILED" and ORDER["exitsWithJob"]))
    time.sleep(1)
# To fail here would bring another pod, and the operator decides what follows.
print(f"Ray has lost its state, and job '{ID}' with it. It is not submitted again.")
