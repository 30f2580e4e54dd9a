#include "addons/symbols/binary.h"

#include "addons/loader/next.h"
#include "base/text.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/stat.h>

/* Of a file server's clock against the node's. */
enum { SKEW_SECONDS = 2 };

/* Where a file has no debug information, libdw loads its client of debuginfod, with curl and some
 * thirty libraries. That takes longer than all our work, and we fetch nothing. */
TPI_INTERPOSED void *dlopen(const char *file, int mode) {
    (void)file, (void)mode;
    return NULL;
}

static bool has_build_id(const tpi_binary *binary) {
    const unsigned char *bytes = NULL;
    GElf_Addr address = 0;
    int count = dwfl_module_build_id(binary->module, &bytes, &address);
    char id[256];
    tpi_text text = tpi_text_in(id, sizeof id);
    for (int i = 0; i < count; i++)
        tpi_printf(&text, "%02x", bytes[i]);
    return strcmp(id, binary->build_id) == 0;
}

static bool try_file(tpi_binary *binary, const char *path, long long start_time) {
    static const Dwfl_Callbacks finders = {.find_elf = dwfl_build_id_find_elf,
                                           .find_debuginfo = dwfl_standard_find_debuginfo,
                                           .section_address = dwfl_offline_section_address};
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode) ||
        (!*binary->build_id && start_time && file.st_mtime > start_time + SKEW_SECONDS))
        return false;
    dwfl_end(binary->session);
    if (!(binary->session = dwfl_begin(&finders)))
        return false;
    binary->module = dwfl_report_elf(binary->session, path, path, -1, 0, true);
    return binary->module && dwfl_report_end(binary->session, NULL, NULL) == 0 &&
           (!*binary->build_id || has_build_id(binary));
}

bool tpi_binary_open(tpi_binary *binary, const char *running, long long start_time) {
    return try_file(binary, binary->path, start_time) ||
           (*binary->build_id && (try_file(binary, running, start_time) ||
                                  try_file(binary, basename(binary->path), start_time)));
}
