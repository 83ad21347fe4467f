UNSANITIZED_AREAS += guest
GUEST := $(PROGRAMS)/guest

$(GUEST)/early: $(GUEST)/libearly.so
$(GUEST)/early: private PROGRAM_LIBS = -L$(GUEST) -Wl,--no-as-needed,-rpath,'$$ORIGIN' -learly
$(GUEST)/plugins: PROGRAM_LIBS = -Wl,-rpath,'$$ORIGIN'
# Lazy binding alone would overflow what is left of a small stack.
$(GUEST)/stacks: PROGRAM_FLAGS = -Wl,-z,now

# As distributions build: the same calls then go to their __*_chk and *64 names.
$(GUEST)/calls_fortified: tests/guest/programs/calls.c
	@mkdir -p $(@D)
	$(CC) $(PROGRAM_BASE_FLAGS) -D_FORTIFY_SOURCE=3 -D_FILE_OFFSET_BITS=64 -o $@ $<
test-needs-guest: $(GUEST)/calls_fortified
