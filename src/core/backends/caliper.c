/* Timers as Caliper regions. Caliper reads CALI_CONFIG and writes its output at exit by itself. */
#include "base/error.h"
#include "base/text.h"
#include "core/backends/backend.h"
#include "core/backends/library.h"

static void (*begin_region)(const char *name), (*end_region)(const char *name);

static void on_begin(void *user, const tp_event *event) {
    (void)user;
    begin_region(event->name);
}

static void on_end(void *user, const tp_event *event) {
    (void)user;
    end_region(event->name);
}

static bool bind_regions(void *library) {
    tpi_symbol begin = tpi_library_function(library, "cali_begin_region");
    tpi_symbol end = tpi_library_function(library, "cali_end_region");
    tpi_symbol init = tpi_library_function(library, "cali_init");
    if (!begin || !end)
        return false;
    begin_region = (void (*)(const char *))begin;
    end_region = (void (*)(const char *))end;
    if (init) /* or the first timer would pay for it */
        init();
    return true;
}

/* The program's own copy comes first: a second Caliper would write a second report. */
static bool find_caliper(void) {
    const char *why = NULL;
    if (bind_regions(tpi_library_open(NULL, &why)) ||
        bind_regions(tpi_library_open("libcaliper.so.2", &why)))
        return true;
    char reason[TPI_MESSAGE_BYTES];
    tpi_format(reason, sizeof reason, "%s", why ? why : "libcaliper.so.2 has no cali_begin_region");
    if (bind_regions(tpi_library_open("libcaliper.so", &why)))
        return true;
    tpi_set_error("%s (add Caliper's lib folder to LD_LIBRARY_PATH)", reason);
    return false;
}

const tp_hooks *tpi_caliper_connect(void) {
    static const tp_hooks hooks = {.size = sizeof hooks, .begin = on_begin, .end = on_end};
    return begin_region || find_caliper() ? &hooks : NULL;
}
