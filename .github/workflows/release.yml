name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: windows-latest, name: windows-x86_64 }
          - { os: macos-latest, name: macos-aarch64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      PACKAGE: reenact-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path . --root "$PACKAGE" --no-track --target-dir target
      - run: '"$PACKAGE/bin/reenact" verify corpus/replays'
      - run: cmake -S engines/c -B build "-DREENACT_CARGO_TARGET_DIR=$GITHUB_WORKSPACE/target"
      - run: cmake --build build --config Release
      - run: cmake --install build --config Release --prefix "$PACKAGE"
      - run: cp LICENSE-* README.md CHANGELOG.md "$PACKAGE" && tar -czf "$PACKAGE.tar.gz" "$PACKAGE"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
