# Builds the executables of a version's tag, tries each on its own platform, and drafts a release.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build
        run: |
          make release
          test "v$(dist/linux-x64/assay --version)" = "$GITHUB_REF_NAME"
      - name: Build for Linux again, in another folder, and compare
        run: |
          git clone --quiet . "$RUNNER_TEMP/again"
          make -C "$RUNNER_TEMP/again" release TARGETS="linux-x64 linux-arm64"
          cd dist/release
          sha256sum --check "$RUNNER_TEMP/again/dist/release/SHA256SUMS"
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist/release
          if-no-files-found: error
          retention-days: 7

  try:
    needs: build
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, file: assay-linux-x64 }
          - { runner: ubuntu-24.04-arm, file: assay-linux-arm64 }
          - { runner: macos-15-intel, file: assay-darwin-x64 }
          - { runner: macos-15, file: assay-darwin-arm64 }
          - { runner: windows-2025, file: assay-windows-x64.exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: release
          path: release
      - name: Hold the executable to the embedded corpus
        env:
          FILE: release/${{ matrix.file }}
        run: |
          chmod +x "$FILE"
          "$FILE" bench check

  publish:
    needs: try
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          name: release
          path: release
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" release/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
