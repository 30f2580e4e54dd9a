# The builds with an option turned off or another jemalloc, each in a folder of its own.
# tests/e2e/test_packaging.py builds from the tarball and through FetchContent.

.PHONY: test-no-jemalloc test-no-dl test-prefixed-jemalloc
TEST_ALL_STEPS += test-no-jemalloc test-no-dl $(if $(filter 0,$(JEMALLOC)),,test-prefixed-jemalloc)

test-no-jemalloc:
	$(Q)$(MAKE) BUILD=$(BUILD)/no-jemalloc JEMALLOC=0 test UNIT_FOLDERS=core/arena \
	    ONLY=test_everyday.Figures

# No registry has an archive that was built with a prefix, so the usual one is given its names.
PREFIXED_JEMALLOC := $(BUILD)/prefixed-jemalloc/libjemalloc_pic.a
$(PREFIXED_JEMALLOC): $(JEMALLOC_ARCHIVE)
	$(call announce,GEN)
	$(Q)$(OBJCOPY) $(foreach name,$(subst |, ,$(JEMALLOC_USED)), \
	    --redefine-sym $(JEMALLOC_PREFIX)$(name)=other_$(name)) $< $@

test-prefixed-jemalloc: $(PREFIXED_JEMALLOC)
	$(Q)$(MAKE) BUILD=$(<D) JEMALLOC_ARCHIVE=$< test-unit UNIT_FOLDERS=core/arena

test-no-dl:
	$(Q)$(MAKE) BUILD=$(BUILD)/no-dl DL=0 test UNIT_FOLDERS='core/hooks core/timeline' TIER=all \
	    ONLY='test_kokkos test_hooks test_tools'
