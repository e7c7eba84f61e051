PYTHON ?= python3
BIN := .venv/bin
# A GPU machine often has its own torch, and no .venv.
GPU_PYTHON := PYTHONPATH=src $(if $(wildcard .venv/installed),$(BIN)/python,$(PYTHON))

.PHONY: install demo test test-system test-gpu lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) .ci/check_system.py
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	@$(BIN)/famnet demo

test: install
	$(BIN)/pytest

test-system: install
	$(BIN)/pytest tests/system

test-gpu:
	@$(GPU_PYTHON) -c "import sys, torch; sys.exit(0 if torch.cuda.is_available() else 'torch finds no GPU')"
	$(GPU_PYTHON) -m pytest -m gpu tests/kernels/test_scan.py tests/networks tests/methods
	$(GPU_PYTHON) benchmarks/network_speed.py --device cuda
	$(GPU_PYTHON) benchmarks/devices.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/mypy
