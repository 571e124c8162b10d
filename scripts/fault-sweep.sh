#!/usr/bin/env bash
# Runs every scenario under every fault, and prints a Markdown table.
# To run less: FAULTS_ONLY=Grow/crash-after/create-pods-2,Job,/expire scripts/fault-sweep.sh
# FAULTS_SEED chooses the errors, FAULTS_OPERATOR another build, and FAULTS_SIDE_BY_SIDE the load.
set -euo pipefail
cd "$(dirname "$0")/.."

exec scripts/test.sh --test cluster -- --ignored --nocapture faults::sweep::
