PYTHON ?= python3
BIN := .venv/bin
# Unpinned torch brings gigabytes of CUDA; for a GPU, set TORCH=--torch-backend=auto.
TORCH ?= $(if $(PIP_FIND_LINKS),--find-links "$(PIP_FIND_LINKS)",--torch-backend=cpu)
# Without bytecode, each start would compile torch and transformers again where Python may not write it.
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python \
	--constraint constraints.txt $(TORCH)

.PHONY: run test ui install lint generated constraints cluster bench

run: install
	@$(BIN)/rubrics run specs/demo.yaml

test: .venv/dev
	$(BIN)/pytest -n 2 --dist loadfile

ui: install
	@$(BIN)/rubrics ui

install: .venv/installed

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The JSON Schema of specs, and the page on the database's tables.
generated: install
	$(BIN)/python -m rubric_assets.generated

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --all-extras --no-header --no-annotate --upgrade \
		--constraint .ci/torch.txt $(TORCH) pyproject.toml | sed 's/+cpu$$//' > constraints.txt

cluster: .venv/dev
	@$(BIN)/rubrics cluster

bench: .venv/dev
	$(BIN)/python -m benchmarks.throughput
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.views
	$(BIN)/python -m benchmarks.report
	$(BIN)/python -m benchmarks.lexical
	$(BIN)/python -m benchmarks.coverage

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("Needs Python 3.11 to 3.14: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing into .venv"
	@$(INSTALL) --editable .
	@touch $@

.venv/dev: .venv/installed
	@$(INSTALL) --editable ".[dev,cluster]"
	@touch $@
