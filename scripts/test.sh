#!/usr/bin/env bash
# Runs every test, after installing whatever they need. Arguments go to `cargo test`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/prerequisites.sh
# Most tests wait for Kubernetes more than they compute.
export RUST_TEST_THREADS=${RUST_TEST_THREADS:-$(($(nproc) + 1))}
test=(cargo test --workspace --locked --no-fail-fast)
(($# == 0)) || exec "${test[@]}" "$@"

# The tests of real Ray take turns, and together last as long as all the others. So they start first.
"${test[@]}" --no-run
log=$(mktemp)
trap 'rm -f "$log"' EXIT
"${test[@]}" --test cluster -- real_ray --test-threads=1 &>"$log" &
real_ray=$!
status=0
"${test[@]}" -- --skip real_ray || status=$?
wait "$real_ray" || status=$?
cat "$log"
exit "$status"
