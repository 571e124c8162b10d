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
# Side by side, the operator's functions keep less of the program resident; see hot-code.sh.
if [[ $profile == release ]]; then
  flags+=(-C "link-arg=-T$PWD/scripts/hot-code.ld")
fi
# Only the last step differs from `cargo build`, so what that has compiled is used again.
cargo rustc --locked --package rayward --bin rayward --profile "$profile" -- "${flags[@]}"
target=${CARGO_TARGET_DIR:-target}
exec python3 scripts/pack_image.py --output "$target/rayward-image.tar" "$@" "$target/${profile/#dev/debug}/rayward"
