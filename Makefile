PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint regress bench dev

demo: .venv/core
	$(BIN)/qseg run ffqoak_covid --phantom

test: dev
	$(BIN)/pytest

lint: dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

regress: .venv/core
	$(BIN)/python results/regress.py

bench: dev
	$(BIN)/python -m benchmarks

dev: .venv/dev

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m pip install --quiet --no-deps mealpy # it pins an old NumPy, and runs on ours
	touch $@ .venv/core
