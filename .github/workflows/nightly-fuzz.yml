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
      - uses: actions/cache/restore@v4
        with:
          path: fuzz-corpus
          key: fuzz-corpus-${{ github.run_id }}
          restore-keys: fuzz-corpus-
      # The shards share the run's id as their seed, so no two try the same case.
      - run: >-
          cargo run --release --locked -- fuzz --seed "$GITHUB_RUN_ID"
          --shard ${{ matrix.shard }}/4 --seconds 3600 --keep-going
          --from corpus/replays --corpus fuzz-corpus
        # Before the job's own limit, which would cancel the upload of the corpus.
        timeout-minutes: 80
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: finds-${{ matrix.shard }}
          path: fuzz-finds/
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: corpus-${{ matrix.shard }}
          path: fuzz-corpus/
          retention-days: 1

  # Replays are named by their contents, so the shards' folders merge into one.
  keep-corpus:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: corpus-*
          merge-multiple: true
          path: fuzz-corpus
      - uses: actions/cache/save@v4
        with:
          path: fuzz-corpus
          key: fuzz-corpus-${{ github.run_id }}
