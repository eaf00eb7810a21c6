PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow install lint docs fuzz bench

run: install
	$(BIN)/unolab reproduce

test: install
	$(BIN)/pytest -q -n auto --dist worksteal -m 'not slow'

test-slow: install
	$(BIN)/pytest -q -n auto --dist worksteal -m slow

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[dask,excel,openspiel,parquet,rl,dev]'
	@# As pip would, but on every core and without the libraries' tests. A missing .pyc is only slow.
	-@$(BIN)/python -m compileall -qq -j0 -x '/tests/' .venv/lib engine strategies experiments unolab
	touch $@

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/installed-docs
	$(BIN)/python docs/generate.py
	rm -rf build/site
	$(BIN)/python -m sphinx --quiet --fail-on-warning --conf-dir docs . build/site
	@echo "The manual is at build/site/index.html"

.venv/installed-docs: .venv/installed
	$(BIN)/pip install --quiet --editable '.[docs]'
	touch $@

fuzz: install
	$(BIN)/python tests/fuzz.py

bench: install
	$(BIN)/pip install --quiet rlcard
	$(BIN)/python benchmarks/run.py
