PYTHON ?= python3
HARNESSES ?= harness
SOAK_SECONDS ?= 600
BIN := .venv/bin

.PHONY: demo test test-slow test-install test-harnesses test-systemd lint bench soak clean

demo: .venv/.run
	$(BIN)/warden demo

test: .venv/.test
	$(BIN)/pytest -q -n auto --dist worksteal

# The sweeps and long waits that would take `make test` well past three minutes.
test-slow: .venv/.test
	$(BIN)/pytest -q -n auto --dist worksteal -m slow

# Builds the wheel, and uses it from fresh environments outside the checkout.
test-install: .venv/.test
	$(BIN)/pytest -q -m packaging

# Installs the pinned agent programs into .harnesses/. Needs npm, and Linux namespaces.
test-harnesses: .venv/.test
	$(BIN)/pytest -q -m '$(HARNESSES)'

# All that needs root. The systemd manager that it starts lives in private namespaces.
test-systemd: .venv/.test
	$(BIN)/pytest -q -m 'systemd or root'

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.run
	$(BIN)/python -m benchmarks

soak: .venv/.run
	$(BIN)/python -m benchmarks.soak $(SOAK_SECONDS)

docs/demo.svg: .venv/.run warden/demo/script.py
	$(BIN)/python docs/draw_demo.py

clean:
	rm -rf .venv .harnesses dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.venv/.run: pyproject.toml | $(BIN)/python
	$(PIP) -e . && touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml | $(BIN)/python
	$(PIP) -e '.[$*]' && touch $@
