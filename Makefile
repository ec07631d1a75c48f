# The npm package `bun` leaves its binary in one of two places, by whether install scripts ran, and an older npm
# installs the glibc and musl builds side by side. Take the first that starts. The shell looks, and only when a
# recipe runs, because make's own view of a folder may date from before the install.
BUN = $(shell for bun in node_modules/@oven/bun-*/bin/bun node_modules/bun/bin/bun.exe; do \
	$$bun --version >/dev/null 2>&1 && break; done; echo $$bun)
RUN = $(BUN) --no-env-file --config=/dev/null
INSTALLED := node_modules/.package-lock.json

.PHONY: bench check corpus determinism dist format perf test test-full

bench: $(INSTALLED)
	@$(RUN) scripts/assay.ts bench

determinism: $(INSTALLED)
	@rm -rf out/bench-determinism
	@$(RUN) scripts/assay.ts determinism --inputs examples/determinism --output out/bench-determinism

test: $(INSTALLED)
	$(BUN) test --timeout 60000 --path-ignore-patterns 'tests/full/**' ./tests

test-full: dist
	$(BUN) test --timeout 900000 ./tests/full

check: $(INSTALLED)
	$(BUN) node_modules/.bin/biome ci --colors=off --error-on-warnings .
	$(BUN) node_modules/.bin/tsc

format: $(INSTALLED)
	$(BUN) node_modules/.bin/biome check --write .

dist: $(INSTALLED)
	$(RUN) scripts/dev/dist.ts

perf: dist
	$(RUN) scripts/dev/perf.ts

corpus: $(INSTALLED)
	$(RUN) scripts/dev/corpus.ts

$(INSTALLED): package.json package-lock.json
	npm ci --ignore-scripts >&2
