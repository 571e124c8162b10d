#!/usr/bin/env bash
# Builds a release outside the checkout, runs the operator from its image in an otherwise empty root,
# and then installs it on a sandbox and runs a job, from that folder alone.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
scripts/prerequisites.sh
PATH=$(dirname "$(scripts/which.sh kubectl)"):$(dirname "$(scripts/which.sh helm)"):$PATH
scripts/release.sh registry.example/team "$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)" --output "$folder"
(cd "$folder" && sha256sum --check --quiet SHA256SUMS)
for manifest in "$(cat "$folder/install.yaml")" "$(helm template "$folder"/rayward-*.tgz)"; do
  grep -q 'image: "\?registry.example/team/rayward:' <<<"$manifest"
done

# This also puts back the program that has the sandbox, which the image's build has replaced.
IMAGE_ARCHIVE=$(echo "$folder"/rayward-image-*.tar) scripts/test.sh --test cluster -- --ignored image::
scripts/with-sandbox.sh env --chdir="$folder" ./acceptance.sh --only job --timeout 300 --yes
