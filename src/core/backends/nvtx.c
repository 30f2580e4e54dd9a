/* Timers as NVTX ranges, and steps as marks. NVTX 3 is only headers, so there may be no library to
 * call. Then this file does what those headers do: it loads the tool that a profiler such as Nsight
 * Systems names in the environment, and hands it tables of slots to fill with its functions. */
#include "base/error.h"
#include "base/text.h"
#include "core/backends/backend.h"
#include "core/backends/library.h"

#include <stdint.h>
#include <stdlib.h>

#define INJECTION (sizeof(void *) == 4 ? "NVTX_INJECTION32_PATH" : "NVTX_INJECTION64_PATH")

/* The numbers of NVTX's binary interface. */
enum { NVTX_VERSION = 3, TABLE_CALLBACKS = 1, TABLE_VERSION = 3, MODULE_CORE = 1 };
enum { SLOT_MARK = 2, SLOT_PUSH = 9, SLOT_POP = 11, MOST_SLOTS = 16 };
static const unsigned slots_of_module[] = {0, 16, 9, 15, 7, 16, 7};

static tpi_symbol slots[TPI_COUNT(slots_of_module)][MOST_SLOTS];
static tpi_symbol *const core = slots[MODULE_CORE];

static void on_begin(void *user, const tp_event *event) {
    (void)user;
    if (core[SLOT_PUSH])
        ((int (*)(const char *))core[SLOT_PUSH])(event->name);
}

static void on_end(void *user, const tp_event *event) {
    (void)user, (void)event;
    if (core[SLOT_POP])
        ((int (*)(void))core[SLOT_POP])();
}

static void on_step(void *user, const tp_event *event) {
    (void)user;
    char name[32];
    if (core[SLOT_MARK])
        ((void (*)(const char *))core[SLOT_MARK])(
            tpi_format(name, sizeof name, "step %ld", event->step));
}

static bool bind_ranges(void *library) {
    core[SLOT_PUSH] = tpi_library_function(library, "nvtxRangePushA");
    core[SLOT_POP] = tpi_library_function(library, "nvtxRangePop");
    core[SLOT_MARK] = tpi_library_function(library, "nvtxMarkA");
    return core[SLOT_PUSH] && core[SLOT_POP];
}

/* A table lists the addresses of its slots. It starts and ends with NULL. */
static int get_module_table(unsigned module, tpi_symbol ***table, unsigned *size) {
    static tpi_symbol *tables[TPI_COUNT(slots_of_module)][MOST_SLOTS + 1];
    if (!module || module >= TPI_COUNT(slots_of_module))
        return 0;
    for (unsigned i = 1; i < slots_of_module[module]; i++)
        tables[module][i] = &slots[module][i];
    if (table)
        *table = tables[module];
    if (size)
        *size = slots_of_module[module];
    return 1;
}

static void set_tool_version(uint32_t version) {
    (void)version;
}

static const void *get_export_table(uint32_t id) {
    static const struct {
        size_t size;
        int (*get_module_table)(unsigned, tpi_symbol ***, unsigned *);
    } callbacks = {sizeof callbacks, get_module_table};
    static const struct {
        size_t size;
        uint32_t version, reserved;
        void (*set_tool_version)(uint32_t);
    } version = {sizeof version, NVTX_VERSION, 0, set_tool_version};
    if (id == TABLE_CALLBACKS)
        return &callbacks;
    return id == TABLE_VERSION ? &version : NULL;
}

static bool attach(const char *path) {
    typedef int initializer(const void *(*)(uint32_t));
    const char *why = NULL;
    void *tool = tpi_library_open(path, &why);
    initializer *initialize = (initializer *)tpi_library_function(tool, "InitializeInjectionNvtx2");
    if (initialize && initialize(get_export_table))
        return true;
    if (tool)
        why = initialize ? " refused to start" : " is not an NVTX tool";
    tpi_set_error("%s: %s%s", INJECTION, tool ? path : "", why);
    return false;
}

bool tpi_nvtx_has_tool(void) {
    const char *tool = secure_getenv(INJECTION);
    return tool && *tool;
}

static bool find_nvtx(void) {
    static const char *const libraries[] = {NULL, "libnvToolsExt.so.1", "libnvToolsExt.so"};
    const char *why = NULL;
    if (tpi_nvtx_has_tool())
        return attach(secure_getenv(INJECTION));
    for (size_t i = 0; i < TPI_COUNT(libraries); i++)
        if (bind_ranges(tpi_library_open(libraries[i], &why)))
            return true;
    tpi_set_error("no NVTX tool is attached (%s is not set, as nsys or ncu would set it), and "
                  "libnvToolsExt.so.1 cannot be loaded",
                  INJECTION);
    return false;
}

const tp_hooks *tpi_nvtx_connect(void) {
    static const tp_hooks hooks = {
        .size = sizeof hooks, .begin = on_begin, .end = on_end, .step = on_step};
    static bool found;
    found = found || find_nvtx();
    return found ? &hooks : NULL;
}
