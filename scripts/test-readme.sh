#!/usr/bin/env bash
# Runs the README's commands as they are written there: the demo, the tests, and then the block for a
# cluster of one's own, against a sandbox.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
sandbox=
clean_up() {
  [[ -z $sandbox ]] || { kill "$sandbox" && wait "$sandbox"; } || true
  rm -rf "$scratch"
}
trap clean_up EXIT

# Runs the README's Nth block of shell commands, and ends whatever that leaves in the background.
run_block() (
  commands=$(awk -v wanted="$1" '/^```/ { inside = $0 == "```sh" && ++count == wanted; next } inside' README.md)
  [[ -n $commands ]] || { echo "error: the README has no block $1" >&2 && exit 1; }
  trap 'jobs -p | xargs -r kill; wait' EXIT
  eval "$commands"
)

expect() { # FILE PATTERN...
  for pattern in "${@:2}"; do
    grep -Eq -- "$pattern" "$1" || { echo "error: no line of the output matches: $pattern" >&2 && exit 1; }
  done
}

(($(grep -c '^```sh' README.md) == 2)) || { echo "error: this script must run each of the README's blocks" >&2 && exit 1; }

run_block 1 | tee "$scratch/first"
expect "$scratch/first" '4 squared is 16, says hello-cpu-worker-' '^hello .* Running +0 ' 'counted to 2' \
  'finished on the evicted worker' 'Keys in Redis: 0' '^test result: ok'

"${CARGO_TARGET_DIR:-target}/debug/rayward" sandbox --no-operator >"$scratch/sandbox" &
sandbox=$!
until grep -q 'kubectl get rayclusters' "$scratch/sandbox"; do
  kill -0 "$sandbox"
  sleep 0.2
done
KUBECONFIG=$(sed -n 's/^ *export KUBECONFIG=//p' "$scratch/sandbox")
kubectl=$(sed -n 's/^ *alias kubectl=//p' "$scratch/sandbox")
export KUBECONFIG CARGO_INSTALL_ROOT=$scratch PATH=$scratch/bin:${kubectl%/*}:$PATH
# A user's cluster has no CRDs yet.
kubectl delete -f deploy/crds
# An optimised build would take a quarter of an hour, so this installs the one that the demo has built.
cargo() { command cargo "$@" --debug; }

run_block 2 | tee "$scratch/second"
expect "$scratch/second" '/squares +Complete +Succeeded ' '/greeter +True ' '/hello .* Running '
