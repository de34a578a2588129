name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.15
            3.11
          cache: pip
          cache-dependency-path: constraints.txt
      # The reference data is not in the repository. Without CI=true, the tests that need it skip.
      - run: env -u CI make test
      - run: make installs ARGS="--newest python3.15"
