PYTHON ?= python3
DEMO = "Name some painters who were born in Florence"

.PHONY: demo test lint

demo: .venv-demo/installed
	.venv-demo/bin/cove ask $(DEMO)

test: .venv/installed
	.venv/bin/pytest $(ARGS)

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# The demo has its own environment, so that it shows what the base install can do.
.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install --quiet uv
	.venv-demo/bin/uv pip install --quiet --python .venv-demo --editable .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet uv
	.venv/bin/uv pip install --quiet --python .venv --editable . --group dev
	touch $@
