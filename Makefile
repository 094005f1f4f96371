PYTHON ?= python3
WRONG_PYTHON := Chirrup needs Python 3.11 to 3.14. Name one, as in: make PYTHON=python3.14
BIN := .venv/bin
ON_EVERY_TOPOLOGY := tests/timelines/test_known_faults.py tests/api/test_marks.py

.PHONY: run cluster lint bench fuzz lock test test-browser test-host test-models test-cluster
.PHONY: test-cluster-suite test-cluster-search test-cluster-topologies test-drills

run: .venv/installed
	$(BIN)/chirrup demo

# This and test-cluster need PostgreSQL, and Valkey or Redis: see docs/cluster.md.
cluster: .venv/installed
	$(BIN)/python -m bench.services $(ARGS)

test: .venv/installed
	$(BIN)/pytest -q -n auto

# In turn, as the drills report times.
test-cluster:
	$(MAKE) -j1 test-cluster-suite test-cluster-search test-cluster-topologies test-drills

test-cluster-suite: .venv/installed
	$(BIN)/pytest -q -n auto --cluster --ignore tests/drills --ignore tests/search

# These share one OpenSearch, and so one process.
test-cluster-search: .venv/installed
	$(BIN)/pytest -q --cluster tests/search

test-cluster-topologies: .venv/installed
	$(BIN)/pytest -q --cluster --valkey sentinel $(ON_EVERY_TOPOLOGY)
	$(BIN)/pytest -q --cluster --valkey cluster $(ON_EVERY_TOPOLOGY)

test-drills: .venv/installed
	$(BIN)/pytest -q --cluster tests/drills

# Needs Linux with user namespaces, and git, nginx and systemd-analyze on PATH.
test-host: .venv/installed
	$(BIN)/pytest -q tests/host

# Downloads the classifiers' models.
test-models: .venv/installed
	$(BIN)/pytest -q tests/moderation/classifiers/real_models.py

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

# Needs Linux, for Atheris.
fuzz: .venv/installed
	$(BIN)/pip install -q atheris==3.0.0
	$(BIN)/python -m tests.fuzz $(ARGS)

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.lock

.venv/installed: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("$(WRONG_PYTHON)")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q --no-deps -r requirements.lock
	$(BIN)/pip install -q --no-deps -e .
	$(BIN)/python -m compileall -q src
	touch $@
