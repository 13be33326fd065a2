PYTHON ?= python3
BIN := .venv/bin

.PHONY: bake test lint engines

bake: .venv/installed
	$(BIN)/doit

test: .venv/installed
	$(BIN)/pytest -n auto

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The game engines for the browser tests, which skip without them or without Chromium.
engines:
	cd tests/engines && npm ci --ignore-scripts --no-audit --no-fund

# Compiling here keeps start-up quick even where Python is told not to write bytecode.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q packrat_tasks
	touch $@
