PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: run test check browser requirements

run: $(READY)  ## Open the demo
	$(BIN)/boxaudit

test: check browser  ## Lint, type-check and test
	$(BIN)/pytest -n 2 --dist loadfile

check: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Playwright's own Chromium where it can be downloaded, else Debian's.
browser: $(READY)
	@command -v chromium || command -v chromium-browser \
		|| $(BIN)/playwright install --with-deps chromium \
		|| (apt-get update && apt-get install -y chromium)

requirements: $(READY)  ## Pin the dependencies of pyproject.toml anew
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --no-header \
		--no-annotate --quiet --output-file requirements.txt

$(READY): pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint requirements.txt --editable '.[test]'
	touch $@
