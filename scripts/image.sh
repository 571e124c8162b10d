#!/usr/bin/env bash
# Builds Rayward's container image as an OCI archive, without Docker. Arguments go to pack_image.py.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${IMAGE_PROFILE:-release}
# Only the last step differs from `cargo build`, so what that has compiled is used again.
cargo rustc --locked --package rayward --bin rayward --profile "$profile" -- \
  -C target-feature=+crt-static -C strip=symbols
target=${CARGO_TARGET_DIR:-target}
exec python3 scripts/pack_image.py --output "$target/rayward-image.tar" "$@" "$target/${profile/#dev/debug}/rayward"
