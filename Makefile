PYTHON ?= python3
BIN := .venv/bin

.PHONY: bake test lint

bake: .venv/installed
	$(BIN)/doit

test: .venv/installed
	$(BIN)/pytest -n auto

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Compiling here keeps start-up quick even where Python is told not to write bytecode.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q packrat_tasks
	touch $@
