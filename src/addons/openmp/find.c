/* A runtime that the process started with serves all code. Later ones may be several, as when each
 * of Python's modules brings its own, and a call that went to the wrong one would do wrong work.
 *
 * Only that case may need the loader's lock, which a constructor holds while its team waits. */
#include "addons/loader/objects.h"
#include "addons/openmp/member.h"
#include "addons/openmp/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Every runtime has it, and we do not. */
#define MARK "GOMP_critical_start"
#pragma weak GOMP_critical_start
void GOMP_critical_start(void);

typedef struct known_runtime {
    tpi_runtime runtime;
    const void *mark;
    const struct known_runtime *next;
} known_runtime;

static const known_runtime *known;
static const tpi_runtime *from_start;
static unsigned long long generation;
/* The calling thread's last answer, and the code for which it holds. */
static TPI_THREAD_LOCAL struct {
    const tpi_runtime *runtime;
    unsigned long long generation;
    uintptr_t start, bytes;
} last;

/* As the loader would have ended the process, had it not found our function. */
TPI_COLD _Noreturn static void give_up(void) {
    if (tpi_openmp_core())
        tpi_openmp_core()->warn("the program has called an OpenMP function that no library has");
    _exit(127);
}

static bool is_runtime(const tpi_object *object, const void *unused) {
    (void)unused;
    return tpi_object_symbol(object, MARK);
}

static bool is_later_runtime(const tpi_object *object, const void *than) {
    return object->place > ((const tpi_object *)than)->place && is_runtime(object, NULL);
}

static bool runtime_has(const tpi_object *object, const void *name) {
    return is_runtime(object, NULL) && tpi_object_symbol(object, name);
}

/* What one runtime lacks, the loader takes from the next. */
static void (*function_of(const tpi_object *object, const char *name))(void) {
    tpi_object other;
    void *address = tpi_object_symbol(object, name);
    if (!address && tpi_object_find(runtime_has, name, &other))
        address = tpi_object_symbol(&other, name);
    return address ? (void (*)(void))(uintptr_t)address : give_up;
}

static const tpi_runtime *read_runtime(const tpi_object *object) {
#define NAME(name, ...) "GOMP_" #name,
    static const char *const names[] = {TPI_GOMP_CALLS(NAME)};
    const void *mark = tpi_object_symbol(object, MARK);
    for (const known_runtime *old = TPI_ACQUIRE(known); old; old = old->next)
        if (old->mark == mark)
            return &old->runtime;
    /* A process that has run out of memory must still have its calls served. */
    static known_runtime first[8];
    static unsigned used;
    unsigned place = __atomic_fetch_add(&used, 1, __ATOMIC_RELAXED);
    known_runtime *added = place < TPI_COUNT(first) ? &first[place] : calloc(1, sizeof *added);
    if (!added)
        give_up();
    tpi_runtime *runtime = &added->runtime;
    for (size_t i = 0; i < TPI_COUNT(names); i++)
        runtime->calls[i] = function_of(object, names[i]);
    runtime->thread = (int (*)(void))function_of(object, "omp_get_thread_num");
    runtime->threads = (int (*)(void))function_of(object, "omp_get_num_threads");
    runtime->level = (int (*)(void))function_of(object, "omp_get_level");
    runtime->is_llvm = tpi_object_symbol(object, "__kmpc_fork_call");
    added->mark = mark;
    added->next = TPI_LOAD(known);
    while (!__atomic_compare_exchange_n(&known, &added->next, added, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
    return runtime;
}

static bool runtime_at(const void *address, tpi_object *runtime) {
    return address && tpi_object_at(address, runtime) && is_runtime(runtime, NULL);
}

static bool leads_to_runtime(const tpi_reference *reference, void *runtime) {
    return (strncmp(reference->name, "GOMP_", 5) == 0 ||
            strncmp(reference->name, "omp_", 4) == 0) &&
           runtime_at(TPI_LOAD(*reference->word), runtime);
}

/* None of its calls is bound yet, but to us. The loader looks in the global scope first. */
static bool would_be_bound(const tpi_object *caller, tpi_object *runtime) {
    void *own = dlopen(*caller->path ? caller->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    bool found = runtime_at(dlsym(RTLD_NEXT, MARK), runtime) ||
                 (own && runtime_at(dlsym(own, MARK), runtime));
    if (own)
        dlclose(own);
    dlerror();
    return found;
}

static bool runtime_of_object(const tpi_object *caller, tpi_object *runtime) {
    *runtime = *caller;
    return is_runtime(caller, NULL) || tpi_references_any(caller, leads_to_runtime, runtime) ||
           (!tpi_object_holds(caller, &known) && tpi_object_imports(caller, "GOMP_") &&
            would_be_bound(caller, runtime));
}

/* After a tail call, the return address may be in code that has no runtime. */
static const tpi_runtime *runtime_of_team(void) {
    tpi_object object = {0};
    const tpi_runtime *first = NULL;
    for (tpi_object before; before = object, tpi_object_find(is_later_runtime, &before, &object);) {
        const tpi_runtime *runtime = read_runtime(&object);
        if (!runtime->is_llvm && runtime->level() > 0)
            return runtime;
        first = first && !first->is_llvm ? first : runtime;
    }
    return first;
}

static const tpi_runtime *remember(const tpi_object *runtime, uintptr_t start, uintptr_t bytes) {
    last.start = start;
    last.bytes = bytes;
    return last.runtime = read_runtime(runtime);
}

static const tpi_runtime *search(uintptr_t code) {
    tpi_object runtime, other, caller;
    if (runtime_at((const void *)(uintptr_t)GOMP_critical_start, &runtime)) {
        TPI_PUBLISH(from_start, read_runtime(&runtime));
        return from_start;
    }
    if (!tpi_object_find(is_runtime, NULL, &runtime))
        give_up();
    if (!tpi_object_find(is_later_runtime, &runtime, &other))
        return remember(&runtime, 0, UINTPTR_MAX);
    if (!tpi_object_at((const void *)code, &caller) || !runtime_of_object(&caller, &runtime))
        return runtime_of_team();
    for (const ElfW(Phdr) *s = caller.segments; s < caller.segments + caller.segment_count; s++)
        if (s->p_type == PT_LOAD && code - caller.base - s->p_vaddr < s->p_memsz)
            return remember(&runtime, caller.base + s->p_vaddr, s->p_memsz);
    return read_runtime(&runtime);
}

const tpi_runtime *tpi_runtime_of(uintptr_t code, bool is_settled) {
    const tpi_runtime *runtime = TPI_ACQUIRE(from_start);
    if (TPI_LIKELY(runtime))
        return runtime;
    unsigned long long now = is_settled ? TPI_LOAD(generation) : tpi_objects_generation();
    if (now != TPI_LOAD(generation))
        TPI_STORE(generation, now);
    if (last.generation == now && code - last.start < last.bytes)
        return last.runtime;
    int saved = errno;
    last.generation = now;
    last.bytes = 0;
    runtime = search(code);
    errno = saved;
    return runtime;
}
