#!/usr/bin/env bash
# Builds Rayward and runs its demo, after installing whatever that needs.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/prerequisites.sh
exec cargo run --locked --package rayward -- demo
