# The campaign that lets pull requests skip tests. It pins nothing by itself. docs/pr-tests.md explains it.
name: Pull request test qualification

on:
  workflow_dispatch:
    inputs:
      tool-source:
        description: The reviewed commit to build the driver, the planner and the selector from
        required: true

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  freeze:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.tool-source }}
          path: tools
          persist-credentials: false
      - name: Build the trusted executables
        run: tools/.github/provide-pr-tests
      - uses: actions/checkout@v6
        with:
          path: history
          fetch-depth: 0
          persist-credentials: false
      - name: Install the dependencies
        run: npm ci --ignore-scripts --prefix history
      - name: Freeze
        run: |
          "$PR_TESTS" --mode freeze --root history --target "$GITHUB_SHA" --inject --out frozen \
            --source "$PR_TESTS_SOURCE" --toolchain "$PR_TESTS_TOOLCHAIN" --profile "$PR_TESTS_PROFILE"
      - uses: actions/upload-artifact@v6
        with:
          name: corpus
          path: frozen
          if-no-files-found: error

  shadow:
    needs: freeze
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.tool-source }}
          path: tools
          persist-credentials: false
      - name: Build the trusted executables
        run: tools/.github/provide-pr-tests
      - uses: actions/checkout@v6
        with:
          path: history
          fetch-depth: 0
          persist-credentials: false
      - name: Install the dependencies
        run: npm ci --ignore-scripts --prefix history
      - uses: actions/download-artifact@v7
        with:
          name: corpus
          path: frozen
      - name: Run the rows
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          "$PR_TESTS" --mode shadow --root history --corpus frozen/corpus.json --shard "$SHARD" --out rows \
            --source "$PR_TESTS_SOURCE" --toolchain "$PR_TESTS_TOOLCHAIN"
      # A row that fails the campaign is evidence too.
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: rows-${{ matrix.shard }}
          path: rows

  qualify:
    needs: [freeze, shadow]
    if: ${{ !cancelled() && needs.freeze.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.tool-source }}
          path: tools
          persist-credentials: false
      - name: Build the trusted executables
        run: tools/.github/provide-pr-tests
      - uses: actions/checkout@v6
        with:
          path: history
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: corpus
          path: frozen
      - uses: actions/download-artifact@v7
        with:
          pattern: rows-*
          merge-multiple: true
          path: rows
      - name: Qualify
        run: |
          "$PR_TESTS" --mode qualify --root history --corpus frozen/corpus.json --evidence rows --out verdict \
            --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: qualification
          path: verdict
