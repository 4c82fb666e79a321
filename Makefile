PYTHON ?= python3
# `make run TORCH=cpu` takes torch without CUDA, which on Linux spares several gigabytes. It counts at the first install.
TORCH ?=
TORCH_INDEX := $(if $(TORCH),--index-url https://download.pytorch.org/whl/$(TORCH))
BIN := .venv/bin
INSTALLED := .venv/installed
APT := $(shell [ "$$(id -u)" = 0 ] || echo sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

.PHONY: run test bench lint setup qt-libraries

# Compiled ahead, since some machines forbid Python to cache bytecode as it goes.
run: setup
	@$(BIN)/python -m compileall -q explorer
	@$(BIN)/python main.py $(ARGS)

# One torch thread for each test process, or they fight over the cores.
test: setup
	@$(BIN)/python -m compileall -q explorer
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n auto --maxprocesses 8 --dist worksteal $(ARGS)

bench: setup
	@$(BIN)/python -m tests.benchmarks $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: $(INSTALLED) qt-libraries

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else \
		"GNN Explorer needs Python 3.11, 3.12, 3.13 or 3.14; name one with make PYTHON=...")'
	@if ! $(PYTHON) -c 'import ensurepip' 2>/dev/null && command -v apt-get >/dev/null; then \
		$(APT) update; $(APT) install python3-venv; fi
	$(PYTHON) -m venv .venv

# torch comes first and by its exact version, so that pip takes a build that the machine already offers.
$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a few minutes."
	$(BIN)/pip install -q --no-deps $(TORCH_INDEX) $$(grep '^torch==' constraints.txt)
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@

# Where there is no apt, or it fails, the app itself names what is missing.
qt-libraries: | $(BIN)/pip
	@missing=$$($(BIN)/python -c 'from explorer.display import missing_packages; print(*missing_packages())'); \
	if [ -n "$$missing" ] && command -v apt-get >/dev/null; then \
		echo "Installing Qt's system libraries: $$missing"; \
		$(APT) update; $(APT) install --no-install-recommends $$missing >/dev/null || true; fi
