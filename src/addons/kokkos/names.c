/* Kokkos calls a kernel with no label by its functor's mangled type, and "/" and its tag's. */
#include "addons/kokkos/tool.h"
#include "base/cxx_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* That of the program's own C++ runtime, so that the tool brings none. */
__attribute__((weak, visibility("default"))) char *
tpi_demangle(const char *type, char *into, size_t *bytes, int *status) __asm__("__cxa_demangle");

enum { BUCKETS = 256 };

/* Only types are kept, and a program has only so many. */
typedef struct kernel_name {
    struct kernel_name *next;
    char *readable;
    char mangled[];
} kernel_name;

static kernel_name *known[BUCKETS]; /* by length */

/* A class: plain, nested, local or of std. Any other label, such as "f" or "1D", is its user's. */
static bool may_be_a_type(const char *name) {
    const char *length = name + strspn(name, "NZKL");
    if (strncmp(length, "St", 2) == 0)
        length += 2;
    return *length >= '1' && *length <= '9' && strlen(name) > 3;
}

static char *type_of(const char *mangled, size_t length) {
    char *part = strndup(mangled, length);
    char *type = part ? tpi_demangle(part, NULL, NULL, NULL) : NULL;
    free(part);
    /* Every template argument stays, so that two kernels remain two timers. */
    if (type)
        tpi_tidy_cxx_name(type, SIZE_MAX, true);
    return type;
}

static char *demangled(const char *name) {
    size_t length = strcspn(name, "/");
    char *functor = type_of(name, length), *both = NULL;
    if (!functor || !name[length])
        return functor;
    char *tag = type_of(name + length + 1, SIZE_MAX);
    if (tag && asprintf(&both, "%s/%s", functor, tag) < 0)
        both = NULL;
    free(tag);
    free(functor);
    return both;
}

const char *tpi_kokkos_kernel_name(const char *name) {
    if (!name || !tpi_demangle || !may_be_a_type(name))
        return name;
    size_t bytes = strlen(name) + 1;
    kernel_name **bucket = &known[bytes % BUCKETS];
    for (kernel_name *one = __atomic_load_n(bucket, __ATOMIC_ACQUIRE); one; one = one->next)
        if (strcmp(one->mangled, name) == 0)
            return one->readable;
    char *readable = demangled(name);
    kernel_name *added = readable ? malloc(sizeof *added + bytes) : NULL;
    if (!added) {
        free(readable);
        return name;
    }
    added->next = TPI_LOAD(*bucket);
    added->readable = readable;
    memcpy(added->mangled, name, bytes);
    while (!__atomic_compare_exchange_n(bucket, &added->next, added, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_RELAXED))
        continue;
    return readable;
}
