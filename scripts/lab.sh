#!/usr/bin/env bash
# Compares Rayward with a peer operator: `scripts/lab.sh compare --help`, `scripts/lab.sh bench --help`.
set -euo pipefail
root=$(dirname "$0")/..
build=(cargo build --manifest-path "$root/Cargo.toml" --locked)

"$root/scripts/prerequisites.sh"
if [[ ${1:-} == bench ]]; then
  # The image's program is the one that users run.
  "${build[@]}" --release --package rayward-lab
  IMAGE_PROFILE=release "$root/scripts/image.sh" >&2
  folder=release
else
  "${build[@]}" --workspace
  folder=debug
fi
exec "${CARGO_TARGET_DIR:-$root/target}/$folder/rayward-lab" "$@"
