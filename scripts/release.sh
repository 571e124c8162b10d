#!/usr/bin/env bash
# Builds all that a release holds into one folder. It publishes nothing.
set -euo pipefail

usage() {
  cat >&2 <<'END'
Usage: scripts/release.sh REGISTRY VERSION [OPTION...]

The image is named REGISTRY/rayward:VERSION. It needs cargo, python3, helm and kubectl.

  --output FOLDER  Where the files go (default: target/release-VERSION)
  --url ADDRESS    Where the files will be downloaded from, for the krew manifest
  --only PART      Build one part, so that several machines can share the work:
                     program    the program for this machine and, on Linux, its image
                     manifests  all the rest, for the programs that are in the folder
END
  exit 2
}
die() { echo "error: $*" >&2 && exit 2; }

(($# >= 2)) || usage
registry=${1%/} version=${2#v}
shift 2
root=$(cd "$(dirname "$0")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
output=$target/release-$version url='' only=''
while (($# > 0)); do
  (($# >= 2)) || usage
  case $1 in
    --output) output=$2 ;;
    --url) url=${2%/}/ ;;
    --only) only=$2 ;;
    *) usage ;;
  esac
  shift 2
done
[[ $only =~ ^(program|manifests|)$ ]] || usage
[[ $registry =~ ^[a-z0-9][a-z0-9._:/-]*$ && $registry != *://* ]] || die "write the registry in lower case and with no scheme, such as registry.example/team"
[[ $version =~ ^[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || die "write the version as 1.2.3 or 1.2.3-rc.1"
if [[ $only != program ]]; then
  for program in helm kubectl; do
    command -v "$program" >/dev/null || die "$program is not on the PATH; \`rayward sandbox which $program\` installs one"
  done
fi
if [[ $only != manifests && -n $(ls -A "$output" 2>/dev/null) ]]; then
  die "$output is not empty; remove it, or pass another --output"
elif [[ $only == manifests ]] && ! compgen -G "$output/rayward-*-*.tar.gz" >/dev/null; then
  die "$output holds no program; build one with --only program"
fi

mkdir -p "$output"
output=$(cd "$output" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$root"

build_program() {
  local profile=${IMAGE_PROFILE:-release} system machine
  system=$(uname -s | tr '[:upper:]' '[:lower:]')
  machine=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  grep -qxF "version = \"$version\"" Cargo.toml || export RAYWARD_VERSION=$version
  if [[ $system == linux ]]; then
    scripts/image.sh --repository "$registry/rayward" --output "$output/rayward-image-$machine.tar"
  else
    cargo build --locked --package rayward --no-default-features --profile "$profile"
  fi
  tar -czf "$output/rayward-$system-$machine.tar.gz" -C "$target/${profile/#dev/debug}" rayward -C "$root" LICENSE
}

build_manifests() {
  cp -R deploy/helm/rayward "$scratch/chart"
  sed "s|^  repository: rayward\$|  repository: $registry/rayward|" deploy/helm/rayward/values.yaml >"$scratch/chart/values.yaml"
  helm package "$scratch/chart" --version "$version" --app-version "$version" --destination "$output" >/dev/null

  cp -R deploy "$scratch/deploy"
  printf 'resources: [deploy/kustomize/cluster]\nimages: [{name: rayward, newName: "%s/rayward", newTag: "%s"}]\n' \
    "$registry" "$version" >"$scratch/kustomization.yaml"
  kubectl kustomize "$scratch" >"$output/install.yaml"

  cp scripts/acceptance.sh "$output"
  python3 scripts/index_release.py "$output" "$version" "$url"
}

[[ $only == manifests ]] || build_program
[[ $only == program ]] || build_manifests
echo "The release is in $output:" && ls "$output"
