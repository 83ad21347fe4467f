# The page, whose sources are embedded as they are, and pprof's generated encoder.
GENERATED := $(BUILD)/generated
PAGE_MODULES := $(filter-out %/main.js,$(sort $(wildcard reporter/output/web/*.js))) \
	reporter/output/web/main.js

REPORTER_PACKAGES += libprotobuf-c
REPORTER_CFLAGS += -isystem $(GENERATED) -DGENERATED_DIR='"$(GENERATED)"'
REPORTER_OBJECTS += $(patsubst %.c,$(BUILD)/%.o,$(wildcard reporter/output/page/*.c)) \
	$(GENERATED)/pprof.pb-c.o

# A page on file:// cannot import modules, so they are joined into one: top-level names must differ,
# and an import or a comment must have its lines to itself.
$(GENERATED)/page.js: $(PAGE_MODULES)
	@mkdir -p $(@D)
	sed -E 's/^ +//; s/^export //; /^(import |\/\/|\/\*\*|\* |\*\/|$$)/d' $^ >$@

$(BUILD)/reporter/output/page/assets.o: $(GENERATED)/page.js reporter/output/web/page.css \
	reporter/output/web/page.html

$(GENERATED)/%.pb-c.c $(GENERATED)/%.pb-c.h: reporter/output/%.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(GENERATED)/pprof.pb-c.o: $(GENERATED)/pprof.pb-c.c
	$(CC) $(BASE_CFLAGS) $(REPORTER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/reporter/output/pprof.o: $(GENERATED)/pprof.pb-c.h
