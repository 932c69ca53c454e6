PYTHON ?= python3
BIN := .venv/bin
ENV := .venv/.installed
COMPILE := uv pip compile --quiet --universal --generate-hashes --python-version 3.11 --no-header
# For source that imports tests/support, which has no annotations.
WITH_TEST_SUPPORT := --explicit-package-bases --follow-imports silent --untyped-calls-exclude tests

.PHONY: install test lint lock

install: $(ENV)

$(ENV): pyproject.toml requirements/dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --require-hashes -r requirements/dev.txt
	@# pip would compile on one core. Like pip, go on past a package's file that is not meant to compile.
	-$(BIN)/python -m compileall -qq -j 0 .venv/lib
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --no-build-isolation -e .
	touch $@

test: $(ENV)
	$(BIN)/pytest -q -n 4 --dist loadgroup

lint: $(ENV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/mypy scripts benchmarks --exclude 'benchmarks/(baseline|mutants).py' $(WITH_TEST_SUPPORT)

# Needs uv.
lock:
	$(COMPILE) pyproject.toml --extra redis -o requirements/runtime.txt
	$(COMPILE) pyproject.toml --extra redis --group dev -c requirements/runtime.txt -o requirements/dev.txt

include $(wildcard make/*.mk)
