# The required benchmark. docs/workflows.md explains it; its logic is in `assay ci`.
name: Reachability benchmark

on:
  pull_request:
    branches: [main]
  push:
    branches: [main]
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

permissions: {}

concurrency:
  group: reachability-benchmark-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  benchmark:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      artifact: ${{ steps.published.outputs.artifact }}
      comment: ${{ steps.summary.outputs.comment }}
    steps:
      - &checkout
        uses: actions/checkout@v6
        with:
          # A pull request is judged against the baseline on its base branch.
          fetch-depth: 0
          persist-credentials: false
      - &provide
        name: Provide Assay
        run: .github/provide-assay
      - name: Run the lifecycle
        id: lifecycle
        run: |
          "$ASSAY_BIN" bench
      - &find
        name: Find the publication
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
      - &summarize
        name: Summarize
        id: summary
        if: ${{ !cancelled() && steps.published.outcome == 'success' }}
        env:
          BUNDLE: ${{ steps.published.outputs.bundle }}
          SCORECARD: ${{ runner.temp }}/assay-reachability/scorecard.md
        run: |
          "$ASSAY_BIN" bench report --results "$BUNDLE" --format markdown > "$SCORECARD"
          "$ASSAY_BIN" ci summary "$SCORECARD"
      # The lifecycle compares with the baseline. This holds the same run to the absolute targets.
      - name: Enforce the targets
        if: ${{ !cancelled() && steps.published.outcome == 'success' }}
        env:
          BUNDLE: ${{ steps.published.outputs.bundle }}
        run: |
          "$ASSAY_BIN" bench check --results "$BUNDLE"
      - &clean
        name: Clean up
        if: ${{ always() }}
        run: |
          "$ASSAY_BIN" ci clean

  # Each comparison is the project in .github/comparisons that has its job's name.
  go: &comparison
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      artifact: ${{ steps.published.outputs.artifact }}
    steps:
      - *checkout
      - *provide
      - name: Provide Semgrep
        id: semgrep
        run: .github/comparisons/ask-semgrep --pull
      # Without Semgrep the job has failed, and the other analyzers are still measured.
      - name: Run the comparison
        id: lifecycle
        if: ${{ !cancelled() && steps.semgrep.outcome != 'skipped' }}
        run: |
          cd ".github/comparisons/$GITHUB_JOB"
          "$ASSAY_BIN" bench
      - *find
      - name: Upload the publication
        if: ${{ !cancelled() && steps.published.outcome == 'success' }}
        uses: actions/upload-artifact@v6
        with:
          name: ${{ steps.published.outputs.artifact }}-${{ github.job }}
          path: ${{ steps.published.outputs.bundle }}
          if-no-files-found: error
          retention-days: 7
      - *summarize
      - *clean

  python: *comparison

  # The only job that may write, so it runs nothing from the repository. The token of a fork or of Dependabot is
  # read-only; their scorecard is in the benchmark job's summary.
  comment:
    needs: benchmark
    if: >-
      !cancelled() && needs.benchmark.outputs.comment != '' && github.event_name == 'pull_request' &&
      github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - name: Post the scorecard
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
          COMMENT: ${{ needs.benchmark.outputs.comment }}
        run: gh pr comment "$PULL_REQUEST" --repo "$GITHUB_REPOSITORY" --body "$COMMENT"

  # The check to require. It always runs, because GitHub counts a skipped check as passed.
  aggregate:
    name: Reachability benchmark result
    needs: [benchmark, go, python]
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - *provide
      - name: Download the publication
        if: ${{ needs.benchmark.outputs.artifact != '' }}
        uses: actions/download-artifact@v7
        with:
          name: ${{ needs.benchmark.outputs.artifact }}
          path: ${{ runner.temp }}/assay-reachability/artifacts/benchmark
      - name: Download the Go comparison
        if: ${{ needs.go.outputs.artifact != '' }}
        uses: actions/download-artifact@v7
        with:
          name: ${{ needs.go.outputs.artifact }}-go
          path: ${{ runner.temp }}/assay-reachability/artifacts/go
      - name: Download the Python comparison
        if: ${{ needs.python.outputs.artifact != '' }}
        uses: actions/download-artifact@v7
        with:
          name: ${{ needs.python.outputs.artifact }}-python
          path: ${{ runner.temp }}/assay-reachability/artifacts/python
      - name: Aggregate
        env:
          ASSAY_CI_NEEDS: ${{ toJSON(needs) }}
        run: |
          "$ASSAY_BIN" ci aggregate "$RUNNER_TEMP/assay-reachability/artifacts" --measured benchmark --measured go --measured python
      - *clean
