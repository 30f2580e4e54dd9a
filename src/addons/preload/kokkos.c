/* Kokkos before 3.7 finds its tool only in a variable that later versions warn of. So `tinyprof
 * run` sets the new one alone, and we give its value to a Kokkos that does not know it. */
#include "addons/preload/preload.h"

#include <link.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define NEW_VARIABLE "KOKKOS_TOOLS_LIBS"

/* Not memmem, which AddressSanitizer would stop at the gaps between the program's strings. */
static bool names_new_variable(const char *bytes, size_t count) {
    for (size_t at = 0, matched = 0; at + sizeof NEW_VARIABLE <= count; at++, matched = 0) {
        while (matched < sizeof NEW_VARIABLE && bytes[at + matched] == NEW_VARIABLE[matched])
            matched++;
        if (matched == sizeof NEW_VARIABLE)
            return true;
    }
    return false;
}

enum { ELSEWHERE, OLD_KOKKOS, NEW_KOKKOS };

/* Kokkos is often linked in with no symbol to ask, so we look among the constants around `name`. */
static int judge(struct dl_phdr_info *object, size_t size, void *name) {
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        size_t offset = (uintptr_t)name - (object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_LOAD && offset < segment->p_filesz)
            return names_new_variable((const char *)name - offset, segment->p_filesz) ? NEW_KOKKOS
                                                                                      : OLD_KOKKOS;
    }
    return ELSEWHERE;
}

__attribute__((visibility("default"))) char *getenv(const char *name) {
    char *value = tpi_preload_variable(name);
    bool is_old_kokkos = !value && strcmp(name, OLD_VARIABLE) == 0 &&
                         dl_iterate_phdr(judge, (void *)name) == OLD_KOKKOS;
    return is_old_kokkos ? tpi_preload_variable(NEW_VARIABLE) : value;
}
