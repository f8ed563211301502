# Builds everything that a user can run without Rust, and attaches it to a draft release.
# It publishes to no package registry.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - name: The tag must be the version of each package
        run: |
          grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          grep -F "\"version\": \"${GITHUB_REF_NAME#v}\"" crates/pipsum-wasm/package.json

  native:
    needs: version
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, command: x86_64-unknown-linux-gnu, wheel: x86_64 }
          - { os: ubuntu-24.04-arm, command: aarch64-unknown-linux-gnu, wheel: aarch64 }
          - { os: macos-15-intel, command: x86_64-apple-darwin, wheel: x86_64 }
          - { os: macos-latest, command: aarch64-apple-darwin, wheel: aarch64 }
          - { os: windows-latest, command: x86_64-pc-windows-msvc, wheel: x64 }
    runs-on: ${{ matrix.os }}
    env:
      COMMAND_TARGET: ${{ matrix.command }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Build the command
        run: |
          rustup toolchain install stable --profile minimal --target "$COMMAND_TARGET"
          builder=cargo target=$COMMAND_TARGET
          if [ "$RUNNER_OS" = Linux ]; then
            # With musl, games and long exact tables take up to twice as long. Zig links against
            # an old glibc, so that the command runs wherever the wheel does.
            python -m pip install cargo-zigbuild
            builder=cargo-zigbuild target=$COMMAND_TARGET.2.17
          fi
          RUSTUP_TOOLCHAIN=stable "$builder" install --locked --path crates/pipsum-cli \
            --target "$target" --target-dir "$RUNNER_TEMP/build" --root "$RUNNER_TEMP/command"
      - name: Try it, and pack it with its man pages
        run: |
          name=pipsum-$GITHUB_REF_NAME-$COMMAND_TARGET
          mkdir -p dist "$name"
          cp -R "$RUNNER_TEMP/command/bin/." README.md LICENSE-* examples "$name"
          (cd "$name" && ./pipsum table --exact --file examples/craps.dice | grep -F 244/495)
          "$name/pipsum" man "$name/man"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.wheel }}
          manylinux: auto
          args: --release --locked --out dist
      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links dist pipsum
          python -I -c 'import pipsum; assert pipsum.load("def pair = 2d6").roll("pair").mode() == 7'
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.command }}
          path: dist

  portable:
    needs: version
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - uses: actions/setup-node@v7
        with:
          node-version: 22
      - name: Build the page and the Node package
        run: |
          mkdir dist
          npm --prefix web ci
          npm --prefix web run build
          tar -czf "dist/pipsum-$GITHUB_REF_NAME-page.tar.gz" -C web/dist .
          cd crates/pipsum-wasm
          npm pack --pack-destination ../../dist
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: portable
          path: dist

  draft:
    needs: [native, portable]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: |
          cd dist
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./* ../SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
