# Needs only the Python that .python-version names. Everything is installed into $(VENV).
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt
# pip compiles nothing, so Python must be free to keep the bytecode of what it imports.
unexport PYTHONDONTWRITEBYTECODE
KERNEL_TESTS := $(patsubst %,tests/growth/test_%.py, \
	exact_splits same_tree multiway tallies on_demand twigs marking sorted_lists)

.PHONY: demo install test lint unit-tests bounds-tests sklearn-tests benchmarks constraints

demo: $(VENV)/has-package
	$(BIN)/python examples/demo.py

install: $(VENV)/has-test

# The two test runs compile separately, so they run side by side.
test: install
	$(MAKE) --jobs 2 --output-sync lint bounds-tests unit-tests

lint: $(VENV)/has-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

unit-tests: $(VENV)/has-test
	$(BIN)/python -m pytest --quiet --numprocesses 2 --dist loadfile

# Numba ignores the flag on a warm cache, so this run keeps a cache of its own.
bounds-tests: $(VENV)/has-test
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.cache/bounds $(BIN)/python -m pytest --quiet $(KERNEL_TESTS)

sklearn-tests: $(VENV)/has-test
	$(BIN)/python -m tests.sklearn_suite.run

benchmarks: $(VENV)/has-test $(VENV)/has-peers
	$(BIN)/python -m benchmarks $(ONLY)

constraints: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --extra test --universal --python-version $(VERSION) \
		--no-header --no-annotate --quiet --upgrade --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-package: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/has-test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[test]"
	touch $@

# A peer that does not install on this platform is left out of the tables.
$(VENV)/has-peers: | $(BIN)/python
	for peer in ydf xgboost-cpu lightgbm aoclda pycontree; do $(INSTALL) $$peer || true; done
	touch $@
