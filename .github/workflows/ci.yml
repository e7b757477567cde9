# Runs .ci/run on every change. A tag vVERSION that passes it is published, with the files of `make release`.
name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    container:
      image: debian:12
      # The tests make network and mount namespaces.
      options: --privileged --init
    steps:
      - name: Install what the checkout and make need
        run: apt-get update -qq && apt-get install -y -qq --no-install-recommends bzip2 ca-certificates git make
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Let git read a checkout that the runner's user owns
        run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
      - if: github.ref_type == 'tag'
        run: make release
      - if: github.ref_type == 'tag'
        uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
          if-no-files-found: error

  # A job of its own, so that the build and the tests never hold a token that can write.
  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Publish the files
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if [ ! -f "projectgate-${GITHUB_REF_NAME#v}-image.tar" ]; then
            echo "The tag $GITHUB_REF_NAME is not the version in charts/projectgate/Chart.yaml; change one of them." >&2
            exit 1
          fi
          sha256sum --check SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes ./*
