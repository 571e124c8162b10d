"""Erases one storage namespace of Ray's from Redis, for Rayward's cleanup Job.

It follows the rules of the Rust client beside it, and one table of tests covers both. It needs
only Python 3.8. It must hold no dollar sign, which Kubernetes would expand, and it prints only
fixed text, never a credential or a server's words.
"""

from __future__ import annotations

import contextlib
import enum
import ipaddress
import json
import os
import re
import socket
import ssl
import sys
import tempfile
import time
from typing import Any, Iterator, Sequence

MARKERS = b"RAYWARD:markers"
CONNECT_SECONDS = 5
COMMAND_SECONDS = 10

# The server is not trusted, so everything that it controls has a bound.
MOST_BYTES = 16 << 20
LONGEST_KEPT = 64 << 10
LONGEST_LINE = LONGEST_NAMESPACE = 4 << 10
DEEPEST = 8
MOST_PAGES = 1_000_000
MOST_REDIRECTS = 4
MOST_PRIMARIES = 128

BARRED = """0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 224.0.0.0/4 255.255.255.255 100.100.100.200
    168.63.129.16 192.0.0.192 fe80::/10 ff00::/8 fd00:ec2::/96 fd00:c1::/96 fd20:ce::/96""".split()
ENDING_IN_IPV4 = "::/96 ::ffff:0:0/96 ::ffff:0:0:0/96 64:ff9b::/32".split()
UNSETTLED = b"MOVED ASK BUSY CLUSTERDOWN LOADING MASTERDOWN READONLY TRYAGAIN".split()


class Exit(enum.IntEnum):
    """As job.rs reads them. From BAD_ORDER on, each promises that nothing was deleted."""

    ERASED = 0
    UNKNOWN = 1
    IN_USE_ELSEWHERE = 64
    BAD_ORDER = 65
    OUT_OF_TIME = 66
    NO_CONNECTION = 67
    BARRED_ADDRESS = 68
    TLS_FAILED = 69
    UNTRUSTED_CERTIFICATE = 70
    LOGIN_FAILED = 71
    DENIED = 72
    MARKERS_DENIED = 73
    NO_PRIMARY = 74
    BAD_ANSWER = 75


class Stop(Exception):
    def __init__(self, cause: Exit) -> None:
        self.cause = cause


class Refusal(Stop):
    """An error reply."""

    def __init__(self, text: bytes) -> None:
        self.code = text.split(b" ")[0]
        self.no_password_set = b"without any password" in text or b"no password is set" in text
        if self.code in (b"NOAUTH", b"WRONGPASS", b"DENIED") or b"invalid password" in text:
            super().__init__(Exit.LOGIN_FAILED)
        elif self.code == b"NOPERM":
            super().__init__(Exit.DENIED)
        else:
            super().__init__(Exit.NO_PRIMARY if self.code in UNSETTLED else Exit.BAD_ANSWER)


def require(condition: object, cause: Exit = Exit.BAD_ANSWER) -> None:
    if not condition:
        raise Stop(cause)


def is_remote(text: str) -> bool:
    address = ipaddress.ip_address(text.split("%")[0])
    if any(address in ipaddress.ip_network(network) for network in ENDING_IN_IPV4):
        address = ipaddress.IPv4Address(address.packed[-4:])
    address = getattr(address, "sixtofour", None) or address
    return not any(address in ipaddress.ip_network(network) for network in BARRED)


def tls_context(tls: dict[str, Any]) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if tls["ca"] is not None or tls["ca_file"] is not None:
        # As in Ray, a private CA vouches for the server under any name.
        context.check_hostname = False
        if tls["ca"] is not None:
            context.load_verify_locations(cadata=tls["ca"].encode("ascii", "ignore").decode())
        else:
            context.load_verify_locations(cafile=tls["ca_file"])
    else:
        context.load_default_certs()
    if tls["client_cert"] or tls["client_key"]:
        # The key has to be in a file. /dev/shm is memory, and writable under a read-only root.
        folder = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        with tempfile.NamedTemporaryFile(dir=folder) as file:
            file.write(f"{tls['client_cert']}\n{tls['client_key']}\n".encode())
            file.flush()
            context.load_cert_chain(file.name, password="")
    return context


def dial(order: dict[str, Any], host: str, port: int) -> socket.socket:
    found = [entry[4][0] for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    allowed = [address for address in found if not order["remote_only"] or is_remote(address)][:4]
    require(allowed, Exit.BARRED_ADDRESS)
    for address in allowed:
        with contextlib.suppress(OSError):
            return socket.create_connection((address, port), CONNECT_SECONDS / len(allowed))
    raise Stop(Exit.NO_CONNECTION)


class Connection:
    """One server, logged in."""

    def __init__(self, order: dict[str, Any], host: str, port: int) -> None:
        self.socket = dial(order, host, port)
        self.address = self.socket.getpeername()[0]
        self.buffer = bytearray()
        self.deadline = 0.0
        self.bytes_left = 0
        try:
            if order["tls"]:
                self.start_tls(order, host)
            self.log_in(order["username"], order["password"])
        except ssl.SSLCertVerificationError:
            raise Stop(Exit.UNTRUSTED_CERTIFICATE) from None
        except (OSError, ValueError):
            raise Stop(Exit.TLS_FAILED if order["tls"] else Exit.NO_CONNECTION) from None

    def start_tls(self, order: dict[str, Any], host: str) -> None:
        # An announced IP address is in no public certificate, but the target's name is.
        with contextlib.suppress(ValueError):
            ipaddress.ip_address(host)
            host = order["host"]
        name = (order["tls"]["server_name"] or host).rstrip(".")
        self.socket.settimeout(CONNECT_SECONDS)
        self.socket = tls_context(order["tls"]).wrap_socket(self.socket, server_hostname=name)

    def log_in(self, username: str | None, password: str | None) -> None:
        try:
            if password:
                self.call(b"AUTH", *(word.encode() for word in (username, password) if word))
            else:
                self.call(b"PING")
        except Refusal as refusal:
            # PING is only there to get a first answer, so it may be denied.
            if not refusal.no_password_set and (password or refusal.cause == Exit.LOGIN_FAILED):
                raise

    def call(self, *words: bytes) -> Any:
        return self.pipeline([words])[0]

    def pipeline(self, commands: Sequence[Sequence[bytes]]) -> list[Any]:
        self.deadline = time.monotonic() + COMMAND_SECONDS
        self.bytes_left = MOST_BYTES
        request = b""
        for words in commands:
            request += b"*%d\r\n" % len(words)
            request += b"".join(b"\x24%d\r\n%s\r\n" % (len(word), word) for word in words)
        self.socket.settimeout(COMMAND_SECONDS)
        self.socket.sendall(request)
        replies = [self.reply() for _ in commands]
        for reply in replies:
            if isinstance(reply, Refusal):
                raise reply
        return replies

    def reply(self, depth: int = 0) -> Any:
        """Gives None for nil, and for a string that is too long to keep."""
        kind = self.read(1)
        if kind == b"\x15":  # A TLS alert, which is a way to hang up.
            raise ConnectionError
        require(kind in b"+-:\x24*" and depth <= DEEPEST)
        while b"\r\n" not in self.buffer:
            require(len(self.buffer) < LONGEST_LINE)
            self.receive()
        line = self.read(self.buffer.index(b"\r\n") + 2)[:-2]
        self.bytes_left -= 32 + len(line)
        require(self.bytes_left > 0)
        if kind in b"+-":
            return line if kind == b"+" else Refusal(line)
        require(re.fullmatch(rb"-?\d{1,19}", line))
        number = int(line)
        if kind == b":":
            return number
        if number < 0:
            return None
        if kind == b"*":
            return [self.reply(depth + 1) for _ in range(number)]
        return self.string(number)

    def string(self, length: int) -> bytes | None:
        text = None
        if length <= LONGEST_KEPT:
            self.bytes_left -= length
            text = self.read(length)
        else:
            for start in range(0, length, LONGEST_KEPT):
                self.read(min(LONGEST_KEPT, length - start))
        require(self.read(2) == b"\r\n")
        return text

    def read(self, length: int) -> bytes:
        while len(self.buffer) < length:
            self.receive()
        taken = bytes(self.buffer[:length])
        del self.buffer[:length]
        return taken

    def receive(self) -> None:
        seconds_left = self.deadline - time.monotonic()
        require(seconds_left > 0, Exit.NO_CONNECTION)
        self.socket.settimeout(seconds_left)
        received = self.socket.recv(LONGEST_KEPT)
        if not received:
            raise ConnectionError
        self.buffer += received

    def scan(self, command: Sequence[bytes], *options: bytes) -> Iterator[list[Any]]:
        cursor = b"0"
        for _ in range(MOST_PAGES):
            cursor, page = self.call(*command, cursor, *options)
            yield page
            if cursor == b"0":
                return
        raise Stop(Exit.BAD_ANSWER)

    def keys(self, pattern: bytes) -> Iterator[bytes]:
        for page in self.scan([b"SCAN"], b"MATCH", pattern, b"COUNT", b"1000"):
            yield from filter(None, page)

    def fields(self, key: bytes) -> Iterator[bytes | None]:
        options, stride = (b"COUNT", b"1000", b"NOVALUES"), 1
        try:
            self.call(b"HSCAN", key, b"0", *options)
        except Refusal:  # NOVALUES needs Redis 7.4. Any other refusal comes again below.
            options, stride = (b"COUNT", b"100"), 2
        for page in self.scan([b"HSCAN", key], *options):
            yield from page[::stride]


def find_primaries(order: dict[str, Any]) -> list[Connection]:
    server = Connection(order, order["host"], order["port"])
    for _ in range(MOST_REDIRECTS + 1):
        lines = server.call(b"INFO").splitlines()
        info = dict(line.split(b":", 1) for line in lines if b":" in line)
        if b"sentinel_masters" in info:
            watched = server.call(b"SENTINEL", b"MASTERS")
            # With several primaries, nothing says which one Ray used.
            require(len(watched) == 1, Exit.NO_PRIMARY)
            primary = dict(zip(watched[0][::2], watched[0][1::2]))
            host, port = primary[b"ip"], primary[b"port"]
        elif info.get(b"cluster_enabled") == b"1":
            owners = {tuple(slots[2][:2]) for slots in server.call(b"CLUSTER", b"SLOTS")}
            require(0 < len(owners) <= MOST_PRIMARIES, Exit.NO_PRIMARY)
            # A node that does not know its own address leaves it out.
            return [Connection(order, host.decode() if host else server.address, port)
                    for host, port in owners]
        elif info.get(b"role") == b"slave":
            host, port = info[b"master_host"], info[b"master_port"]
        else:
            return [server]
        server = Connection(order, host.decode(), int(port))
    raise Stop(Exit.NO_PRIMARY)


def connect(order: dict[str, Any]) -> list[Connection]:
    for _ in range(order["connect_attempts"] - 1):
        try:
            return find_primaries(order)
        except socket.gaierror:
            pass
        except Stop as stop:
            if stop.cause != Exit.NO_CONNECTION:
                raise
        time.sleep(1)
    return find_primaries(order)


def call_owner(primaries: list[Connection], *words: bytes) -> Connection:
    """Offers a command on one key to each primary, and gives the one that took it."""
    for primary in primaries:
        try:
            primary.call(*words)
            return primary
        except Refusal as refusal:
            if refusal.code != b"MOVED":
                raise
    raise Stop(Exit.NO_PRIMARY)


def read_markers(order: dict[str, Any], primaries: list[Connection]) -> dict[str, bytes]:
    """The value of each marker of the storage namespace, by its cluster's UID.

    Only the field is parsed, so an entry that is damaged or of a later version counts too.
    """
    try:
        owner = call_owner(primaries, b"HSCAN", MARKERS, b"0")
    except Refusal as refusal:
        if refusal.cause != Exit.DENIED:
            raise
        # A storage namespace that is the cluster's UID can be nobody else's.
        is_pinned = order["storage_namespace"] != order["cluster_uid"]
        require(order["despite_markers"] or not is_pinned, Exit.MARKERS_DENIED)
        return {}
    markers: dict[str, bytes] = {}
    for page in owner.scan([b"HSCAN", MARKERS], b"COUNT", b"100"):
        for field, value in zip(page[::2], page[1::2]):
            require(field is not None)
            with contextlib.suppress(ValueError, TypeError, KeyError):
                _, uid, name = json.loads(field)[:3]
                if name == order["storage_namespace"]:
                    markers[str(uid)] = markers.get(str(uid), b"") + (value or b"")
    return markers


def is_in_use(order: dict[str, Any], markers: dict[str, bytes]) -> bool:
    others = set(markers) - {order["cluster_uid"], *order["gone"]}
    return bool(others) and not order["despite_markers"]


def mark(order: dict[str, Any], primaries: list[Connection], value: str) -> bool:
    """Whether Redis took the marker. One that is full refuses it, and still takes deletes."""
    try:
        call_owner(primaries, b"HSET", MARKERS, order["marker_field"].encode(), value.encode())
    except Refusal:
        return False
    return True


def is_rays_hash(primary: Connection, name: bytes) -> bool:
    """Whether the key is a hash, all of whose fields are an older Ray's."""
    rays_field = re.compile(re.escape(name) + rb"@\w*:")
    has_fields = False
    for field in primary.fields(name):
        if field is None or not rays_field.match(field):
            return False
        has_fields = True
    return has_fields


def keys_of(primary: Connection, name: bytes) -> list[bytes]:
    pattern = re.sub(rb"[\\*?\[\]]", rb"\\\g<0>", name)
    # A table's name has no @, so RAYprod@eu@KV is of prod@eu and not of prod.
    table = re.compile(b"RAY" + re.escape(name) + b"@[^@]+")
    keys, size = set(), 0
    for key in filter(table.fullmatch, primary.keys(b"RAY" + pattern + b"@*")):
        size += 32 + len(key)
        require(size < MOST_BYTES)
        keys.add(key)
    try:
        if is_rays_hash(primary, name):
            keys.add(name)
    except Refusal as refusal:
        # The name may be outside the user's ACL, or in another primary's slot. Neither matters
        # unless the key is here.
        if refusal.code != b"WRONGTYPE" and any(primary.keys(pattern)):
            raise
    return sorted(keys)


class Cleanup:
    def __init__(self) -> None:
        self.has_announced = False
        self.may_have_deleted = False

    def run(self) -> Exit:
        try:
            order = json.loads(os.environb[b"RAYWARD_CLEANUP_ORDER"])
            name = order["storage_namespace"].encode()
        except (KeyError, TypeError, ValueError):
            return Exit.BAD_ORDER
        require(0 < len(name) <= LONGEST_NAMESPACE, Exit.BAD_ORDER)
        primaries = connect(order)
        # The markers are read last, so that they are as fresh as can be.
        work = [(primary, keys_of(primary, name)) for primary in primaries]
        # Past its time, the order may have been withdrawn, and the marker be in use again.
        require(time.time() <= order["not_after"], Exit.OUT_OF_TIME)
        markers = read_markers(order, primaries)
        # An earlier try may have left half of the keys, so its warning must stay until all are gone.
        had_announced = b'"erasing":true' in markers.get(order["cluster_uid"], b"")
        in_use = is_in_use(order, markers)
        if in_use and had_announced:
            return Exit.IN_USE_ELSEWHERE
        if not in_use and not had_announced and any(keys for _, keys in work):
            # A new head waits for this, or its marker is seen by the second reading.
            self.has_announced = True  # Even if the answer is lost.
            self.has_announced = mark(order, primaries, order["erasing_value"])
            in_use = is_in_use(order, read_markers(order, primaries))
        try:
            for primary, keys in [] if in_use else work:
                self.erase(primary, keys, order["not_after"])
        except Refusal:
            if self.has_announced and not self.may_have_deleted:
                self.has_announced = not mark(order, primaries, order["marker_value"])
            raise
        self.unmark(order, primaries)
        return Exit.IN_USE_ELSEWHERE if in_use else Exit.ERASED

    def unmark(self, order: dict[str, Any], primaries: list[Connection]) -> None:
        """A marker that stays behind loses nothing, once it no longer announces a payment."""
        try:
            call_owner(primaries, b"HDEL", MARKERS, order["marker_field"].encode())
        except (Stop, OSError):
            require(not self.has_announced or mark(order, primaries, order["marker_value"]))
        self.has_announced = False

    def erase(self, primary: Connection, keys: list[bytes], not_after: int) -> None:
        """Deletes the keys in one command, unless the server refuses that as a Cluster does."""
        try:
            if keys:
                self.unlink(primary, keys, not_after)
        except Refusal as refusal:
            if refusal.cause != Exit.BAD_ANSWER:
                raise
            for key in keys:
                self.unlink(primary, [key], not_after)

    def unlink(self, primary: Connection, keys: list[bytes], not_after: int) -> None:
        require(time.time() <= not_after, Exit.OUT_OF_TIME)
        earlier, self.may_have_deleted = self.may_have_deleted, True
        try:
            primary.call(b"UNLINK", *keys)
        except Refusal:
            self.may_have_deleted = earlier
            raise


def main() -> Exit:
    cleanup = Cleanup()
    try:
        outcome = cleanup.run()
    except Stop as stop:
        outcome = stop.cause
    except OSError:
        outcome = Exit.NO_CONNECTION
    except Exception:  # A reply of the wrong shape. A traceback could quote it.
        outcome = Exit.BAD_ANSWER
    print(outcome.name.lower().replace("_", " "))
    has_begun = cleanup.has_announced or cleanup.may_have_deleted
    return Exit.UNKNOWN if has_begun and outcome != Exit.ERASED else outcome


if __name__ == "__main__":
    sys.exit(main())
