#include "addons/symbols/lines.h"

#include "base/text.h"

#include <dwarf.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct tpi_unit_range {
    uint64_t start, end;
    Dwarf_Die *unit;
    uint64_t bias;
} tpi_unit_range;

/* libdw's own search needs an index that clang does not write. */
static void read_units(tpi_binary *binary) {
    Dwarf_Addr bias = 0, base = 0, start = 0, end = 0;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(binary->module, unit, &bias));)
        for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
            if (start) /* else the linker dropped this code */
                TPI_APPEND(binary->pool, binary->units, binary->unit_count,
                           (tpi_unit_range){start + bias, end + bias, unit, bias});
    binary->has_read_units = true;
}

static bool is_system_header(const char *file) {
    return strstr(file, "/include/c++/") || strncmp(file, "/usr/include/", 13) == 0 ||
           strstr(file, "/lib/gcc/") || strstr(file, "/lib/clang/");
}

static bool holds(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *inner) {
    if (dwarf_child(scope, inner) != 0)
        return false;
    do {
        Dwarf_Die within;
        if (dwarf_haspc(inner, address) > 0)
            return true;
        /* These have no code of their own, or may hold a lambda's or a region's function. */
        int tag = dwarf_tag(inner);
        bool may_hold = tag == DW_TAG_namespace || tag == DW_TAG_module ||
                        (tag == DW_TAG_subprogram && !dwarf_hasattr(inner, DW_AT_declaration));
        if (may_hold && holds(inner, address, &within)) {
            *inner = within;
            return true;
        }
    } while (dwarf_siblingof(inner, inner) == 0);
    return false;
}

/* The innermost inlined call that the program's own source makes. */
static void find_call(Dwarf_Die *unit, Dwarf_Addr address, const char **file, int *number) {
    Dwarf_Files *files = NULL;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;
    for (Dwarf_Die scope = *unit, inner; holds(&scope, address, &inner); scope = inner) {
        Dwarf_Attribute attribute;
        Dwarf_Word index = 0, line = 0;
        bool is_call =
            dwarf_formudata(dwarf_attr(&inner, DW_AT_call_file, &attribute), &index) == 0 &&
            dwarf_formudata(dwarf_attr(&inner, DW_AT_call_line, &attribute), &line) == 0;
        const char *caller = is_call ? dwarf_filesrc(files, index, NULL, NULL) : NULL;
        if (caller && !is_system_header(caller)) {
            *file = caller;
            *number = (int)line;
        }
    }
}

const char *tpi_line_at(tpi_binary *binary, uint64_t address) {
    static char text[NAME_MAX + 16];
    if (!binary->has_read_units)
        read_units(binary);
    for (size_t i = 0; i < binary->unit_count; i++) {
        const tpi_unit_range *range = &binary->units[i];
        if (address < range->start || address >= range->end)
            continue;
        int number = 0;
        Dwarf_Line *line = dwarf_getsrc_die(range->unit, address - range->bias);
        const char *file = line ? dwarf_linesrc(line, NULL, NULL) : NULL;
        if (!file || dwarf_lineno(line, &number) != 0)
            continue;
        if (is_system_header(file))
            find_call(range->unit, address - range->bias, &file, &number);
        return number > 0 ? tpi_format(text, sizeof text, "%s:%d", basename(file), number) : "";
    }
    return "";
}
