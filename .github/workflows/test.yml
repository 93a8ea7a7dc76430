name: test

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: '17 3 * * 1'

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.command }}
    runs-on: ubuntu-latest
    container: gcc:16
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        command:
          - PG_MAJOR=15 scripts/test server
          - PG_MAJOR=16 scripts/test
          - PG_MAJOR=17 scripts/test server
          - PG_MAJOR=18 scripts/test server
          - scripts/test install archive clone
          - CHECKER=sanitizers scripts/test server
          - CHECKER=valgrind scripts/test regress engine planner_parallel
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # The test of ALTER EXTENSION UPDATE builds 0.1.0.
      - uses: mamba-org/setup-micromamba@v3
      - run: ${{ matrix.command }}
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: failures-${{ strategy.job-index }}
          path: build/failures

  endurance:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    container: gcc:16
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v7
      - run: ROWNUM_TEST_SECONDS=600 ROWNUM_TEST_POINTS=10 scripts/test tap test/t/08*.pl
      - run: scripts/fuzz 1200
      - uses: actions/upload-artifact@v7
        if: failure()
        with:
          name: findings
          path: build
