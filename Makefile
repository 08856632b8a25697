PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test endure programs

demo: .venv/product
	$(BIN)/toolsearch serve --demo --port $(PORT)

test: .venv/dev .venv/fuzzer/ready programs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile -q

# The fault tests at full length.
endure: .venv/dev .venv/fuzzer/ready programs
	KILLS=100 EXAMPLES=200 $(BIN)/pytest -q tests/api -k 'a_kill_loses or generated_requests'

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/product

# Apart, because Schemathesis holds jsonschema-rs below the version that the product needs.
.venv/fuzzer/ready: | $(BIN)/pip
	$(PYTHON) -m venv .venv/fuzzer
	.venv/fuzzer/bin/pip install --quiet schemathesis==4.32.5
	touch $@

# The tests run a real PostgreSQL, a real browser, the JavaScript example and the printed curl lines.
MISSING := $(if $(wildcard /usr/lib/postgresql/*/bin/initdb)$(shell command -v initdb),,postgresql) \
	$(if $(shell command -v chromium || command -v chromium-browser || command -v google-chrome),,chromium) \
	$(if $(shell command -v node),,nodejs) $(if $(shell command -v curl),,curl)

programs:
	$(if $(strip $(MISSING)),$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(MISSING))
