PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: install demo test lint ready-model

install: $(VENV)/installed

demo: install
	$(BIN)/sonotrace demo --out demo --overwrite

# One thread for each worker: PyTorch's threads slow severalfold when they share a core.
# Files go in order, since the reordering leaves those with a few long tests to the end.
test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

ready-model: install
	$(BIN)/python scripts/ready_model.py "$(SONOTRACE_DATA)/bus-bra" "$(SONOTRACE_DATA)/breast"

# pip compiles on one core. Some libraries ship files that do not compile, and pip ignores them too.
$(VENV)/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "sonotrace needs Python 3.14 or later. Name one, as in: make PYTHON=python3.14")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --no-compile -r requirements.txt --editable '.[dev]'
	$(BIN)/python -W ignore -m compileall -qq -j 0 -x '/site-packages/.*/tests/' src $(VENV)/lib || true
	touch $@
