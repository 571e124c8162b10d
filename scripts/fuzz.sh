#!/usr/bin/env bash
# Runs libFuzzer on each target of crates/rayward-fuzz, or on those named. It needs a C++ compiler.
#   [SECONDS_EACH=25] scripts/fuzz.sh [TARGET...]
set -euo pipefail

# Cargo calls this script in rustc's place, for the workspace's own crates alone.
if [[ ${RUSTC_WORKSPACE_WRAPPER:-} == "$0" ]]; then
  [[ $* == *--crate-type* ]] || exec "$@"
  exec "$@" --cfg fuzzing -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-{level=3,inline-8bit-counters,pc-table,trace-compares}
fi

cd "$(dirname "$0")/.."
RUSTC_WORKSPACE_WRAPPER=$PWD/scripts/fuzz.sh cargo build --workspace --locked --example libfuzzer --features rayward-fuzz/libfuzzer-sys

(($#)) || set -- Quantity Duration Schedule Address Resp Legacy RayAnswer ServeConfig Stored Cluster Job Service CronJob
status=0
for target; do
  folder=target/fuzz/$target
  mkdir -p "$folder/corpus"
  if TARGET=$target CORPUS=$folder/corpus target/debug/examples/libfuzzer "$folder/corpus" -artifact_prefix="$folder/" \
    -max_total_time="${SECONDS_EACH:-25}" -max_len=4096 -timeout=20 &>"$folder/log"; then
    echo "$target: $(grep DONE "$folder/log")"
  else
    echo "$target failed; see $folder/log. Repeat it with: TARGET=$target target/debug/examples/libfuzzer FILE"
    status=1
  fi
done
exit $status
