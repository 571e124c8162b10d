#!/usr/bin/env bash
# Runs a command against a fresh sandbox that has neither an operator nor Ray's CRDs, with kubectl and helm on the PATH.
set -euo pipefail
rayward=${CARGO_TARGET_DIR:-$(dirname "$0")/../target}/debug/rayward

output=$(mktemp)
"$rayward" sandbox --no-operator >"$output" &
sandbox=$!
trap 'kill "$sandbox"; wait "$sandbox" || true; rm -f "$output"' EXIT
until grep -q 'kubectl get rayclusters' "$output"; do
  kill -0 "$sandbox"
  sleep 0.2
done
KUBECONFIG=$(sed -n 's/^ *export KUBECONFIG=//p' "$output")
PATH=$(dirname "$("$rayward" sandbox which kubectl)"):$(dirname "$("$rayward" sandbox which helm)"):$PATH
export KUBECONFIG
kubectl delete crd ray{clusters,jobs,services,cronjobs}.ray.io >/dev/null
"$@"
