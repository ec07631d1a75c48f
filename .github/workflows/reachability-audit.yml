# The manual lane for a protected baseline or a candidate. It gates no pull request. docs/workflows.md explains it.
name: Reachability audit

on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: reachability-audit-${{ github.ref }}

defaults:
  run:
    shell: bash

env:
  ASSAY_REACHABILITY_BENCHMARK_TRUSTED_ENABLED: ${{ vars.ASSAY_REACHABILITY_BENCHMARK_TRUSTED_ENABLED }}
  ASSAY_REACHABILITY_BENCHMARK_TRUSTED_REF: ${{ vars.ASSAY_REACHABILITY_BENCHMARK_TRUSTED_REF }}
  ASSAY_REACHABILITY_BENCHMARK_BASELINE_HARNESS_SHA: ${{ vars.ASSAY_REACHABILITY_BENCHMARK_BASELINE_HARNESS_SHA }}
  ASSAY_REACHABILITY_BENCHMARK_CONTROLLER_ROOT: ${{ vars.ASSAY_REACHABILITY_BENCHMARK_CONTROLLER_ROOT }}
  # Forbidden, and passed on only so that it is refused.
  ASSAY_REACHABILITY_BENCHMARK_TRUSTED_SHA: ${{ vars.ASSAY_REACHABILITY_BENCHMARK_TRUSTED_SHA }}

jobs:
  route:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    outputs:
      trusted: ${{ steps.route.outputs.trusted }}
      route: ${{ steps.route.outputs.route }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Provide Assay
        run: .github/provide-assay
      - name: Route the event
        id: route
        run: |
          "$ASSAY_BIN" ci route
      - name: Clean up
        if: ${{ always() }}
        run: |
          "$ASSAY_BIN" ci clean

  trusted:
    name: trusted (${{ needs.route.outputs.route }})
    needs: route
    if: ${{ needs.route.outputs.trusted == 'true' }}
    runs-on: [self-hosted, linux, x64, assay-reachability]
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      artifact: ${{ steps.published.outputs.artifact }}
    steps:
      - uses: actions/checkout@v6
        with:
          # An audited run refuses a shallow checkout.
          fetch-depth: 0
          persist-credentials: false
      - name: Provide Assay
        run: .github/provide-assay
      - name: Stage the controller
        run: |
          "$ASSAY_BIN" ci stage
      - name: Run the lifecycle
        id: lifecycle
        run: |
          "$ASSAY_BIN" bench
      - name: Find the publication
        id: published
        if: ${{ !cancelled() && steps.lifecycle.outcome != 'skipped' }}
        run: |
          "$ASSAY_BIN" ci published
      - name: Upload the publication
        if: ${{ !cancelled() && steps.published.outcome == 'success' }}
        uses: actions/upload-artifact@v6
        with:
          name: ${{ steps.published.outputs.artifact }}
          path: ${{ steps.published.outputs.bundle }}
          if-no-files-found: error
          retention-days: 7
      - name: Summarize
        if: ${{ !cancelled() && steps.published.outcome == 'success' }}
        env:
          BUNDLE: ${{ steps.published.outputs.bundle }}
          SCORECARD: ${{ runner.temp }}/assay-reachability/scorecard.md
        run: |
          "$ASSAY_BIN" bench report --results "$BUNDLE" --format markdown > "$SCORECARD"
          "$ASSAY_BIN" ci summary "$SCORECARD"
      - name: Clean up
        if: ${{ always() }}
        run: |
          "$ASSAY_BIN" ci clean

  aggregate:
    name: Reachability audit result
    needs: [route, trusted]
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Provide Assay
        run: .github/provide-assay
      - name: Download the publication
        if: ${{ needs.trusted.outputs.artifact != '' }}
        uses: actions/download-artifact@v7
        with:
          name: ${{ needs.trusted.outputs.artifact }}
          path: ${{ runner.temp }}/assay-reachability/artifacts/trusted
      - name: Aggregate
        env:
          ASSAY_CI_NEEDS: ${{ toJSON(needs) }}
        run: |
          "$ASSAY_BIN" ci aggregate "$RUNNER_TEMP/assay-reachability/artifacts" --trusted trusted
      - name: Clean up
        if: ${{ always() }}
        run: |
          "$ASSAY_BIN" ci clean
