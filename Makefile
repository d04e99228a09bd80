ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
# The tests read the manual, which is not in Windows' default encoding.
export PYTHONUTF8 := 1
else
PYTHON ?= python3
BIN := .venv/bin
endif
# Without bytecode, each process that a test or a benchmark starts takes seconds to import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint regress reproduce bench waits dev

demo: .venv/core
	$(BIN)/qseg run ffqoak_covid --phantom

test: dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

regress: dev
	$(BIN)/python scripts/regress.py

reproduce: dev
	$(BIN)/python scripts/regress.py --update
	$(BIN)/python scripts/reproduce.py

bench: dev
	$(BIN)/python -m pip install --quiet --editable ".[fast-peers]"
	$(BIN)/python -m benchmarks

waits: dev
	$(BIN)/python -m benchmarks every_command

dev: .venv/dev

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# mealpy and piq ask for an old NumPy and for torchvision, but run without them.
.venv/dev: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	$(BIN)/python -m pip install --quiet --no-deps mealpy piq
	touch $@ .venv/core
