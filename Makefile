PYTHON ?= python3
PORT ?= 8000
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
ACCURACY := screening phone_check colour turbidity retraining maps companions

# The tests start hundreds of processes, which would each compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint bench accuracy

install: .venv/installed

# uv is here for its speed alone; `pip install -e '.[dev]'` gives the same.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/limnolens serve --demo --data limnolens-demo --port $(PORT)

# One thread each, since the tests already take every core.
test: install
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: install
	$(BIN)/python -m benchmarks.speed

accuracy: install
	for name in $(ACCURACY); do echo "== $$name"; $(BIN)/python -m benchmarks.accuracy.$$name || exit; done
