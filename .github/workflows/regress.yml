# `make test` on each push; each night, fuzzing and the vectors in shards, on both configurations.
name: regress

on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  quick:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes verilator
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: build-${{ hashFiles('Cargo.lock', 'rtl/**') }}
          restore-keys: build-
      - run: make test

  build:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes verilator
      - run: make build
      - uses: actions/upload-artifact@v4
        with:
          name: mrc
          path: target/release/mrc

  shard:
    # `mrc merge` joins only shards that ran the same file, so all take it from one build.
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        config: [asic800, fpga100]
        shard: [1, 2, 3, 4]
    env:
      # A new seed each night. A failure's file holds all that it takes to replay it.
      OPTIONS: --config ${{ matrix.config }} --shard ${{ matrix.shard }}/4 --seed ${{ github.run_number }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: mrc
      - run: chmod +x mrc
      # A cache cannot be replaced, so each night saves its own and restores the latest.
      - uses: actions/cache/restore@v4
        with:
          path: corpus
          key: corpus-${{ matrix.config }}-${{ matrix.shard }}-${{ github.run_id }}
          restore-keys: corpus-${{ matrix.config }}-${{ matrix.shard }}-
      - run: xargs ./mrc vectors run --coverage <<<"$OPTIONS"
      - if: ${{ !cancelled() }}
        run: xargs ./mrc fuzz --time 1h --keep-going --shrink-time 10min --corpus corpus <<<"$OPTIONS"
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: corpus
          key: corpus-${{ matrix.config }}-${{ matrix.shard }}-${{ github.run_id }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.config }}-${{ matrix.shard }}
          path: mrc-out
          overwrite: true

  merge:
    needs: [build, shard]
    # A shard that failed or vanished must still be reported here.
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        config: [asic800, fpga100]
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: mrc
      - run: chmod +x mrc
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-${{ matrix.config }}-*
          path: shards
          merge-multiple: true
      - run: ./mrc merge shards/vectors.*-of-*.json --junit mrc-out/vectors.xml
      - if: ${{ !cancelled() }}
        run: ./mrc merge shards/fuzz.*-of-*.json --junit mrc-out/fuzz.xml
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.config }}
          path: mrc-out
          overwrite: true
