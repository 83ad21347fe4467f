# The shim. A folder's own build.mk may add to SHIM_CFLAGS.
SHIM_SOURCES := $(wildcard preload/*/*.c)
SHIM_OBJECTS := $(SHIM_SOURCES:%.c=$(BUILD)/%.o)

# Fortified, inlining and large-file headers would rename or define the very functions that the hooks
# define, and hooks must pass on the null pointers that libc's declarations rule out.
SHIM_CFLAGS = -Ipreload -fPIC -fvisibility=hidden -fno-plt -ftls-model=initial-exec \
	-fasynchronous-unwind-tables -fno-delete-null-pointer-checks -fno-strict-aliasing \
	-fno-stack-protector -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS -U_TIME_BITS -D__NO_INLINE__
# Lazy binding would run the loader on the host's small stacks.
SHIM_LDFLAGS = -shared -Wl,-soname,liblockprof.so -Wl,-z,now,-z,nodelete,-z,defs \
	-Wl,--gc-sections,--exclude-libs,ALL -Wl,--version-script,preload/arch/versions.map \
	-Wl,-T,preload/host/wiped.ld $(SHIM_WRAPPED:%=-Wl,--wrap=%)
# See host/bytes.c.
SHIM_WRAPPED := memcpy mempcpy memmove memset strlen strnlen

-include $(wildcard preload/*/build.mk)

all: $(BUILD)/liblockprof.so

$(BUILD)/preload/%.o: preload/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(SHIM_CFLAGS) -c $< -o $@

$(BUILD)/liblockprof.so: $(SHIM_OBJECTS) preload/arch/versions.map preload/host/wiped.ld
	$(CC) $(CFLAGS) $(LDFLAGS) $(SHIM_LDFLAGS) -o $@ $(SHIM_OBJECTS) -l:libzstd.a
