#!/usr/bin/env python3
"""Adds the krew manifest, the SBOM and the checksums to a release's folder. scripts/release.sh runs it."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path


def sha256(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def krew_manifest(folder: Path, version: str, url: str) -> dict[str, object]:
    def platform(archive: Path) -> dict[str, object]:
        _, system, machine = archive.name.removesuffix(".tar.gz").split("-")
        selector = {"matchLabels": {"os": system, "arch": machine}}
        return {"selector": selector, "uri": url + archive.name, "sha256": sha256(archive), "bin": "rayward"}

    platforms = [platform(archive) for archive in sorted(folder.glob("rayward-*-*.tar.gz"))]
    spec = {"version": f"v{version}", "shortDescription": "Diagnose and clean up Ray objects", "platforms": platforms}
    return {"apiVersion": "krew.googlecontainertools.github.com/v1alpha2", "kind": "Plugin", "metadata": {"name": "rayward"}, "spec": spec}


def sbom(version: str) -> dict[str, object]:
    """Lists, in CycloneDX, the crates that the program is built from on any platform."""
    tree = "cargo tree --locked --package rayward --no-default-features --target all --edges normal --prefix none --format {l}|{p}"
    crates: set[tuple[str, str, str]] = set()
    for line in subprocess.check_output(tree.split(), text=True).splitlines():
        licence, package = line.split("|", 1)
        name, number, *source = package.split()
        if not any(word.startswith("(/") for word in source):
            crates.add((name, number.removeprefix("v"), licence.replace("/", " OR ")))
    components = [
        {"type": "library", "name": name, "version": number, "purl": f"pkg:cargo/{name}@{number}", "licenses": [{"expression": licence}]}
        for name, number, licence in sorted(crates)
    ]
    components.append({"type": "library", "name": "glibc", "description": "Linked statically on Linux.", "licenses": [{"expression": "LGPL-2.1-or-later"}]})
    product = {"type": "application", "name": "rayward", "version": version, "licenses": [{"expression": "Apache-2.0"}]}
    return {"bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1, "metadata": {"component": product}, "components": components}


def main() -> None:
    folder, version, url = Path(sys.argv[1]), sys.argv[2], sys.argv[3]
    for name, document in ("krew.yaml", krew_manifest(folder, version, url)), ("sbom.cdx.json", sbom(version)):
        (folder / name).write_text(json.dumps(document, indent=2) + "\n")
    files = sorted(file for file in folder.iterdir() if file.name != "SHA256SUMS")
    (folder / "SHA256SUMS").write_text("".join(f"{sha256(file)}  {file.name}\n" for file in files))


if __name__ == "__main__":
    main()
