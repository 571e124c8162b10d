#!/usr/bin/env bash
# Runs the soak: 30 minutes of random creates, edits, deletions and operator kills.
# To repeat a run, or make it longer: SOAK_SEED=7 SOAK_MINUTES=120 scripts/soak.sh
set -euo pipefail
cd "$(dirname "$0")/.."

exec scripts/test.sh --test cluster -- --ignored --nocapture soak::
