# libtinyprof-heap: stands in front of malloc, and tells the core of the blocks that count.

HEAP_LIB := $(BUILD)/lib/libtinyprof-heap.so
HEAP_STATIC_LIB := $(BUILD)/lib/libtinyprof-heap.a
HEAP_ANCHOR := $(call objects,src/addons/heap/heap-anchor.c)
HEAP_TABLES := $(call objects,src/addons/heap/tables.c)
HEAP_OBJECTS := $(filter-out $(HEAP_ANCHOR) $(HEAP_TABLES), \
    $(call objects,$(wildcard src/addons/heap/*.c) src/addons/loader/objects.c))

# Whatever the user's flags: the compiler must not take these for its own malloc, a sanitizer's
# checks would run before it has started, and calls that only pass through must leave no frame.
$(call objects,$(wildcard src/addons/heap/*.c)): override CFLAGS += -O2 -fno-lto -fno-builtin \
    -fno-sanitize=all -fasynchronous-unwind-tables

# With an unwinder of its own, it brings no libgcc_s that could stand in for the program's.
$(HEAP_LIB).$(VERSION): $(HEAP_OBJECTS) $(HEAP_TABLES) src/addons/heap/exports.map $(SHARED_LIB)
	$(call link_shared,src/addons/heap/exports.map,-L$(BUILD)/lib -ltinyprof \
	    -Xlinker -rpath -Xlinker '$$ORIGIN' -pthread -ldl -static-libgcc $(BIND_NOW) \
	    -Xlinker --wrap=_Unwind_Find_FDE)
$(HEAP_STATIC_LIB): $(HEAP_OBJECTS)

all: $(HEAP_LIB) $(HEAP_STATIC_LIB) $(HEAP_ANCHOR)
INSTALL_FILES += $(HEAP_STATIC_LIB):lib $(HEAP_ANCHOR):lib/tinyprof
INSTALL_LIBRARIES += $(HEAP_LIB)
INSTALL_TEMPLATES += src/addons/heap/tinyprof-heap.pc.in:lib/pkgconfig
