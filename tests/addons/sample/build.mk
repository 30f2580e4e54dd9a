# The sampler's table is tested alone. e2e/test_sample*.py have the rest.

$(BUILD)/tests/addons/sample: $(call objects,src/addons/sample/counts.c)
