PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-harnesses test-systemd lint bench clean

demo: .venv/.run
	$(BIN)/warden demo

test: .venv/.test
	$(BIN)/pytest -q -n auto

# Installs the pinned agent programs into .harnesses/. Needs npm, and Linux namespaces.
test-harnesses: .venv/.test
	$(BIN)/pytest -q -m harness

# Needs root and systemd. The manager that it starts lives in private namespaces.
test-systemd: .venv/.test
	$(BIN)/pytest -q -m systemd

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.run
	$(BIN)/python -m benchmarks

clean:
	rm -rf .venv .harnesses dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.venv/.run: pyproject.toml | $(BIN)/python
	$(PIP) -e . && touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml | $(BIN)/python
	$(PIP) -e '.[$*]' && touch $@
