# `make run` and `make test` need only Python. They fetch uv, and uv fetches the rest.
PYTHON ?= python3
UV := $(or $(shell command -v uv),$(CURDIR)/.tools/bin/uv)
export PATH := $(dir $(UV)):$(PATH)

.PHONY: run test check install

run: install
	"$(UV)" run --no-sync outlive serve $(ARGS)

test: install
	"$(UV)" run --no-sync sh scripts/install-test-tools.sh
	"$(UV)" run --no-sync pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

check: install
	"$(UV)" run --no-sync sh scripts/check.sh

install: | $(UV)
	"$(UV)" sync --locked

# Some systems ship Python without its venv module, and others without pip.
$(CURDIR)/.tools/bin/uv:
	{ $(PYTHON) -m venv .tools && .tools/bin/pip install --quiet uv; } || $(PYTHON) -m pip install --quiet --upgrade --target .tools uv
