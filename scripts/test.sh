#!/usr/bin/env bash
# Runs every test, after installing whatever they need. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/prerequisites.sh
exec cargo test --workspace --locked "$@"
