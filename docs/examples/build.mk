# The example solver, and `make run`.

INPUTS ?= params/heat.inputs

$(BUILD)/bin/heat: docs/examples/heat.c $(wildcard include/*.h include/*/*.h) $(SHARED_LIB)
	$(call announce,CC)
	$(Q)$(CC) -std=c11 -Iinclude $(CPPFLAGS) $(CFLAGS) $< $(LDFLAGS) -L$(BUILD)/lib \
	    -Wl,-rpath,'$$ORIGIN/../lib' -ltinyprof -lm -o $@

all: $(BUILD)/bin/heat

.PHONY: run
run: $(BUILD)/bin/heat
	$< $(INPUTS) $(ARGS)
