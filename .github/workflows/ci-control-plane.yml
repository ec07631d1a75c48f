# Fails a pull request that changes .github/, where the pins are. docs/pr-tests.md explains it.
name: CI control plane

# This trigger takes the workflow from the default branch, so a pull request cannot edit its own check.
# The pull request's commits are only read: nothing of theirs may ever run here.
on:
  pull_request_target:
    branches: [main]
    types: [opened, edited, reopened, synchronize]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  control-plane:
    name: CI control plane
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/checkout@v6
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          path: proposed
          fetch-depth: 0
          persist-credentials: false
      - name: Refuse a change to .github/
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
          HEAD: ${{ github.event.pull_request.head.sha }}
        run: .github/check-control-plane proposed "$BASE" "$HEAD"
