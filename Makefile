PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-slow lint soak bench champion clean

install: .venv/.arena

demo: .venv/.arena
	$(BIN)/arena tournament tournaments/demo.toml

test: WHICH = not slow
test-slow: WHICH = slow
# The tests start hundreds of Pythons, and each would otherwise have to compile the arena.
test test-slow: .venv/.test
	$(BIN)/python -m compileall -q arena
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal -m '$(WHICH)'

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/.test
	$(BIN)/python -m tests.soak

bench: .venv/.test
	$(BIN)/python -m benchmarks

champion: .venv/.train
	$(BIN)/python -m training champion

clean:
	rm -rf .venv build dist

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.arena: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.test .venv/.lint .venv/.train: .venv/.%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ .venv/.arena
