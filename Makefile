# Each folder's build.mk says how its part is built. DEVELOPERS.md describes the targets.
VERSION := 0.1.0
BUILD ?= build

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra $(if $(WERROR),-Werror)
BASE_CFLAGS := -std=gnu11 -D_GNU_SOURCE $(WARNINGS) -MMD -MP -ffile-prefix-map=$(CURDIR)=.

.DELETE_ON_ERROR:
.PHONY: all clean
all:

include preload/build.mk reporter/build.mk examples/build.mk tests/build.mk scripts/build.mk \
	scripts/install.mk scripts/bench/build.mk

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD) -path $(BUILD)/jdk -prune -o -name '*.d' -print 2>/dev/null)
