# install, uninstall and dist, from the lists that the parts have filled.

source_of = $(word 1,$(subst :, ,$(1)))
folder_of = $(word 2,$(subst :, ,$(1)))
ROOT = $(DESTDIR)$(FULL_PREFIX)
FULL_PREFIX = $(if $(filter /%,$(firstword $(PREFIX))),$(PREFIX),$(abspath $(subst ~,$(HOME),$(PREFIX))))
installed = '$(ROOT)/$(call folder_of,$(1))/$(patsubst %.in,%,$(notdir $(call source_of,$(1))))'

define newline


endef

INSTALL_SOURCES := $(INSTALL_LIBRARIES) \
    $(foreach entry,$(INSTALL_FILES) $(INSTALL_TEMPLATES),$(call source_of,$(entry)))

# $(install_commands) copies everything to $(ROOT).
define install_commands
$(foreach entry,$(INSTALL_FILES),$(Q)install -D -m $(if $(filter bin,$(call folder_of,$(entry))),755,644) \
    $(call source_of,$(entry)) $(call installed,$(entry))$(newline))
$(foreach library,$(INSTALL_LIBRARIES),$(Q)install -m 755 $(library).$(VERSION) '$(ROOT)/lib/' && \
    cp -Pf $(library) $(library).$(ABI) '$(ROOT)/lib/'$(newline))
$(foreach entry,$(INSTALL_TEMPLATES),$(Q)install -D -m 644 /dev/null $(call installed,$(entry)) && \
    sed -e 's|@PREFIX@|$(FULL_PREFIX)|g' $(foreach word,$(TEMPLATE_WORDS),-e 's|@$(word)@|$($(word))|g') \
    $(call source_of,$(entry)) >$(call installed,$(entry))$(newline))
endef

.PHONY: install uninstall dist
install: $(INSTALL_SOURCES)
	$(install_commands)
	@echo 'Installed in $(ROOT). To build against it: export PKG_CONFIG_PATH=$(FULL_PREFIX)/lib/pkgconfig'

uninstall:
	$(Q)rm -f $(foreach entry,$(INSTALL_FILES) $(INSTALL_TEMPLATES),$(call installed,$(entry))) \
	    $(foreach library,$(notdir $(INSTALL_LIBRARIES)), \
	        $(foreach name,$(library) $(library).$(ABI) $(library).$(VERSION),'$(ROOT)/lib/$(name)'))
	$(Q)for folder in include lib lib/cmake share; do \
	    find '$(ROOT)'/$$folder/tinyprof -depth -type d -empty -delete 2>/dev/null || true; done

# The files that git tracks, as they are now. An unpacked tarball has no git, and packs its folders.
TARBALL := $(BUILD)/tinyprof-$(VERSION).tar.gz
dist:
	@mkdir -p $(BUILD)
	$(Q)if [ -e .git ]; then git ls-files -z; else find . -path './build' -prune -o \
	    -samefile $(BUILD) -prune -o -name node_modules -prune -o -name __pycache__ -prune -o \
	    -type f -printf '%P\0'; fi >$(TARBALL).files
	$(Q)tar --null -T $(TARBALL).files --transform 's|^|tinyprof-$(VERSION)/|S' \
	    --owner=0 --group=0 --numeric-owner -czf $(TARBALL)
	@rm $(TARBALL).files && echo 'Wrote $(TARBALL)'

# Tests and benchmarks use this install, as a user would.
STAGE := $(abspath $(BUILD))/stage
STAGED := $(BUILD)/stage.stamp
STAGED_FLAGS = $$(PKG_CONFIG_PATH=$(STAGE)/lib/pkgconfig $(PKG_CONFIG) --cflags --libs tinyprof)
$(STAGED): override DESTDIR :=
$(STAGED): override PREFIX := $(STAGE)
$(STAGED): $(INSTALL_SOURCES)
	$(Q)rm -rf '$(STAGE)'
	$(install_commands)
	@touch $@
