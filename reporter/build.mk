# The reporter and the launcher. A folder's own build.mk may add generated sources: append their
# objects to REPORTER_OBJECTS, and what they need to REPORTER_CFLAGS and REPORTER_LIBS.
REPORTER_PACKAGES := glib-2.0 jansson libdeflate libdw libelf libzstd zlib
REPORTER_CFLAGS = -Ireporter -Ipreload -DLOCKPROF_VERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(REPORTER_PACKAGES) 2>/dev/null))
REPORTER_LIBS = $(shell pkg-config --libs $(REPORTER_PACKAGES) 2>/dev/null) -liberty -lm

LAUNCHER_SOURCES := $(wildcard reporter/launcher/*.c)
REPORTER_SOURCES := $(filter-out reporter/cli/main.c $(LAUNCHER_SOURCES),$(wildcard reporter/*/*.c))
REPORTER_OBJECTS := $(REPORTER_SOURCES:%.c=$(BUILD)/%.o)

-include $(wildcard reporter/*/build.mk)

$(BUILD)/reporter/%.o: reporter/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(REPORTER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/libreporter.a: $(REPORTER_OBJECTS)
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) qcs $@ $^

# The shim leaves alone a program that exports this.
TOOL_LDFLAGS := -Wl,--export-dynamic-symbol=lockprof_is_tool -Wl,--as-needed

all: $(BUILD)/lockprof-report $(BUILD)/lockprof

$(BUILD)/lockprof-report: $(BUILD)/reporter/cli/main.o $(BUILD)/libreporter.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(TOOL_LDFLAGS) -o $@ $^ $(REPORTER_LIBS)

$(BUILD)/lockprof: $(LAUNCHER_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/libreporter.a
	$(CC) $(CFLAGS) $(LDFLAGS) $(TOOL_LDFLAGS) -o $@ $^ $(REPORTER_LIBS)
