#!/usr/bin/env bash
# Prints the path of kubectl, helm or cargo-deny at its pinned version, after installing it if need be.
set -euo pipefail
cd "$(dirname "$0")/.."

exec cargo run --quiet --locked --package rayward -- sandbox which "$1"
