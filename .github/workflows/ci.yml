name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # Debian has Chromium as a plain package, and Ubuntu only as a snap.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: cargo test --locked --package reenact
      - run: cargo run --locked -- verify corpus/replays --invariants
      - run: cargo run --locked -- bisect corpus/replays/border-clash.replay --against '"target/debug/reenact"'
      - run: cmake -S engines/c -B build -DREENACT_CARGO_PROFILE=dev "-DREENACT_CARGO_TARGET_DIR=$GITHUB_WORKSPACE/target"
      - run: cmake --build build && cmake --install build --config Debug --prefix installed
      - run: cmake -S engines/c/examples -B examples-build "-DCMAKE_PREFIX_PATH=$GITHUB_WORKSPACE/installed"
      - run: cmake --build examples-build --config Release --target hunt
      - run: PATH=$PWD/examples-build:$PWD/examples-build/Release:$PATH && hunt a.replay && hunt audit a.replay
