#!/usr/bin/env bash
# Runs the commands of the README and of the getting-started page as they are written there. Those are
# the blocks marked `sh`: the demo, the tests, and the two walks through a cluster, each on a sandbox.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints a script of a page's Nth block, or of all. It ends whatever it leaves in the background.
script_of() { # PAGE [N]
  echo "set -euo pipefail; trap 'jobs -p | xargs -r kill || true; wait' EXIT"
  # An optimised build would take a quarter of an hour, so this installs the one that the demo has built.
  echo 'cargo() { command cargo "$@" --debug; }'
  awk -v wanted="${2:-}" '/^```/ { inside = $0 == "```sh" && (++count == wanted || !wanted); next } inside' "$1"
}

expect() { # PATTERN...
  for pattern in "$@"; do
    grep -Eq -- "$pattern" "$scratch/output" || { echo "error: no line of the output matches: $pattern" >&2 && exit 1; }
  done
}

(($(grep -c '^```sh' README.md) == 2)) || { echo "error: this script must run each of the README's blocks" >&2 && exit 1; }

bash -c "$(script_of README.md 1)" | tee "$scratch/output"
expect '4 squared is 16, says hello-cpu-worker-' '^hello .* Running +0 ' 'counted to 2' \
  'finished on the evicted worker' 'Keys in Redis: 0' '^test result: ok'

export CARGO_INSTALL_ROOT=$scratch PATH=$scratch/bin:$PATH
scripts/with-sandbox.sh bash -c "$(script_of README.md 2)" | tee "$scratch/output"
expect '/squares +Complete +Succeeded ' '/greeter +True ' '/hello .* Running '

scripts/with-sandbox.sh env TMPDIR="$scratch" bash -c "$(script_of docs/getting-started.md)" | tee "$scratch/output"
expect '^RayCluster default/hello: Running' '"ray_version"' 'Six times seven is 42' '\[0, 1, 4, 9, 16\]' '"rayward" uninstalled'
