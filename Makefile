# Each target sets up .venv first, so Python, make and a C compiler are all that is needed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export PYTHONPATH := $(CURDIR)/src

.PHONY: build demo test pytest lint types sanitized sanitize fuzz bench clean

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

# cython-lint looks for pycodestyle on the PATH.
lint: $(VENV)/lint.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(abspath $(BIN)):$$PATH" $(BIN)/cython-lint $$(find src -name '*.pyx' -o -name '*.px[di]')

types: build $(VENV)/lint.installed $(VENV)/test.installed
	$(BIN)/mypy
	MYPYPATH=src $(BIN)/python -m mypy.stubtest collide --allowlist tests/stubtest_allowlist.txt

test: lint types pytest

pytest: build $(VENV)/test.installed
	$(BIN)/python -m pytest -q

# The sanitizers need Linux and gcc. Python is not built with them, so their runtime is preloaded,
# and C++'s after it for the packages that throw. Python frees little at exit: tests count leaks.
SANITIZED = PYTHONPATH="$(CURDIR)/build/sanitize/lib:$(CURDIR)/tests" PYTHONMALLOC=malloc \
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1

sanitized: $(VENV)/build.installed $(VENV)/test.installed
	COLLIDE_SANITIZE=1 $(BIN)/python setup.py --quiet build \
		--build-base build/sanitize --build-lib build/sanitize/lib \
		egg_info --egg-base build/sanitize/lib

# Capturing the file descriptors would swallow the report of a sanitizer that stops the process.
sanitize: sanitized
	$(SANITIZED) $(BIN)/python -m pytest -q --capture=sys -m "not measures_memory" $(TESTS)

fuzz: sanitized
	$(SANITIZED) $(BIN)/python -m fuzz $(FUZZ)

# arcade asks for an older pymunk, which its platformer engine does not use.
bench: build $(VENV)/bench.installed
	$(BIN)/python -m pip install --quiet --no-deps "arcade~=3.3.3"
	$(BIN)/python -m benchmarks $(ONLY)

clean:
	rm -rf build dist src/*.egg-info
	find src -name '*.so' -delete
