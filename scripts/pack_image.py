#!/usr/bin/env python3
"""Packs a static rayward binary as an OCI image archive. The same inputs give the same bytes."""

import argparse
import gzip
import hashlib
import io
import json
import struct
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

USER = 65532
CA_BUNDLES = (Path("/etc/ssl/certs/ca-certificates.crt"), Path("/etc/pki/tls/certs/ca-bundle.crt"))
ARCHITECTURES = {62: "amd64", 183: "arm64"}  # By ELF's e_machine.
INTERPRETER_SEGMENT = 3
MEDIA = "application/vnd.oci.image"


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int = 0o644


@dataclass(frozen=True)
class Link:
    target: str


Tree = dict[str, File | Link]


def architecture(binary: bytes) -> str:
    """Refuses a program that could not start in an empty root."""
    if binary[:6] != b"\x7fELF\x02\x01":
        sys.exit("error: that is not a 64-bit Linux program; build the image on Linux, or use the Dockerfile")
    machine, table, size, count = struct.unpack_from("<18xH12xQ14xHH", binary)
    if any(struct.unpack_from("<I", binary, table + size * n)[0] == INTERPRETER_SEGMENT for n in range(count)):
        sys.exit("error: the program needs shared libraries; build it with scripts/image.sh")
    if machine not in ARCHITECTURES:
        sys.exit("error: the program is for neither amd64 nor arm64; build it on one of those")
    return ARCHITECTURES[machine]


def root_tree(binary: bytes, ca_bundle: bytes) -> Tree:
    return {
        "rayward": File(binary, 0o755),
        "manager": Link("rayward"),  # The command in manifests that were written for KubeRay.
        "etc/ssl/certs/ca-certificates.crt": File(ca_bundle),
        "etc/nsswitch.conf": File(b"hosts: files dns\n"),
        "etc/passwd": File(f"rayward:x:{USER}:{USER}::/:/sbin/nologin\n".encode()),
        "etc/group": File(f"rayward:x:{USER}:\n".encode()),
        "LICENSE": File((Path(__file__).parent.parent / "LICENSE").read_bytes()),
    }


def as_tar(tree: Tree) -> bytes:
    folders = {str(parent) for path in tree for parent in Path(path).parents[:-1]}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path in sorted(folders | tree.keys()):
            member, content = tarfile.TarInfo(path), None
            match tree.get(path):
                case File() as file:
                    member.size, member.mode, content = len(file.content), file.mode, io.BytesIO(file.content)
                case Link(target):
                    member.type, member.mode, member.linkname = tarfile.SYMTYPE, 0o777, target
                case None:
                    member.type, member.mode = tarfile.DIRTYPE, 0o755
            archive.addfile(member, content)
    return buffer.getvalue()


def as_json(document: object) -> bytes:
    return json.dumps(document, sort_keys=True, separators=(",", ":")).encode()


def digest(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def blob_path(content: bytes) -> str:
    return "blobs/" + digest(content).replace(":", "/")


def descriptor(kind: str, content: bytes) -> dict[str, object]:
    return {"mediaType": f"{MEDIA}.{kind}", "digest": digest(content), "size": len(content)}


def full_name(name: str) -> str:
    """Completes a name as the kubelet does. containerd finds an imported image only under this one."""
    first, slash, _ = name.partition("/")
    if slash and ("." in first or ":" in first or first == "localhost"):
        return name
    return f"docker.io/{name}" if slash else f"docker.io/library/{name}"


def image_tree(root: bytes, platform: dict[str, str], name: str, version: str) -> Tree:
    layer = gzip.compress(root, compresslevel=6, mtime=0)
    labels = {"title": "rayward", "version": version, "licenses": "Apache-2.0"}
    process = {
        "User": f"{USER}:{USER}",
        "Entrypoint": ["/rayward"],
        "Env": ["PATH=/"],
        "Labels": {f"org.opencontainers.image.{key}": value for key, value in labels.items()},
    }
    config = as_json(platform | {"config": process, "rootfs": {"type": "layers", "diff_ids": [digest(root)]}})
    manifest = as_json({
        "schemaVersion": 2,
        "mediaType": f"{MEDIA}.manifest.v1+json",
        "config": descriptor("config.v1+json", config),
        "layers": [descriptor("layer.v1.tar+gzip", layer)],
    })
    entry = descriptor("manifest.v1+json", manifest) | {
        "platform": platform,
        "annotations": {"org.opencontainers.image.ref.name": name, "io.containerd.image.name": full_name(name)},
    }
    return {blob_path(blob): File(blob) for blob in (layer, config, manifest)} | {
        "oci-layout": File(as_json({"imageLayoutVersion": "1.0.0"})),
        "index.json": File(as_json({"schemaVersion": 2, "mediaType": f"{MEDIA}.index.v1+json", "manifests": [entry]})),
        # What `docker load` reads.
        "manifest.json": File(as_json([{"Config": blob_path(config), "RepoTags": [name], "Layers": [blob_path(layer)]}])),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--output", type=Path, required=True, help="the archive to write")
    parser.add_argument("--repository", default="rayward", help="the image's name, without its tag")
    parser.add_argument("--root-only", action="store_true", help="write the root file system alone, as a tar file")
    parser.add_argument(
        "--ca-bundle",
        type=Path,
        default=next(filter(Path.exists, CA_BUNDLES), CA_BUNDLES[0]),
        help="the certificate authorities to trust (default: this machine's)",
    )
    args = parser.parse_args()
    try:
        binary, ca_bundle = args.binary.read_bytes(), args.ca_bundle.read_bytes()
        if b"-----BEGIN CERTIFICATE-----" not in ca_bundle or b"PRIVATE KEY-----" in ca_bundle:
            sys.exit(f"error: {args.ca_bundle} must hold PEM certificates and no key; pass another with --ca-bundle")
        platform = {"os": "linux", "architecture": architecture(binary)}
        version = subprocess.check_output([args.binary.resolve(), "--version"], text=True).split()[-1]
        name = f"{args.repository}:{version}"
        root = as_tar(root_tree(binary, ca_bundle))
        output = root if args.root_only else as_tar(image_tree(root, platform, name, version))
        args.output.write_bytes(output)
    except OSError as error:
        sys.exit(f"error: {error.filename}: {error.strerror}; check the path")
    print(f"{args.output}: {name}, {len(output) / 1e6:.1f} MB, {len(root) / 1e6:.1f} MB unpacked")


if __name__ == "__main__":
    main()
