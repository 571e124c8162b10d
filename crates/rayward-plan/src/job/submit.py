"""Submits a job unless Ray has had it, and prints its log until it ends."""

import asyncio
import functools
import json
import os
import re
import shlex
import signal
import sys
import threading
import time
from typing import Any, Callable, Dict, Optional, Tuple
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

# Process 1 ignores a signal that it does not handle.
signal.signal(signal.SIGTERM, lambda *_: os._exit(143))

ORDER = json.loads(sys.argv[1])
# A sidecar starts before Ray does, and ends with its pod.
PATIENCE_SECONDS = float("inf") if "//127.0.0.1:" in ORDER["address"] else 300
ID = ORDER["request"]["submission_id"]
VARIABLES = {name: os.environ[name] for name in ORDER["variables"] if name in os.environ}
HEADERS = json.loads(os.environ.get("RAY_JOB_HEADERS") or "{}") or {}
JOB = "/api/jobs/" + quote(ID, safe="")
SHORT_LOG = 1_000_000
PRINTING = threading.Lock()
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


@functools.lru_cache(maxsize=None)
def sdk() -> Any:
    """Importing Ray takes seconds, so a job that needs nothing of it is submitted first."""
    from ray.job_submission import JobSubmissionClient

    return JobSubmissionClient(ORDER["address"], headers=dict(HEADERS))


def access() -> Tuple[str, Dict[str, str]]:
    """The dashboard's address and headers. Ray's client knows the rarer ways to give them."""
    wants_token = os.environ.get("RAY_AUTH_MODE", "").lower() not in ("", "disabled")
    token = os.environ.get("RAY_AUTH_TOKEN", "").strip()
    if (wants_token and not token) or HEADERS or {"RAY_ADDRESS", "RAY_API_SERVER_ADDRESS"} & set(os.environ):
        return sdk()._address, sdk()._headers
    return ORDER["address"], {"Authorization": "Bearer " + token} if wants_token else {}


def call(path: str, body: Any = None, limit: Optional[int] = None) -> Optional[Dict[str, Any]]:
    address, headers = access()
    data = body and json.dumps(body).encode()
    try:
        with urlopen(Request(address + path, data, {"Content-Type": "application/json", **headers}), timeout=60) as answer:
            return json.loads(answer.read(limit))
    except HTTPError as error:
        if error.code == 404 and not body:
            return None
        raise RuntimeError(f"Ray answered with code {error.code}: {error.read().decode(errors='replace')}") from None


def job() -> Optional[Dict[str, Any]]:
    return call(JOB)


def expanded(value: Any, pattern: str = r"\$\((\w+)\)|\$\{(\w+)\}|\$(\w+)") -> Any:
    if isinstance(value, str):
        return re.sub(pattern, lambda it: VARIABLES.get(it[it.lastindex], it[0]), value)
    if isinstance(value, dict):
        return {key: expanded(item) for key, item in value.items()}
    return [expanded(item) for item in value] if isinstance(value, list) else value


def entrypoint() -> str:
    text = ORDER["request"]["entrypoint"]
    # Until it took up shlex, Ray's command dropped a level of quoting, and manifests allow for that.
    if ORDER["unescapedEntrypoint"]:
        from ray.dashboard.modules.job import cli

        text = text if hasattr(cli, "shlex") else ORDER["unescapedEntrypoint"]
    used = [name for name in VARIABLES if re.search(r"\$\{?" + name + r"\b", text)]
    settings = "".join(f"{name}={shlex.quote(VARIABLES[name])}; " for name in used)
    return settings + expanded(text, r"\$\((\w+)\)")


def submit() -> None:
    if job() is not None:
        return
    if ORDER["session"] and ORDER["session"] != (call("/api/version") or {}).get("session_name"):
        return
    request = {**expanded(ORDER["request"]), "entrypoint": entrypoint(), "submission_id": ID}
    ORDER["session"] = ORDER["session"] or (call("/api/version") or {}).get("session_name")
    runtime_env = request.get("runtime_env", {})
    variables = runtime_env.get("env_vars", {})
    try:
        if set(runtime_env) <= {"env_vars"} and isinstance(variables, dict) and all(isinstance(it, str) for it in variables.values()):
            call("/api/jobs/", request)
        else:
            # Ray's client checks a runtime environment, and uploads the local files that it names.
            sdk().submit_job(**request)
    except RuntimeError:
        # An earlier try may have got through only now, and Ray calls this one a bad request.
        if job() is None:
            raise
    print(f"Job '{ID}' submitted successfully")


def show(text: str, offset: int) -> None:
    """Prints the part of a piece of the log that has not been printed."""
    global printed
    with PRINTING:
        print(text[max(printed - offset, 0) :], end="", flush=True)
        printed = max(printed, offset + len(text))


async def stream_log() -> None:
    offset = 0
    async for text in sdk().tail_job_logs(ID):
        show(text, offset)
        offset += len(text)


def print_log() -> None:
    try:
        asyncio.run(stream_log())
    except Exception as error:
        print(f"The log was cut off: {error}", file=sys.stderr)


def print_short_log() -> bool:
    """Ray's stream ends seconds after its job, so the rest of a short log is fetched without it."""
    try:
        show(call(JOB + "/logs", limit=2 * SHORT_LOG)["logs"], 0)
    except Exception:
        return False
    return True


def finish(message: str, code: int) -> None:
    with PRINTING:
        print(message, flush=True)
        os._exit(code)


patiently(submit)
found, began, reader = patiently(job), time.monotonic(), threading.Thread()
was_unfinished = False
while found is not None and found["status"] in ("PENDING", "RUNNING"):
    was_unfinished = True
    if found["status"] == "RUNNING" and not reader.is_alive():
        reader = threading.Thread(target=print_log, daemon=True)
        reader.start()
    time.sleep(min(0.2 + (time.monotonic() - began) / 20, 2))
    found = patiently(job)
if found is None:
    # To fail here would bring another pod, and the operator decides what follows.
    finish(f"Ray has lost its state, and job '{ID}' with it. It is not submitted again.", 0)
if not (was_unfinished and printed < SHORT_LOG and print_short_log()):
    reader.join() if reader.is_alive() else print_log()
finish(f"Job '{ID}' {found['status'].lower()}", int(found["status"] == "FAILED" and ORDER["exitsWithJob"]))
