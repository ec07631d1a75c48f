# The npm package `bun` leaves its binary in one of two places, by whether install scripts ran, and an older npm
# installs the glibc and musl builds side by side. Take the first that starts. The shell looks, and only when a
# recipe runs, because make's own view of a folder may date from before the install.
BUN = $(shell for bun in node_modules/@oven/bun-*/bin/bun node_modules/bun/bin/bun.exe; do \
	$$bun --version >/dev/null 2>&1 && break; done; echo $$bun)
RUN = $(BUN) --no-env-file --config=/dev/null
INSTALLED := node_modules/.package-lock.json
# ASSAY_BIN names a prebuilt executable. Without it, Assay runs from this checkout's source, and nothing is built.
ASSAY = $(if $(ASSAY_BIN),"$$ASSAY_BIN",$(RUN) scripts/assay.ts)
PROVIDED := $(if $(ASSAY_BIN),,$(INSTALLED))
TARGETS := linux-x64 linux-arm64 darwin-x64 darwin-arm64 windows-x64
FOREIGN_ROOTS := $(addprefix out/roots/,arm64 i386 riscv64)

.PHONY: bench check corpus determinism dist format package perf release test test-container test-full

bench: $(PROVIDED)
	@$(ASSAY) bench

determinism: $(PROVIDED)
	@rm -rf out/bench-determinism
	@$(ASSAY) determinism --inputs examples/determinism --output out/bench-determinism

# Tests are too short to repay the just-in-time compiler's last tier.
test: $(INSTALLED)
	$(RUN) scripts/dev/test-build.ts out/test/assay
	ASSAY_TEST_BIN="$$PWD/out/test/assay" BUN_JSC_useFTLJIT=0 $(BUN) test --parallel --no-isolate --timeout 60000 --path-ignore-patterns 'tests/{full,engine}/**' ./tests

test-full: dist $(FOREIGN_ROOTS)
	$(BUN) test --timeout 900000 ./tests/full

test-container: dist out/debian.tar
	$(BUN) test --timeout 900000 ./tests/engine

check: $(INSTALLED)
	$(BUN) node_modules/.bin/biome ci --colors=off --error-on-warnings .
	$(BUN) node_modules/.bin/tsc
	$(BUN) node_modules/.bin/tsc --project lib/report/html/browser

format: $(INSTALLED)
	$(BUN) node_modules/.bin/biome check --write .

# With TARGET, such as windows-x64 or linux-x64, it builds dist/TARGET/ for that platform.
dist: $(INSTALLED) $(TARGET:%=out/runtimes/%/$(INSTALLED))
	$(RUN) scripts/dev/dist.ts $(TARGET)

# Every executable for each of TARGETS, named for its platform, with their checksums.
release:
	rm -rf dist/release && mkdir -p dist/release
	set -e; for target in $(TARGETS); do \
		$(MAKE) dist TARGET=$$target; \
		for file in dist/$$target/*; do \
			name=$${file##*/}; stem=$${name%.exe}; ln $$file dist/release/$$stem-$$target$${name#$$stem}; \
		done; \
	done
	cd dist/release && sha256sum assay* > SHA256SUMS

package: $(INSTALLED)
	$(RUN) scripts/dev/package.ts

# Another platform's Bun and native modules, at the versions and digests of the lock file.
out/runtimes/%/$(INSTALLED): package.json package-lock.json
	mkdir -p out/runtimes/$* && cp $^ .npmrc out/runtimes/$*
	npm ci --ignore-scripts --omit=dev --prefix out/runtimes/$* --libc=glibc \
		--os=$(subst windows,win32,$(word 1,$(subst -, ,$*))) --cpu=$(word 2,$(subst -, ,$*)) >&2

perf: $(INSTALLED) $(if $(ASSAY_BIN),,dist) out/debian.tar $(FOREIGN_ROOTS) tests/fixtures/js-peer/$(INSTALLED)
	$(RUN) scripts/dev/perf.ts

tests/fixtures/js-peer/$(INSTALLED): tests/fixtures/js-peer/package-lock.json
	npm ci --ignore-scripts --prefix $(<D) >&2

# Debian's base system and one service, as a layer.
out/debian.tar:
	mkdir -p out && mmdebstrap --quiet --variant=minbase --include=nginx-light bookworm $@.part.tar && mv $@.part.tar $@

# Debian's own programs for another architecture, unpacked. Debian 12 has no riscv64.
out/roots/%:
	rm -rf $@.part && mkdir -p out/roots
	mmdebstrap --quiet --variant=extract --architectures=$* --include=cpp,jq,ninja-build,xz-utils \
		$(if $(filter riscv64,$*),trixie,bookworm) $@.part
	[ -e $@.part/lib ] || ln -s usr/lib $@.part/lib
	mv $@.part $@

corpus: $(INSTALLED)
	$(RUN) scripts/dev/corpus.ts

$(INSTALLED): package.json package-lock.json
	npm ci --ignore-scripts >&2
