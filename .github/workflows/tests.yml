name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version

      - name: Lint and test
        if: runner.os == 'Linux'
        run: .ci/run

      - name: Install
        if: runner.os != 'Linux'
        run: python -m pip install --editable ".[pesq,text,test]"
      - name: Test
        if: runner.os != 'Linux'
        run: python -m pytest
        env:
          # The macOS runners report a GPU that they cannot use.
          TRINIMARK_DEVICE: cpu
          # Without a screen, Qt finds no fonts on Windows by itself.
          QT_QPA_FONTDIR: ${{ runner.os == 'Windows' && 'C:/Windows/Fonts' || '' }}
