# Installing and packaging. The programs find each other by relative paths, so the tree can move.
PREFIX ?= /usr/local
INSTALL_ROOT = $(DESTDIR)$(PREFIX)

PROGRAMS := lockprof lockprof-report
INSTALLED_BINARIES := $(addprefix $(BUILD)/,$(PROGRAMS) liblockprof.so)
MAN_PAGES := $(notdir $(wildcard docs/man/*.1))
MANUAL := $(wildcard README.md docs/*.md docs/*.png)
INSTALLED_DOCS := share/doc/lockprof
COMPLETIONS := share/bash-completion/completions

# The loader finds a bare LD_PRELOAD=liblockprof.so in /usr/local/lib only through its cache.
LDCONFIG ?= PATH="$$PATH:/sbin:/usr/sbin" ldconfig
REFRESH_LOADER_CACHE = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then $(LDCONFIG); fi

.PHONY: install uninstall deb

install: $(INSTALLED_BINARIES)
	install -D -m 755 -t "$(INSTALL_ROOT)/bin" $(addprefix $(BUILD)/,$(PROGRAMS))
	install -D -m 644 -t "$(INSTALL_ROOT)/lib" $(BUILD)/liblockprof.so
	install -D -m 644 -t "$(INSTALL_ROOT)/share/man/man1" $(addprefix docs/man/,$(MAN_PAGES))
	install -D -m 644 scripts/completion.bash "$(INSTALL_ROOT)/$(COMPLETIONS)/lockprof"
	ln -sf lockprof "$(INSTALL_ROOT)/$(COMPLETIONS)/lockprof-report"
	install -D -m 644 -t "$(INSTALL_ROOT)/$(INSTALLED_DOCS)" LICENSE NOTICE CHANGELOG.md \
	    $(filter-out docs/%,$(MANUAL))
	install -D -m 644 -t "$(INSTALL_ROOT)/$(INSTALLED_DOCS)/docs" $(filter docs/%,$(MANUAL))
	@$(REFRESH_LOADER_CACHE)
	@[ -n "$(DESTDIR)" ] || $(LDCONFIG) -p | grep -qF "=> $(PREFIX)/lib/liblockprof.so" || \
	    echo "The loader does not search this prefix: run programs with lockprof, or with" \
	         "LD_PRELOAD=$(PREFIX)/lib/liblockprof.so"

uninstall:
	rm -f $(foreach file,$(addprefix bin/,$(PROGRAMS)) lib/liblockprof.so \
	    $(addprefix share/man/man1/,$(MAN_PAGES)) $(addprefix $(COMPLETIONS)/,$(PROGRAMS)), \
	    "$(INSTALL_ROOT)/$(file)")
	rm -rf "$(INSTALL_ROOT)/$(INSTALLED_DOCS)"
	@$(REFRESH_LOADER_CACHE)

deb: $(INSTALLED_BINARIES)
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/debian/lockprof PREFIX=/usr
	scripts/deb/package $(BUILD)/deb $(VERSION) $(BUILD)
