name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - name: Run every check but the cluster's
        # The runner's own Miniconda fetches the linters.
        run: CONDA_EXE="$CONDA/bin/conda" bash .ci/run --no-cluster

  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # The oldest version that the chart accepts, and the test cluster's.
        kubernetes: [v1.32.8, v1.34.0]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - uses: helm/kind-action@v1
        with:
          version: v0.30.0
          install_only: true
      - name: Test on kind
        run: CONDA_EXE="$CONDA/bin/conda" ./dev test:cluster
        env:
          ISOMER_TEST_KIND: kindest/node:${{ matrix.kubernetes }}
