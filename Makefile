PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin
INSTALLED := .venv/.installed
SMALL_LLM := transformers:HuggingFaceTB/SmolLM2-1.7B-Instruct

.PHONY: install demo demo-llm test lint browser schemas

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable '.[dev,dask]'
	touch $@

demo: $(INSTALLED)
	$(BIN)/pii-trace build data/sample.jsonl --out runs/demo

demo-llm: $(INSTALLED)
	$(BIN)/pii-trace build data/sample-short.jsonl --out runs/demo-llm --annotators rules,$(SMALL_LLM) --llm $(SMALL_LLM)

# One thread each: torch's threads stall badly when the other test process keeps a core busy.
test: $(INSTALLED) browser
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The review page is tested in Chromium: the system's if there is one, else Debian's or Playwright's.
browser: $(INSTALLED)
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null \
		|| if [ "$$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release; \
		then apt-get update -qq && apt-get install -y -qq chromium; \
		else $(BIN)/playwright install chromium; fi

schemas: $(INSTALLED)
	$(BIN)/python -m pii_trace.schema_files schemas
