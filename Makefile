PYTHON ?= python3
BIN := .venv/bin
TYPED := build/typed/unolab

.PHONY: run test install lint fuzz bench

run: install
	$(BIN)/unolab reproduce

test: install
	$(BIN)/pytest -q -n auto

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dask,rl,dev]'
	touch $@

# mypy does not follow the package-dir mapping, so it gets the installed layout as symlinks.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf $(TYPED) && mkdir -p $(TYPED)
	ln -s "$(CURDIR)"/unolab/* $(foreach part,configs engine experiments strategies,"$(CURDIR)/$(part)") $(TYPED)
	cd $(TYPED)/.. && ../../$(BIN)/mypy --strict --config-file ../../pyproject.toml --package unolab

fuzz: install
	$(BIN)/python tests/fuzz.py

bench: install
	$(BIN)/pip install --quiet rlcard
	$(BIN)/python benchmarks/run.py
