# examples/AREA/NAME.c (or .cc) builds as $(BUILD)/examples/AREA/NAME, the way a release would be.
EXAMPLE_SOURCES := $(wildcard examples/*/*.c examples/*/*.cc)
EXAMPLE_FLAGS = -O2 -g -pthread -D_GNU_SOURCE $(WARNINGS) -MMD -MP

.PHONY: examples
examples: $(addprefix $(BUILD)/,$(basename $(EXAMPLE_SOURCES)))

$(BUILD)/examples/%: examples/%.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(EXAMPLE_FLAGS) -o $@ $<

$(BUILD)/examples/%: examples/%.cc
	@mkdir -p $(@D)
	$(CXX) -std=gnu++20 $(EXAMPLE_FLAGS) -o $@ $<

-include $(wildcard examples/*/build.mk)
