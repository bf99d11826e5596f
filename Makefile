PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

# Python compiles only the modules that are used, once each, instead of pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install lint page pytest test

demo: $(INSTALLED)
	$(BIN)/kibitz learn jaipur --minutes 3

install: $(INSTALLED)

test: page lint pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict src
	$(BIN)/lint-imports

pytest: $(INSTALLED)
	$(BIN)/pytest -n 2

# Types, lint and format of the browser table's JavaScript and CSS.
ifneq ($(shell command -v npm),)
page: node_modules/.package-lock.json
	npm run --silent check
else
page:
	@echo "*** THE PAGE'S JAVASCRIPT WAS NOT CHECKED: there is no npm. Install Node.js. ***"
	@test -z "$(KIBITZ_NO_SKIPS)"
endif

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@
