PYTHON ?= python3
BIN := .venv/bin
# The tests start many processes, which would each compile the sources again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint install

run: install
	@echo "First, the paper's baseline: a small GloVe ranker, trained here on the demo's questions."
	$(BIN)/kbqa run specs/ranking_glove.yaml
	@echo
	@echo "That was the paper's baseline. Now the bundled parser, which needs no training, on that graph:"
	$(BIN)/kbqa ask demo --brief < examples/demo-questions.txt

test: install
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/api_reference.py --check

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt torch
	$(BIN)/python -m pip install --quiet -c constraints.txt -e '.[dev,lm,mcp,postgres,ray,serve]'
	touch $@
