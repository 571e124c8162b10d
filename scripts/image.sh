#!/usr/bin/env bash
# Builds Rayward's container image as an OCI archive, without Docker. Arguments go to pack_image.py.
set -euo pipefail
cd "$(dirname "$0")/.."

profile=${IMAGE_PROFILE:-release}
flags=(-C target-feature=+crt-static -C strip=symbols)
# This saves over a megabyte, but a static program with an older glibc could not start.
if printf '%s\n' 'glibc 2.36' "$(getconf GNU_LIBC_VERSION)" | sort --version-sort --check=quiet; then
  flags+=(-C 'link-arg=-Wl,-z,pack-relative-relocs')
fi
# The sandbox cannot work in the image, so its code is left out.
cargo rustc --locked --package rayward --bin rayward --no-default-features --profile "$profile" -- "${flags[@]}"
target=${CARGO_TARGET_DIR:-target}
exec python3 scripts/pack_image.py --output "$target/rayward-image.tar" "$@" "$target/${profile/#dev/debug}/rayward"
