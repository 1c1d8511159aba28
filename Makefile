PYTHON ?= python3
BIN := .venv/bin
# The tests of a file share their servers, so each file goes to one process.
PARALLEL ?= --numprocesses 2 --dist loadfile

.PHONY: serve test test-lowest test-sources lint bench openapi lock

serve: .venv/installed
	$(BIN)/ogive serve

# As in the server, idle BLAS threads would spin against the other process.
test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest $(PARALLEL)

# Needs uv. Ogive's own dependencies are at their lower bounds, and the test tools at their latest.
test-lowest:
	uv venv --quiet --clear --python 3.11 .venv/lowest
	uv pip compile pyproject.toml --quiet --python-version 3.11 --resolution lowest-direct --no-deps \
		--extra clickhouse --extra postgresql --extra trino --no-header > .venv/lowest/bounds.txt
	uv pip install --quiet --python .venv/lowest --constraint .venv/lowest/bounds.txt --editable '.[dev]'
	.venv/lowest/bin/pytest $(PARALLEL)

# The tests start each engine on loopback, and stop it when they end.
test-sources: .venv/installed-dev .venv/installed-engines .engines/installed
	TEST_ENGINES=s3,postgresql,clickhouse,trino $(BIN)/pytest tests/sources

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-bench
	$(BIN)/python -m benchmarks.race

openapi: .venv/installed
	$(BIN)/ogive openapi > openapi/openapi.json

# Needs uv. The pins hold for every platform and every supported Python.
lock:
	uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --output-file constraints.txt

.engines/installed:
	@command -v micromamba >/dev/null || { echo "Install micromamba, which fetches Trino and MinIO."; exit 1; }
	rm -rf .engines
	micromamba create --yes --quiet --prefix "$(CURDIR)/.engines" --override-channels \
		--channel conda-forge trino-server=434 openjdk=17 minio-server
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
