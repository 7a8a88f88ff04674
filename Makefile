PYTHON ?= python3
BIN := .venv/bin
# pip compiles what it copies, but not an editable install.
COMPILE := $(BIN)/python -m compileall -q classify ingest plugins spiders themecrawl

.PHONY: demo test lint types install

demo: .venv/.installed ## Set everything up and run the main job on a made-up site.
	$(BIN)/themecrawl demo

test: lint types ## Set everything up and run every check.
	$(BIN)/pytest -n auto

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

types: .venv/.installed-dev
	$(BIN)/mypy

install: .venv/.installed-dev

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	$(COMPILE)
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(COMPILE)
	touch $@ .venv/.installed
