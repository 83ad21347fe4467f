UNSANITIZED_AREAS += install

# Spelled as here, or make would not find its dependency files and would build everything again.
$(TEST_OBJECTS)/install/%.o tidy/tests/install/%: TEST_CFLAGS += -DBUILD_NAME='"$(BUILD)"'

test-needs-install: $(PROGRAMS)/hooks/hot
