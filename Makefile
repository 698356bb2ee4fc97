PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test test-adapters test-browser test-wheel test-lowest bench lint

verify: .venv/installed  ## search for counterexamples and write reports/index.html
	$(BIN)/wlc-verify run

test: .venv/installed
	$(BIN)/pytest -n auto

test-adapters: .venv-adapters/installed  ## against the real diffusers
	.venv-adapters/bin/pytest -n auto -W ignore::DeprecationWarning tests/adapters

test-browser: .venv/installed  ## needs chromium on PATH
	$(BIN)/pytest tests/browser

test-wheel:  ## the main job from a built wheel, in a new environment and an empty folder
	PYTHON=$(PYTHON) .ci/wheel

test-lowest:  ## the tests on the lowest declared versions
	PYTHON=$(PYTHON) .ci/lowest

bench: .venv/installed
	$(BIN)/python benchmarks/speed.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@

# A second environment keeps `make test` free of torch. docs/diffusers.md reports on these versions.
.venv-adapters/installed: pyproject.toml
	$(PYTHON) -m venv .venv-adapters
	.venv-adapters/bin/pip install --quiet --editable ".[adapters]" torch==2.13.0 diffusers==0.44.0
	touch $@
