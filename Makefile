BIN := .venv/bin
TOOLS := .venv/.installed
ANNIF := .venv-annif/.installed
NODE := node_modules/.package-lock.json
PARSERS := sql wikitext npy repository vectors quoting json_lines lists markup one_table workbook feedback \
    other_tools turtle rdf_xml annif encoder model model_1 model_2 model_encoder

.PHONY: test test-all package lint fuzz

test: package
	cargo test
	$(BIN)/pytest tests/python

# These need Java, Chromium, Firefox, nginx and pdftotext.
test-all: package $(ANNIF) $(NODE)
	$(BIN)/pytest tests/system

package: $(TOOLS)
	VIRTUAL_ENV="$(CURDIR)/.venv" $(BIN)/maturin develop --quiet

lint: $(TOOLS) $(NODE)
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	node_modules/.bin/eslint --max-warnings 0 "crates/**/*.js"

# This needs `cargo install cargo-fuzz`. For some only: make fuzz PARSERS="lists markup"
fuzz:
	for parser in $(PARSERS); do \
	    mkdir -p .ci/fuzz/corpus/$$parser && \
	    PARSER=$$parser cargo fuzz run --fuzz-dir .ci/fuzz --sanitizer none parsers .ci/fuzz/corpus/$$parser -- \
	        -max_total_time=600 -timeout=10 || exit; \
	done

$(TOOLS): requirements-dev.txt
	python3 -m venv .venv
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@

$(NODE): package-lock.json
	npm ci --no-audit --no-fund

$(ANNIF):
	python3 -m venv .venv-annif
	.venv-annif/bin/pip install --quiet annif==1.5.0
	touch $@
