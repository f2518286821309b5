PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test checks browser-tests format

run: .venv/installed
	$(BIN)/fstc app

# The browser tests mostly wait, so the rest runs beside them, on one core.
test: .venv/installed
	$(MAKE) -j2 checks browser-tests

checks: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --ignore tests/browser

browser-tests: .venv/installed
	OMP_WAIT_POLICY=passive $(BIN)/pytest tests/browser

format: .venv/installed
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@
