# Installing and packaging. The programs find each other by relative paths, so the tree can move.
PREFIX ?= /usr/local
# Some shells leave the tilde in PREFIX=~/.local to us.
FULL_PREFIX = $(patsubst ~/%,$(HOME)/%,$(PREFIX))
INSTALL_ROOT = $(DESTDIR)$(FULL_PREFIX)

INSTALLED_PROGRAMS := lockprof lockprof-report
INSTALLED_BINARIES := $(addprefix $(BUILD)/,$(INSTALLED_PROGRAMS) liblockprof.so)
MAN_PAGES := $(INSTALLED_PROGRAMS:%=%.1)
BUILT_MAN_PAGES := $(addprefix $(BUILD)/man/,$(MAN_PAGES))
MANUAL := $(wildcard README.md docs/*.md docs/*.png)
INSTALLED_DOCS := share/doc/lockprof
COMPLETIONS := share/bash-completion/completions

# The loader finds a bare LD_PRELOAD=liblockprof.so in /usr/local/lib only through its cache.
LDCONFIG ?= PATH="$$PATH:/sbin:/usr/sbin" ldconfig
REFRESH_LOADER_CACHE = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then $(LDCONFIG); fi

.PHONY: install uninstall deb

# Part of `all`, so that `sudo make install` leaves no file of root's in the build folder.
all: $(BUILT_MAN_PAGES)
$(BUILD)/man/%.1: docs/man/%.1.in $(BUILD)/% scripts/man-page.sh
	@mkdir -p $(@D)
	scripts/man-page.sh $< $(BUILD)/$* >$@

install: $(INSTALLED_BINARIES) $(BUILT_MAN_PAGES)
	install -D -m 755 -t "$(INSTALL_ROOT)/bin" $(addprefix $(BUILD)/,$(INSTALLED_PROGRAMS))
	install -D -m 644 -t "$(INSTALL_ROOT)/lib" $(BUILD)/liblockprof.so
	install -D -m 644 -t "$(INSTALL_ROOT)/share/man/man1" $(BUILT_MAN_PAGES)
	install -D -m 644 scripts/completion.bash "$(INSTALL_ROOT)/$(COMPLETIONS)/lockprof"
	ln -sf lockprof "$(INSTALL_ROOT)/$(COMPLETIONS)/lockprof-report"
	install -D -m 644 -t "$(INSTALL_ROOT)/$(INSTALLED_DOCS)" LICENSE NOTICE CHANGELOG.md \
	    $(filter-out docs/%,$(MANUAL))
	install -D -m 644 -t "$(INSTALL_ROOT)/$(INSTALLED_DOCS)/docs" $(filter docs/%,$(MANUAL))
	install -D -m 644 -t "$(INSTALL_ROOT)/$(INSTALLED_DOCS)/examples/ci" $(wildcard examples/ci/*)
	chmod 755 "$(INSTALL_ROOT)/$(INSTALLED_DOCS)/examples/ci/lockprof-gate"
	@$(REFRESH_LOADER_CACHE)
	@[ -n "$(DESTDIR)" ] || $(LDCONFIG) -p | grep -qF "=> $(FULL_PREFIX)/lib/liblockprof.so" || \
	    echo "The loader does not search this prefix: run programs with lockprof, or with" \
	         "LD_PRELOAD=$(FULL_PREFIX)/lib/liblockprof.so"

uninstall:
	rm -f $(foreach file,$(addprefix bin/,$(INSTALLED_PROGRAMS)) lib/liblockprof.so \
	    $(addprefix share/man/man1/,$(MAN_PAGES)) $(addprefix $(COMPLETIONS)/,$(INSTALLED_PROGRAMS)), \
	    "$(INSTALL_ROOT)/$(file)")
	rm -rf "$(INSTALL_ROOT)/$(INSTALLED_DOCS)"
	@$(REFRESH_LOADER_CACHE)

deb: $(INSTALLED_BINARIES) $(BUILT_MAN_PAGES)
	@scripts/packages.sh check deb
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/lockprof PREFIX=/usr
	scripts/deb/package.sh $(BUILD)/deb $(VERSION) $(BUILD)
