# Benchmarks. docs/performance.md describes them.
BENCH_PROGRAMS := $(addprefix $(BUILD)/bench/,workloads memcached_load)

$(BENCH_PROGRAMS): $(BUILD)/bench/%: scripts/bench/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) -O2 -g -pthread -o $@ $<

.PHONY: bench bench-reporter bench-programs
bench-programs: all $(BENCH_PROGRAMS)

bench:
	@scripts/packages.sh install build bench
	@$(MAKE) --no-print-directory -s $(JOBS) bench-programs test-jdks
	@scripts/bench/overhead.sh $(BUILD) $(WORKLOADS)
	$(if $(WORKLOADS),,@scripts/bench/footprint.sh $(BUILD))

bench-reporter:
	@scripts/packages.sh install build test bench
	@$(MAKE) --no-print-directory -s $(JOBS) test-needs-page
	@BUILD=$(BUILD) scripts/bench/reporter.sh
	@node scripts/bench/page.js
