# The page, whose sources are joined and embedded, and pprof's generated encoder.
GENERATED := $(BUILD)/generated
PAGE_MODULES := $(filter-out %/main.js,$(sort $(wildcard reporter/output/web/*.js))) \
	reporter/output/web/main.js
PAGE_STYLES := $(patsubst %,reporter/output/web/style/%.css,colours base findings drawings controls \
	tables)

REPORTER_PACKAGES += libprotobuf-c
REPORTER_CFLAGS += -isystem $(GENERATED) -DGENERATED_DIR='"$(GENERATED)"'
REPORTER_OBJECTS += $(patsubst %.c,$(BUILD)/%.o,$(wildcard reporter/output/page/*.c)) \
	$(GENERATED)/pprof.pb-c.o

# A page on file:// cannot import modules, so they are joined into one: top-level names must differ,
# and an import or a comment must have its lines to itself.
$(GENERATED)/page.js: $(PAGE_MODULES)
	@mkdir -p $(@D)
	sed -E 's/^ +//; s/^export //; /^(import |\/\/|\/\*\*|\* |\*\/|$$)/d' $^ >$@

$(GENERATED)/page.css: $(PAGE_STYLES)
	@mkdir -p $(@D)
	sed -E 's/^ +//; /^(\/\*.*\*\/)?$$/d' $^ >$@

$(BUILD)/reporter/output/page/assets.o: $(GENERATED)/page.js $(GENERATED)/page.css \
	reporter/output/web/page.html

$(GENERATED)/%.pb-c.c $(GENERATED)/%.pb-c.h: reporter/output/%.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(GENERATED)/pprof.pb-c.o: $(GENERATED)/pprof.pb-c.c
	$(CC) $(BASE_CFLAGS) $(REPORTER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD)/reporter/output/pprof.o: $(GENERATED)/pprof.pb-c.h
