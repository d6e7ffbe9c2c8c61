name: Upkeep

# These can fail by chance or by another project's update, so no release waits for them.
on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: Lint and types
            run: make lint types
          - name: Fuzz from a random seed
            run: make fuzz
          - name: The wheel's size
            run: pipx run build --wheel && python .ci/check_wheel.py --size dist/*.whl
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: ${{ matrix.run }}
