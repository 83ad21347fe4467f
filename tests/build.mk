# Each folder tests/AREA is a suite, which `make test-AREA` builds and runs:
#   *_test.c                Criterion tests; with the folder's other .c files they link into
#                           $(BUILD)/tests/AREA. FILTER='suite/name*' picks some.
#   *_test.js, *_test.sh    run by `node --test`, or by bash printing TAP
#   programs/*.{c,cc,rs}    programs to profile, built as $(PROGRAMS)/AREA/NAME
#   programs/lib*.{c,cc}    their libraries, built as $(PROGRAMS)/AREA/libNAME.so
#   build.mk                special cases: PROGRAM_FLAGS or PROGRAM_LIBS for one program, more
#                           prerequisites for test-needs-AREA, and TEST_SETUP targets, which
#                           `make test` runs first to install what Debian does not have
PROGRAMS := $(BUILD)/tests/programs
TEST_OBJECTS := $(BUILD)/tests/objects

areas_of = $(sort $(foreach file,$(wildcard $1),$(word 2,$(subst /, ,$(file)))))
CRITERION_AREAS := $(call areas_of,tests/*/*_test.c)
TEST_AREAS := $(call areas_of,tests/*/*_test.c tests/*/*_test.js tests/*/*_test.sh)

# Where tests find the shim and the programs, which are never built with sanitizers.
PLAIN_BUILD ?= $(BUILD)
TEST_CFLAGS = -Itests -Ireporter -Ipreload $(REPORTER_CFLAGS) \
	$(shell pkg-config --cflags criterion glib-2.0 jansson) -DSOURCE_DIR='"$(CURDIR)"' \
	-DBUILD_DIR='"$(abspath $(PLAIN_BUILD))"' -DREPORTER_DIR='"$(abspath $(BUILD))"'
TEST_LIBS = $(REPORTER_LIBS) $(shell pkg-config --libs criterion glib-2.0 jansson) -lm
TEST_LIBRARY := $(if $(wildcard reporter/build.mk),$(BUILD)/libreporter.a)
test_objects = $(patsubst tests/%.c,$(TEST_OBJECTS)/%.o,$(wildcard tests/$1/*.c))

$(TEST_OBJECTS)/%.o: tests/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(TEST_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

define criterion_area
$(BUILD)/tests/$1: $(call test_objects,$1) $(call test_objects,support) $(TEST_LIBRARY)
	$$(CC) $$(CFLAGS) $$(LDFLAGS) -o $$@ $$(filter %.o,$$^) $$(filter %.a,$$^) $$(TEST_LIBS)
test-needs-$1: $(BUILD)/tests/$1
endef
$(foreach area,$(CRITERION_AREAS),$(eval $(call criterion_area,$(area))))

# Like a release build, without frame pointers; but every caller keeps its frame for tests to find.
PROGRAM_BASE_FLAGS = -O2 -g -fno-optimize-sibling-calls -pthread -D_GNU_SOURCE -Itests $(WARNINGS) \
	-MMD -MP
program_names = $(basename $(notdir $(wildcard $(addprefix tests/$1/programs/*.,c cc rs))))
area_programs = $(addprefix $(PROGRAMS)/$1/,$(patsubst lib%,lib%.so,$(call program_names,$1)))

define program_rules
$(PROGRAMS)/$1/%: tests/$1/programs/%.c
	@mkdir -p $$(@D)
	$$(CC) -std=gnu11 $$(PROGRAM_BASE_FLAGS) $$(PROGRAM_FLAGS) -o $$@ $$< $$(PROGRAM_LIBS)
$(PROGRAMS)/$1/%: tests/$1/programs/%.cc
	@mkdir -p $$(@D)
	$$(CXX) -std=gnu++20 $$(PROGRAM_BASE_FLAGS) $$(PROGRAM_FLAGS) -o $$@ $$< $$(PROGRAM_LIBS)
$(PROGRAMS)/$1/%: tests/$1/programs/%.rs
	@mkdir -p $$(@D)
	rustc --edition 2021 -g -C opt-level=1 $$(PROGRAM_FLAGS) -o $$@ $$<
$(PROGRAMS)/$1/%.so: tests/$1/programs/%.c
	@mkdir -p $$(@D)
	$$(CC) -std=gnu11 -shared -fPIC $$(PROGRAM_BASE_FLAGS) $$(PROGRAM_FLAGS) -o $$@ $$< $$(PROGRAM_LIBS)
$(PROGRAMS)/$1/%.so: tests/$1/programs/%.cc
	@mkdir -p $$(@D)
	$$(CXX) -std=gnu++20 -shared -fPIC $$(PROGRAM_BASE_FLAGS) $$(PROGRAM_FLAGS) -o $$@ $$< $$(PROGRAM_LIBS)
test-needs-$1: $(call area_programs,$1)
endef
$(foreach area,$(call areas_of,tests/*/programs),$(eval $(call program_rules,$(area))))

-include $(wildcard tests/*/build.mk)

.PHONY: test test-all test-sanitized $(TEST_AREAS:%=test-%) $(TEST_AREAS:%=test-needs-%)
$(TEST_AREAS:%=test-needs-%): all examples

$(TEST_AREAS:%=test-%): test-%: test-needs-%
	@FILTER='$(FILTER)' scripts/run-tests.sh $(BUILD) $*

test-all: $(TEST_AREAS:%=test-needs-%)
	@scripts/run-tests.sh $(BUILD) $(TEST_AREAS)

test:
	@scripts/packages.sh install build test
	$(if $(TEST_SETUP),@$(MAKE) --no-print-directory $(TEST_SETUP))
	@$(MAKE) --no-print-directory $(JOBS) test-all

# The Criterion suites again, with the reporter and the tests built under ASan and UBSan. A suite
# that is about the shim alone adds itself to UNSANITIZED_AREAS.
SANITIZED := $(BUILD)/sanitized
SANITIZED_AREAS = $(filter-out $(UNSANITIZED_AREAS),$(CRITERION_AREAS))
test-sanitized: $(CRITERION_AREAS:%=test-needs-%)
	@$(MAKE) --no-print-directory BUILD=$(SANITIZED) PLAIN_BUILD=$(BUILD) \
		CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' \
		$(SANITIZED)/lockprof-report $(SANITIZED_AREAS:%=$(SANITIZED)/tests/%)
	@ASAN_OPTIONS=abort_on_error=1 UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 \
		G_SLICE=always-malloc CRITERION_ONLY=1 scripts/run-tests.sh $(SANITIZED) $(SANITIZED_AREAS)
