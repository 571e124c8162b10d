name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  program:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - name: Build the program, and on Linux its image
        run: |
          owner=$(tr '[:upper:]' '[:lower:]' <<<"$GITHUB_REPOSITORY_OWNER")
          scripts/release.sh "ghcr.io/$owner" "$GITHUB_REF_NAME" --only program --output dist
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.runner }}
          path: dist

  publish:
    needs: program
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
      id-token: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - uses: sigstore/cosign-installer@v3
      - name: Name the release
        run: |
          echo "REGISTRY=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_ENV"
          echo "VERSION=${GITHUB_REF_NAME#v}" >>"$GITHUB_ENV"
      - name: Build the chart and the manifests
        run: |
          scripts/release.sh "$REGISTRY" "$VERSION" --only manifests --output dist \
            --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - name: Push and sign the image and the chart
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          image=$REGISTRY/rayward:$VERSION
          for machine in amd64 arm64; do
            skopeo copy "oci-archive:dist/rayward-image-$machine.tar" "docker://$image-$machine"
          done
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
          helm push "dist/rayward-$VERSION.tgz" "oci://$REGISTRY/charts"
          for name in "$image" "$REGISTRY/charts/rayward:$VERSION"; do
            cosign sign --yes "$name@sha256:$(skopeo inspect --raw "docker://$name" | sha256sum | cut -c-64)"
          done
      - name: Sign the checksums, and publish the files
        run: |
          cosign sign-blob --yes --bundle dist/SHA256SUMS.sigstore.json dist/SHA256SUMS
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --notes "CHANGELOG.md has the changes and the upgrade steps."
