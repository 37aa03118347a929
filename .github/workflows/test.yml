name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
    inputs:
      ref:
        description: What to test, if not the commit that started the run
        type: string
        default: ""

permissions:
  contents: read

jobs:
  test:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-system]
    steps:
      - uses: actions/checkout@v6
        with:
          ref: ${{ inputs.ref }}
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - name: Allow the user namespaces that the sandbox is made of
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0

      - if: matrix.target == 'test'
        run: make test EXHAUSTIVE=1

      - if: matrix.target == 'test-system'
        uses: mamba-org/setup-micromamba@v2
      - if: matrix.target == 'test-system'
        run: sudo env "PATH=$PATH" make test-system
