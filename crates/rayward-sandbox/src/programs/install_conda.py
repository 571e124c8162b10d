"""Installs conda-forge packages: install_conda.py PREFIX DOWNLOADS PACKAGE..."""

import asyncio
import os
import sys
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def main(prefix: Path, downloads: Path, packages: list[str]) -> None:
    records = await solve(
        ["conda-forge"],
        packages,
        gateway=Gateway(cache_dir=downloads / "index"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


try:
    asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
except Exception as error:
    print(error, file=sys.stderr, flush=True)
    os._exit(1)
# Rattler's threads can crash an interpreter that is shutting down, which would hide a success.
os._exit(0)
