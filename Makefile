PYTHON ?= python3
BIN := .venv/bin
GAMES := build/python-engines

.PHONY: bake test test-engines test-trials lint engines python-engines

bake: .venv/installed
	$(BIN)/doit

test: .venv/installed
	$(BIN)/pytest -n auto -m "not engine and not trial"

test-engines: .venv/installed engines python-engines
	$(BIN)/pytest -n auto -m engine

test-trials: .venv/installed
	$(BIN)/pytest -n auto -m "trial and not engine"

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# The game engines for the browser tests, which skip without them or without Chromium.
engines:
	cd tests/engines && npm ci --ignore-scripts --no-audit --no-fund

# pygame-ce, Arcade and pyglet, in one environment with Packrat. Their tests skip without it.
python-engines: $(GAMES)/installed

$(GAMES)/installed: pyproject.toml constraints.txt tests/engines/requirements.txt
	$(PYTHON) -m venv $(GAMES)
	grep -v '^pillow==' constraints.txt >$(GAMES)/constraints.txt
	$(GAMES)/bin/python -m pip install --quiet --constraint $(GAMES)/constraints.txt \
		--requirement tests/engines/requirements.txt --editable .
	touch $@

# Compiling here keeps start-up quick even where Python is told not to write bytecode.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q packrat_tasks
	touch $@
