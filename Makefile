BIN := .venv/bin
TOOLS := .venv/.installed
ANNIF := .venv-annif/.installed

.PHONY: test test-all package lint fuzz

test: package
	cargo test
	$(BIN)/pytest tests/python

# These need Java and Chromium.
test-all: package $(ANNIF)
	$(BIN)/pytest tests/system

package: $(TOOLS)
	VIRTUAL_ENV="$(CURDIR)/.venv" $(BIN)/maturin develop --quiet

lint: $(TOOLS)
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# This needs `cargo install cargo-fuzz`.
fuzz:
	for parser in sql wikitext npy repository model; do \
	    mkdir -p .ci/fuzz/corpus/$$parser && \
	    PARSER=$$parser cargo fuzz run --fuzz-dir .ci/fuzz --sanitizer none parsers .ci/fuzz/corpus/$$parser -- \
	        -max_total_time=600 -timeout=10 || exit; \
	done

$(TOOLS): requirements-dev.txt
	python3 -m venv .venv
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@

$(ANNIF):
	python3 -m venv .venv-annif
	.venv-annif/bin/pip install --quiet annif==1.5.0
	touch $@
