#!/usr/bin/env bash
# Installs what the build and the sandbox need from the system: a C compiler, make, ip, nft and Python's venv module.
# Does nothing when all are there.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

apt_packages=()
dnf_packages=()

need() { # APT_PACKAGE DNF_PACKAGE CHECK...
  "${@:3}" &>/dev/null && return
  apt_packages+=("$1")
  dnf_packages+=("$2")
}

as_root() {
  local command=("$@")
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "error: there is no sudo here. Run as root: $*" >&2 && exit 2; }
    command=(sudo "$@")
  fi
  echo "+ ${command[*]}" >&2
  "${command[@]}" >&2
}

need build-essential gcc command -v cc
need make make command -v make
need iproute2 iproute command -v ip
need nftables nftables command -v nft
need python3-venv python3 python3 -c 'import ensurepip, venv'

((${#apt_packages[@]} > 0)) || exit 0

if command -v apt-get >/dev/null; then
  echo "Installing what is missing: ${apt_packages[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${apt_packages[@]}"
elif command -v dnf >/dev/null; then
  echo "Installing what is missing: ${dnf_packages[*]}" >&2
  as_root dnf install -q -y "${dnf_packages[@]}"
else
  echo "error: neither apt-get nor dnf is here. Install your system's equivalent of: ${apt_packages[*]}" >&2
  exit 2
fi
