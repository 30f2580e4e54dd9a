# The builds with an option turned off, each in a folder of its own.
# tests/e2e/test_packaging.py builds from the tarball and through FetchContent.

.PHONY: test-no-jemalloc test-no-dl
TEST_ALL_STEPS += test-no-jemalloc test-no-dl

test-no-jemalloc:
	$(Q)$(MAKE) BUILD=$(BUILD)/no-jemalloc JEMALLOC=0 test UNIT_FOLDERS=core/arena \
	    ONLY=test_everyday.Figures

test-no-dl:
	$(Q)$(MAKE) BUILD=$(BUILD)/no-dl DL=0 test UNIT_FOLDERS='core/hooks core/timeline' TIER=all \
	    ONLY='test_kokkos test_hooks test_tools'
