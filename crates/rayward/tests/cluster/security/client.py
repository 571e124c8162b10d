"""Calls Ray from inside its head, and prints what came of each attempt."""

import os
import socket
import ssl
import sys
import urllib.error
import urllib.request

import ray


def greet_gcs(show_certificate: bool) -> str:
    context = ssl.create_default_context(cafile=os.environ["RAY_TLS_CA_CERT"])
    context.set_alpn_protocols(["h2"])
    if show_certificate:
        context.load_cert_chain(os.environ["RAY_TLS_SERVER_CERT"], os.environ["RAY_TLS_SERVER_KEY"])
    with socket.create_connection(("127.0.0.1", 6379), timeout=60) as plain:
        try:
            # An HTTP/2 server speaks first, to a client that it accepts.
            with context.wrap_socket(plain, server_hostname="localhost") as secured:
                return "accepted" if secured.recv(1) else "refused"
        except (ssl.SSLError, ConnectionError):
            return "refused"


def list_jobs(token: str) -> int:
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request("http://localhost:8265/api/jobs/", headers=headers)
    try:
        return urllib.request.urlopen(request, timeout=60).status
    except urllib.error.HTTPError as error:
        return error.code


ray.init(log_to_driver=False)
task = ray.remote(num_cpus=1)(lambda: socket.gethostname())
print("task on", ray.get(task.remote(), timeout=90))
print("certificate", greet_gcs(True))
print("no certificate", greet_gcs(False))
print("tokens", *(list_jobs(token) for token in sys.argv[1:]))
