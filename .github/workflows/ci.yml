# This workflow has never been run. It has only been checked with actionlint.
name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", mode: "" }
          - { python: "3.11", mode: lowest }
          - { python: "3.15", mode: newest }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: .ci/run ${{ matrix.mode }}

  elsewhere:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install -e ".[test]"
      - run: python -m pytest -m "slow or not slow"

  app:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          # An app built on Linux runs only on systems as new, so the oldest one is used.
          - { system: ubuntu-24.04, folder: Balancer, download: Balancer-Linux.tar.xz }
          - { system: windows-latest, folder: Balancer, download: Balancer-Setup.exe }
          - { system: macos-latest, folder: Balancer.app/Contents/MacOS, download: Balancer-macOS.zip }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install -e ".[app,test]"
      - if: runner.os == 'Linux'
        run: >-
          .ci/install-packages libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core
          libxkbcommon-x11-0 libx11-xcb1 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-randr0 libxcb-shape0
          libxcb-sync1 libxcb-xfixes0
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress
      - run: python -m resources.app_build.build
      - run: python -m tests.long.built_app dist/${{ matrix.folder }}
      - if: runner.os == 'Linux'
        run: tar -C dist -cJf dist/${{ matrix.download }} Balancer
      - if: runner.os == 'macOS'
        run: ditto -c -k --keepParent dist/Balancer.app dist/${{ matrix.download }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.download }}
          path: dist/${{ matrix.download }}
          if-no-files-found: error
