# A pull request's tests. While a pin is empty, the full suite runs. docs/pr-tests.md explains it.
name: Pull request tests

on:
  pull_request:
    branches: [main]

permissions: {}

concurrency:
  group: pr-tests-${{ github.event.pull_request.number }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

env:
  # The reviewed commit that the driver, the planner and the selector are built from. The base stands in for it.
  TOOL_SOURCE: ""
  # The commit that holds .github/qualifications/pr-tests.json, and that file's SHA-256.
  QUALIFICATION_COMMIT: ""
  QUALIFICATION_SHA256: ""

jobs:
  tests:
    name: Pull request tests
    runs-on: ubuntu-24.04
    timeout-minutes: 80
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ env.TOOL_SOURCE || github.event.pull_request.base.sha }}
          path: tools
          persist-credentials: false
      - name: Build the trusted executables
        run: tools/.github/provide-pr-tests
      - uses: actions/checkout@v6
        if: ${{ env.QUALIFICATION_COMMIT != '' }}
        with:
          ref: ${{ env.QUALIFICATION_COMMIT }}
          path: qualified
          persist-credentials: false
      - uses: actions/checkout@v6
        with:
          path: tested
          fetch-depth: 2
          persist-credentials: false
      - name: Install the dependencies
        run: npm ci --ignore-scripts --prefix tested
      - name: Test
        id: test
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          HEAD: ${{ github.event.pull_request.head.sha }}
        run: |
          "$PR_TESTS" --root tested --base "$BASE" --head "$HEAD" --target "$GITHUB_SHA" \
            --source "$PR_TESTS_SOURCE" --toolchain "$PR_TESTS_TOOLCHAIN" --profile "$PR_TESTS_PROFILE" \
            --qualification qualified/.github/qualifications/pr-tests.json \
            --qualification-sha256 "$QUALIFICATION_SHA256" \
            --out result --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Upload the bundle
        if: ${{ !cancelled() && steps.test.outcome != 'skipped' }}
        uses: actions/upload-artifact@v6
        with:
          name: pr-tests
          path: result
          retention-days: 7
