# Needs only Python 3.11 or later, git and make.
PYTHON ?= python3
VENV ?= .venv

.PHONY: demo test lint integration

demo: $(VENV)/installed-builder
	$(VENV)/bin/builder demo

test: $(VENV)/installed-dev
	$(VENV)/bin/pytest -q -n auto

lint: $(VENV)/installed-all
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy builder grammars scripts benchmarks
	$(VENV)/bin/lint-imports

# Also needs Chromium, bubblewrap, Node and actionlint; .ci/run installs them.
integration: $(VENV)/installed-all
	PATH="$(abspath $(VENV))/bin:$$PATH" $(VENV)/bin/pytest -q -m integration

$(VENV)/bin/pip:
	$(PYTHON) -m venv $(VENV)

EXTRAS_builder =
EXTRAS_dev = [dev]
EXTRAS_all = [dev,checks,dask,eval,hub]

$(VENV)/installed-%: pyproject.toml | $(VENV)/bin/pip
	$(VENV)/bin/pip install --quiet --editable ".$(EXTRAS_$*)"
	touch $@
