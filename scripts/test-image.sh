#!/usr/bin/env bash
# Builds the image, and runs the operator from it in an otherwise empty root.
set -euo pipefail
cd "$(dirname "$0")/.."

archive=$(mktemp)
trap 'rm -f "$archive"' EXIT
scripts/prerequisites.sh
scripts/image.sh --output "$archive"
IMAGE_ARCHIVE=$archive scripts/test.sh --test cluster -- --ignored image::
