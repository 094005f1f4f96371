PYTHON ?= python3
BIN := .venv/bin
ON_EVERY_TOPOLOGY := tests/timelines/test_known_faults.py tests/api/test_marks.py

.PHONY: run cluster test test-browser test-cluster lint bench lock

run: .venv/installed
	$(BIN)/chirrup demo

# This and test-cluster need PostgreSQL, and Valkey or Redis: see docs/cluster.md.
cluster: .venv/installed
	$(BIN)/python -m bench.services $(ARGS)

test: .venv/installed
	$(BIN)/pytest -q -n auto

# The search tests share one OpenSearch, and so one process.
# The drills report times, so nothing else runs beside them.
test-cluster: .venv/installed
	$(BIN)/pytest -q -n auto --cluster --ignore tests/drills --ignore tests/search
	$(BIN)/pytest -q --cluster tests/search
	$(BIN)/pytest -q --cluster --valkey sentinel $(ON_EVERY_TOPOLOGY)
	$(BIN)/pytest -q --cluster --valkey cluster $(ON_EVERY_TOPOLOGY)
	$(BIN)/pytest -q --cluster tests/drills

# Needs `chromium` on PATH, and npm to fetch axe-core.
test-browser: .venv/installed .browser/node_modules/axe-core
	$(BIN)/pytest -q tests/browser

.browser/node_modules/axe-core:
	npm install --silent --no-save --prefix .browser axe-core@4.14.1

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(BIN)/python -m bench $(ARGS)

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-deps -r requirements.lock
	$(BIN)/pip install -q --no-deps -e .
	$(BIN)/python -m compileall -q src
	touch $@
