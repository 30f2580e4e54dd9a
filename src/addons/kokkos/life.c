/* The tool's start and end, and the callbacks that only the next tool has a use for. */
#include "addons/kokkos/tool.h"

/* A run that the program starts, before this or after it, is the one that gets reported. */
CALLBACK(init_library, int place, uint64_t version, uint32_t count, tpi_kokkos_device *devices) {
    if (!count && devices && devices->id == TPI_KOKKOS_HOST_IS_TINYPROF) {
        devices->id = TPI_KOKKOS_TOOL_IS_TINYPROF;
        return;
    }
    tpi_kokkos_core = tp_private_core(TPI_CORE_VERSION);
    tpi_next_load(place);
    FORWARD(init_library, (place + 1, version, count, devices));
    if (tpi_kokkos_core)
        tpi_kokkos_core->start();
}

CALLBACK(finalize_library, void) {
    tpi_kokkos_stop_sections();
    tpi_kokkos_stop_fences();
    if (tpi_kokkos_core)
        tpi_kokkos_core->end_run();
    FORWARD(finalize_library, ());
}

#define PASS_ON(name, arguments, ...)                                                              \
    CALLBACK(name, __VA_ARGS__) {                                                                  \
        FORWARD(name, arguments);                                                                  \
    }

PASS_ON(parse_args, (argc, argv), int argc, char **argv)
PASS_ON(print_help, (program), char *program)
PASS_ON(declare_metadata, (key, value), const char *key, const char *value)
PASS_ON(profile_event, (name), const char *name)
PASS_ON(begin_fence, (name, device, id), const char *name, uint32_t device, uint64_t *id)
PASS_ON(end_fence, (id), uint64_t id)
PASS_ON(dual_view_sync, (label, data, device), const char *label, const void *data, bool device)
PASS_ON(dual_view_modify, (label, data, device), const char *label, const void *data, bool device)
