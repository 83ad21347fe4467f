# `make fuzz` runs libFuzzer for FUZZ_SECONDS. It keeps its corpus, and any failing input, in $(FUZZ).
FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 300
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all

$(BUILD)/log_fuzzer: tests/fuzz/log_fuzzer.c $(BUILD)/libreporter.a
	$(CC) $(BASE_CFLAGS) $(REPORTER_CFLAGS) $(CFLAGS) -fsanitize=fuzzer -o $@ $< \
		-Wl,--wrap=symbols_module,--wrap=symbols_file_facts $(BUILD)/libreporter.a $(REPORTER_LIBS)

.PHONY: fuzz
fuzz:
	@scripts/packages.sh install build fuzz
	@$(MAKE) --no-print-directory BUILD=$(FUZZ) CC=clang CFLAGS='$(FUZZ_FLAGS)' $(FUZZ)/log_fuzzer
	@mkdir -p $(FUZZ)/corpus
	gzip -dc $(lastword $(sort $(wildcard tests/log/fixtures/*.log.gz))) >$(FUZZ)/recording.log
	FUZZ_RECORDING=$(FUZZ)/recording.log G_SLICE=always-malloc G_DEBUG=fatal-criticals \
		$(FUZZ)/log_fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=10 -rss_limit_mb=1024 \
		-len_control=0 -artifact_prefix=$(FUZZ)/ $(FUZZ)/corpus
