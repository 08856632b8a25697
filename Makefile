PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: demo test programs

demo: .venv/product
	$(BIN)/toolsearch serve --demo --port $(PORT)

test: .venv/dev programs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist loadfile -q

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch $@ .venv/product

# The tests run a real PostgreSQL, a real browser and the JavaScript example.
MISSING := $(if $(wildcard /usr/lib/postgresql/*/bin/initdb)$(shell command -v initdb),,postgresql) \
	$(if $(shell command -v chromium || command -v chromium-browser || command -v google-chrome),,chromium) \
	$(if $(shell command -v node),,nodejs)

programs:
	$(if $(strip $(MISSING)),$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(MISSING))
