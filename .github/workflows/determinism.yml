# Runs the built-in scanner on the example kit. docs/determinism.md explains it.
name: Determinism benchmark

on:
  pull_request:
    branches: [main]
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  determinism:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    env:
      ASSAY_BENCH_DETERMINISM_THRESHOLD: "0.95"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Provide Assay
        run: .github/provide-assay
      - name: Measure
        id: measure
        run: |
          "$ASSAY_BIN" determinism --inputs examples/determinism --output out/bench-determinism --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Upload the bundle
        if: ${{ !cancelled() && steps.measure.outcome != 'skipped' }}
        uses: actions/upload-artifact@v6
        with:
          name: bench-determinism
          path: out/bench-determinism
          if-no-files-found: error
          retention-days: 7
      - name: Clean up
        if: ${{ always() }}
        run: |
          "$ASSAY_BIN" ci clean
