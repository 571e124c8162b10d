#!/usr/bin/env bash
# Runs every test, after installing whatever they need. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/prerequisites.sh
# Most tests wait for Kubernetes more than they compute.
export RUST_TEST_THREADS=${RUST_TEST_THREADS:-$(($(nproc) + 1))}
exec cargo test --workspace --locked --no-fail-fast "$@"
