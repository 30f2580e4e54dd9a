/* The tool's start and end, and the callbacks that only the next tool has a use for. */
#include "addons/kokkos/tool.h"

const tpi_core *tpi_kokkos_core;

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
    if (tpi_kokkos_core)
        tpi_kokkos_core->end_run();
    FORWARD(finalize_library, ());
}

/* The first setting makes Kokkos wait for each kernel, without which only launches are timed. */
CALLBACK(request_tool_settings, uint32_t count, bool *settings) {
    FORWARD(request_tool_settings, (count, settings));
    if (count && settings)
        settings[0] = true;
}

typedef struct actions {
    void (*functions[32])(void);
} actions;

CALLBACK(provide_tool_programming_interface, uint32_t count, actions table) {
    FORWARD(provide_tool_programming_interface, (count, table));
}

CALLBACK(parse_args, int argc, char **argv) {
    FORWARD(parse_args, (argc, argv));
}

CALLBACK(print_help, char *program) {
    FORWARD(print_help, (program));
}

CALLBACK(declare_metadata, const char *key, const char *value) {
    FORWARD(declare_metadata, (key, value));
}

CALLBACK(profile_event, const char *name) {
    FORWARD(profile_event, (name));
}

CALLBACK(begin_fence, const char *name, uint32_t device, uint64_t *id) {
    FORWARD(begin_fence, (name, device, id));
}

CALLBACK(end_fence, uint64_t id) {
    FORWARD(end_fence, (id));
}

CALLBACK(dual_view_sync, const char *label, const void *data, bool to_device) {
    FORWARD(dual_view_sync, (label, data, to_device));
}

CALLBACK(dual_view_modify, const char *label, const void *data, bool on_device) {
    FORWARD(dual_view_modify, (label, data, on_device));
}
