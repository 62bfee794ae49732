PYTHON ?= python3
NEWEST ?= python3.13
OLDEST ?= python3.11

DEMO ?= "Name some composers who were born in Vienna"

PYTEST = -m pytest -ra --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

# Many tests start Python anew, which is several times slower with no bytecode to reuse.
unexport PYTHONDONTWRITEBYTECODE

# $(call environment,PYTHON,WHAT TO INSTALL BESIDE THE PACKAGE)
define environment
	$(1) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet uv
	$(@D)/bin/uv pip install --quiet --python $(@D) --editable . $(2)
	touch $@
endef

.PHONY: demo test test-newest test-lowest lint

demo: .venv-demo/installed
	.venv-demo/bin/cove ask $(DEMO)

test: .venv/installed
	.venv/bin/python $(PYTEST)

test-newest: .venv-newest/installed
	.venv-newest/bin/python $(PYTEST)

test-lowest: .venv-lowest/installed
	.venv-lowest/bin/python $(PYTEST)

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# The demo has its own environment, so that it shows what the base install can do.
.venv-demo/installed: pyproject.toml
	$(call environment,$(PYTHON))

.venv/installed: pyproject.toml
	$(call environment,$(PYTHON),--group dev)

.venv-newest/installed: pyproject.toml
	$(call environment,$(NEWEST),--group dev)

.venv-lowest/installed: pyproject.toml
	$(call environment,$(OLDEST),--group dev --resolution lowest-direct)
