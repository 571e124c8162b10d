#!/usr/bin/env bash
# Compares Rayward with a peer operator: `scripts/lab.sh compare --help`, `scripts/lab.sh bench --help`.
set -euo pipefail
root=$(dirname "$0")/..

# Speed means nothing in an unoptimised build, and a comparison of objects does not need one.
profile=$([[ ${1:-} == bench ]] && echo release || echo dev)
"$root/scripts/prerequisites.sh"
cargo build --manifest-path "$root/Cargo.toml" --workspace --locked --profile "$profile"
exec "${CARGO_TARGET_DIR:-$root/target}/${profile/#dev/debug}/rayward-lab" "$@"
