# Packages, the demo and the lint checks. Only `demo`, `test`, `fuzz` and `lint` install anything.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: build-packages demo lint lint-all lint-format lint-shell lint-page format
build-packages:
	@scripts/packages.sh check build

# Make brings an included file up to date before all else, so a missing package is named ahead of
# the compiler's errors.
ifeq ($(filter clean demo test fuzz lint format bench bench-reporter uninstall build-packages,$(MAKECMDGOALS)),)
include $(BUILD)/packages-found.mk
endif
$(BUILD)/packages-found.mk: scripts/packages/build.txt
	@scripts/packages.sh check build
	@mkdir -p $(@D) && touch $@

demo:
	@scripts/packages.sh install build
	@$(MAKE) --no-print-directory -s $(JOBS) all $(BUILD)/examples/gateway/gateway
	$(BUILD)/lockprof -o $(BUILD)/demo --html $(BUILD)/demo.html $(BUILD)/examples/gateway/gateway
	@echo "Open file://$(abspath $(BUILD))/demo.html in a browser."

sources = $(sort $(shell find $(wildcard preload reporter examples tests scripts bench) -type f \
	\( -false $(foreach suffix,$1,-o -name '*.$(suffix)') \)))
TIDY_CHECKS := $(addprefix tidy/,$(call sources,c cc))
.PHONY: $(TIDY_CHECKS)

lint:
	@scripts/packages.sh install build test lint
	@$(MAKE) --no-print-directory --keep-going --output-sync $(JOBS) lint-all

lint-all: lint-format lint-shell $(if $(wildcard package.json),lint-page) $(TIDY_CHECKS)

format:
	@clang-format -i $(call sources,c cc h)

lint-format:
	@clang-format --dry-run --Werror $(call sources,c cc h)

lint-shell:
	shellcheck .ci/run examples/ci/lockprof-gate $(call sources,sh bash)

lint-page: node_modules/.package-lock.json
	npm run --silent lint

node_modules/.package-lock.json: package-lock.json
	@echo "Installing the page's test and lint tools into node_modules/"
	npm ci --no-audit --no-fund

# The analyser knows GLib's allocators by name but ignores g_autofree, and so would call each use of
# it a leak. Under other names it leaves them to LeakSanitizer.
TIDY_FLAGS += $(foreach name,malloc malloc0 malloc_n malloc0_n,-Dg_$(name)=untracked_$(name))

# `make tidy/FILE` checks one file. It needs the headers that the build generates. A build.mk can
# add to TIDY_FLAGS, for all files or for its own.
$(TIDY_CHECKS): tidy/%: | all
	@clang-tidy --quiet $* -- $(if $(filter %.cc,$*),-std=gnu++20,-std=gnu11) -D_GNU_SOURCE \
		-fno-caret-diagnostics -DLOCKPROF_VERSION='"$(VERSION)"' $(TEST_CFLAGS) $(TIDY_FLAGS)
