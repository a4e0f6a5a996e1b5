name: Nightly fuzz

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # The shards share the run's id as their seed, so no two try the same case.
      - run: >-
          cargo run --release --locked -- fuzz --seed "$GITHUB_RUN_ID"
          --shard ${{ matrix.shard }}/4 --seconds 3600 --keep-going
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: finds-${{ matrix.shard }}
          path: fuzz-finds/
