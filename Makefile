# Each target sets up .venv first, so Python, make and a C compiler are all that is needed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PYTHONPATH := $(CURDIR)/src

.PHONY: build demo test lint types bench clean

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"

# One stamp for each dependency group of pyproject.toml.
$(VENV)/%.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

build: $(VENV)/build.installed
	$(BIN)/python setup.py --quiet build_ext --inplace

demo: build
	$(BIN)/python examples/demo.py

lint: $(VENV)/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $$(find src -name '*.pyx' -o -name '*.pxd')

types: build $(VENV)/lint.installed $(VENV)/test.installed
	$(BIN)/mypy
	MYPYPATH=src $(BIN)/python -m mypy.stubtest collide

test: lint types
	$(BIN)/python -m pytest -q

bench: build $(VENV)/bench.installed
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf build dist src/*.egg-info
	find src -name '*.so' -delete
