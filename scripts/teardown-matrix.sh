#!/usr/bin/env bash
# Runs the whole teardown matrix, and prints a Markdown table for each finalizer mode, and a summary.
# To run less: TEARDOWN_FINALIZERS=none TEARDOWN_KUBERNETES=1.34.3 scripts/teardown-matrix.sh
set -euo pipefail
cd "$(dirname "$0")/.."

exec scripts/test.sh --test cluster -- --ignored --nocapture --exact teardown::the_whole_matrix
