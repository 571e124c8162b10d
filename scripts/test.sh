#!/usr/bin/env bash
# Runs every test, after installing whatever they need. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/prerequisites.sh
# Most tests wait for Kubernetes more than they compute.
export RUST_TEST_THREADS=${RUST_TEST_THREADS:-$(($(nproc) + 1))}
test=(cargo test --workspace --locked --no-fail-fast)
(($# == 0)) || exec "${test[@]}" "$@"

status=0
"${test[@]}" -- --skip real_ray || status=$?
# Ray gives up on a start that takes too long, so its tests get the machine to themselves.
"${test[@]}" --test cluster -- real_ray --test-threads=1 || status=$?
exit "$status"
