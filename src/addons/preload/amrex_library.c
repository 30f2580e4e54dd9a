#include "addons/preload/amrex_library.h"

#include "addons/loader/open.h"
#include "base/compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* The program may hold a copy of a variable, and the C++ library comes wherever it was loaded. */
typedef enum symbol_kind { OPTIONAL, NEEDED, NEEDED_DATA, NEEDED_CXX } symbol_kind;

#define SYMBOL(member, name, kind) {name, offsetof(tpi_amrex, member), kind},
static const struct {
    const char *name;
    size_t offset;
    symbol_kind kind;
} symbols[] = {TPI_AMREX_SYMBOLS(SYMBOL)};

/* The code of one loaded object, which stays loaded. */
typedef struct calling_code {
    struct calling_code *older;
    uintptr_t start, bytes;
    tpi_amrex *amrex; /* NULL if it sees none */
} calling_code;

/* Both lists are only pushed onto, so they need no lock. */
static tpi_amrex *newest_amrex;
static calling_code *newest_caller;

#define PUSH(list, item)                                                                           \
    for ((item)->older = TPI_LOAD(list); !__atomic_compare_exchange_n(                             \
             &(list), &(item)->older, item, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED);)

static void **place_of(const tpi_amrex *amrex, size_t symbol) {
    return (void **)((char *)amrex + symbols[symbol].offset);
}

/* As the loader would: in the global scope, and then in that of the caller's dlopen. */
static void *find(void *scope, const char *name, bool may_precede_us) {
    void *found = dlsym(may_precede_us ? RTLD_DEFAULT : RTLD_NEXT, name);
    return found || !scope ? found : dlsym(scope, name);
}

/* Every AMReX has one of these, whatever its version and C++ library. */
static tpi_amrex *amrex_in(void *scope) {
    void *stream = find(scope, "_ZN5amrex9OutStreamEv", false);
    tpi_amrex *amrex = TPI_ACQUIRE(newest_amrex);
    while (amrex && amrex->stream != stream)
        amrex = amrex->older;
    if (amrex || !stream || !(amrex = calloc(1, sizeof *amrex)))
        return amrex;
    for (size_t i = 0; i < TPI_COUNT(symbols); i++)
        *place_of(amrex, i) = find(scope, symbols[i].name, symbols[i].kind >= NEEDED_DATA);
    PUSH(newest_amrex, amrex);
    return amrex;
}

static tpi_amrex *meet_caller(const void *caller) {
    tpi_object object;
    int error = errno;
    bool is_loaded = tpi_object_open(tpi_object_holds, caller, &object);
    tpi_amrex *amrex = amrex_in(is_loaded ? tpi_object_open_scope(&object) : NULL);
    for (size_t i = 0; is_loaded && i < object.segment_count; i++) {
        const ElfW(Phdr) *segment = &object.segments[i];
        calling_code code = {NULL, object.base + segment->p_vaddr, segment->p_memsz, amrex}, *kept;
        if (segment->p_type != PT_LOAD || (uintptr_t)caller - code.start >= code.bytes ||
            !(kept = malloc(sizeof *kept)))
            continue;
        *kept = code;
        PUSH(newest_caller, kept);
    }
    dlerror();
    errno = error;
    return amrex;
}

/* After a tail call, `caller` may be in code that knows of no AMReX. */
tpi_amrex *tpi_amrex_of(const void *caller) {
    static tpi_amrex none = {.state = TPI_AMREX_LEFT};
    static TPI_THREAD_LOCAL tpi_amrex *latest;
    const calling_code *code = TPI_ACQUIRE(newest_caller);
    while (code && (uintptr_t)caller - code->start >= code->bytes)
        code = code->older;
    tpi_amrex *amrex = code ? code->amrex : meet_caller(caller);
    latest = amrex ? amrex : latest ? latest : TPI_ACQUIRE(newest_amrex);
    return latest ? latest : &none;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* AMReX's own member would get one of our objects, or make one that is never timed. Its variables,
 * whose names end with their scope, and its private helpers do no harm. */
static bool is_unknown_member(const tpi_reference *reference, void *unused) {
    static const char *const harmless[] = {"10PrintStats",   "13PrintMemStats", "15get_output_file",
                                           "12memory_start", "11memory_stop",   "5Stats",
                                           "9ProcStats",     "12MemProcStats",  "13aligned_deque"};
    const char *name = reference->name;
    (void)unused;
    if (!starts_with(name, "_ZN") || !(name = strstr(name, "5amrex1")) ||
        name > reference->name + strlen("_ZNK"))
        return false;
    const char *member = name + strlen("5amrex12TinyProfiler");
    if (!starts_with(name, "5amrex12TinyProfiler") &&
        !starts_with(name, "5amrex17TinyProfileRegion"))
        return false;
    for (size_t i = 0; i < TPI_COUNT(harmless); i++)
        if (starts_with(member, harmless[i]))
            return false;
    char *after_digits = NULL;
    size_t length = strtoul(member, &after_digits, 10);
    if (length && length < strlen(after_digits) &&
        (strcmp(after_digits + length, "E") == 0 || strcmp(after_digits + length, "B5cxx11E") == 0))
        return false;
    tpi_object self;
    return tpi_object_at(symbols, &self) && !tpi_object_symbol(&self, reference->name);
}

static bool uses_unknown_member(const tpi_object *object, const void *unused) {
    (void)unused;
    return (tpi_object_symbol(object, TPI_AMREX_START) ||
            tpi_object_imports(object, "_ZN5amrex")) &&
           tpi_references_any(object, is_unknown_member, NULL);
}

bool tpi_amrex_is_known(const tpi_amrex *amrex) {
    for (size_t i = 0; i < TPI_COUNT(symbols); i++)
        if (symbols[i].kind != OPTIONAL && !*place_of(amrex, i))
            return false;
    return (amrex->contains_text || amrex->contains_view) && (amrex->add_text || amrex->add_view) &&
           !tpi_object_find(uses_unknown_member, NULL, &(tpi_object){0});
}

bool tpi_amrex_has_mpi(const tpi_amrex *amrex) {
    tpi_object object;
    return tpi_object_at(amrex->stream, &object) && tpi_object_imports(&object, "MPI_Init");
}

static bool is_profile_free(const tpi_reference *reference, void *unused) {
    (void)unused;
    return strcmp(reference->name, TPI_AMREX_PROFILE_FREE) == 0;
}

bool tpi_amrex_shows_frees(const tpi_amrex *amrex) {
    tpi_object object;
    return tpi_object_at(amrex->stream, &object) &&
           tpi_references_any(&object, is_profile_free, NULL);
}

bool tpi_amrex_has_roctx(const tpi_amrex *amrex) {
    tpi_object object;
    return amrex->device && tpi_object_at(amrex->device, &object) &&
           tpi_object_imports(&object, "roctxRangePush");
}

static bool imports(const tpi_object *object, const void *start) {
    return !starts_with(basename(object->path), "libtinyprof") && tpi_object_imports(object, start);
}

bool tpi_program_imports(const char *start) {
    return tpi_object_find(imports, start, &(tpi_object){0});
}
