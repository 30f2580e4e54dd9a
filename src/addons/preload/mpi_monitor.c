#include "addons/preload/mpi_monitor.h"

#include "addons/loader/open.h"
#include "addons/preload/preload.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct mpi_abi {
    const char *name, *monitor, *wrapper;
} mpi_abi;

static const mpi_abi standard = {"MPI 5's standard", "tinyprof/mpi-abi.so", "mpicc_abi"},
                     open_mpi = {"Open MPI's", "tinyprof/mpi-openmpi.so", "mpicc"},
                     mpich = {"MPICH's", "tinyprof/mpi-mpich.so", "mpicc"};

typedef struct mpi_library {
    void *scope;
    void *init; /* its PMPI_Init, which tells one MPI from another */
    tpi_object object;
} mpi_library;

/* No lock guards these: a thread that waited for one might hold the loader's. Threads that come
 * together each do the same work. */
static void *chosen, *monitor;
static bool has_explained;

enum { WHY_BYTES = 2 * PATH_MAX };

TPI_PRINTF(2, 3) static void *refuse(char *why, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why, why ? WHY_BYTES : 0, format, arguments);
    va_end(arguments);
    return NULL;
}

static bool find_mpi(mpi_library *mpi, void *scope) {
    mpi->scope = scope;
    mpi->init = dlsym(scope, "PMPI_Init");
    return mpi->init && tpi_object_at(mpi->init, &mpi->object);
}

/* For questions that are allowed before MPI_Init, and whose answers are one or two ints. */
static int ask(const mpi_library *mpi, const char *function) {
    int (*question)(int *, int *) =
        __extension__(int (*)(int *, int *)) tpi_object_symbol(&mpi->object, function);
    int first = 0, second = 0;
    return question && question(&first, &second) == 0 ? first : 0;
}

/* Vendors change the file's name and the version's text, and stubs may claim any. But an ABI fixes
 * the symbols that its mpi.h puts into programs: these are MPI_COMM_WORLD and MPI_COMM_DUP_FN. */
static const mpi_abi *abi_of(const mpi_library *mpi) {
    if (ask(mpi, "PMPI_Abi_get_version") == 1 && ask(mpi, "PMPI_Get_version") >= 5)
        return &standard;
    if (tpi_object_symbol(&mpi->object, "ompi_mpi_comm_world"))
        return &open_mpi;
    return tpi_object_symbol(&mpi->object, "MPIR_Dup_fn") ? &mpich : NULL;
}

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* build.mk makes these imports weak, so that a monitor loads with no MPI in sight. */
static bool is_from_mpi(const tpi_reference *reference) {
    return reference->is_import &&
           (strstr(reference->name, "MPI") || strstr(reference->name, "mpi_"));
}

typedef struct monitor_linking {
    const mpi_library *mpi;
    tpi_object monitor;
    const char *missing;
} monitor_linking;

/* A program holds its own copy of each of MPI's variables that it names, and MPI uses that. */
static bool fails_to_link(const tpi_reference *reference, void *user) {
    monitor_linking *linking = user;
    if (!is_from_mpi(reference))
        return false;
    void *address = dlsym(linking->mpi->scope, reference->name);
    void *global = dlsym(RTLD_DEFAULT, reference->name);
    tpi_object holder;
    if (global && tpi_object_at(global, &holder) && holder.place == 0 &&
        !starts_with(reference->name, "PMPI_"))
        address = global;
    linking->missing = reference->name;
    return !address || !tpi_reference_set(&linking->monitor, reference, address);
}

static void *open_monitor(const mpi_library *mpi, const char *path, char *why) {
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    monitor_linking linking = {.mpi = mpi, .missing = NULL};
    void *load = handle ? dlsym(handle, "tpi_monitor_load") : NULL;
    if (!load)
        return refuse(why, "cannot be monitored: %s", dlerror());
    tpi_object_at(load, &linking.monitor);
    if (tpi_references_any(&linking.monitor, fails_to_link, &linking))
        return refuse(why, "cannot be linked to the monitor, which needs its %s", linking.missing);
    /* The monitor calls it for as long as the process lasts. */
    tpi_object_open(tpi_object_holds, mpi->init, &(tpi_object){0});
    (__extension__(void (*)(void)) load)();
    TPI_PUBLISH(monitor, handle);
    return handle;
}

#define NOT_AN_MPI "has none of the ABIs that tinyprof knows. It may be a set of serial stubs"
#define STARTED_UNSEEN                                                                             \
    "was started by a call that tinyprof cannot see: through dlsym, or in the program's own "      \
    "MPI_Init"

/* A program exports none of libtinyprof-mpi.a's own names, but it does export those of MPI that it
 * replaces, down to the rarest. */
static bool is_linked_monitor(const tpi_object *object, const void *unused) {
    (void)unused;
    return tpi_object_symbol(object, object->place ? "tp_mpi_list" : "MPI_Comm_join");
}

static bool has_own_monitor(void) {
    tpi_object object;
    return tpi_object_find(is_linked_monitor, NULL, &object) &&
           !tpi_object_symbol(&object, "tpi_monitor_load");
}

/* `why` may be NULL. It stays empty where there is nothing to tell. */
static void *monitor_for(const mpi_library *mpi, char *why) {
    char path[PATH_MAX];
    void *first = NULL;
    if (TPI_ACQUIRE(monitor))
        return TPI_LOAD(chosen) == mpi->init ? monitor : NULL;
    if (!tpi_preload_core() || has_own_monitor())
        return NULL;
    const mpi_abi *abi = abi_of(mpi);
    if (!abi)
        return refuse(why, NOT_AN_MPI);
    if (!tpi_preload_find(path, abi->monitor))
        return refuse(why,
                      "has %s ABI, for which this tinyprof has no monitor. Install tinyprof again "
                      "with that MPI's %s on the PATH",
                      abi->name, abi->wrapper);
    if (ask(mpi, "PMPI_Initialized") && !TPI_ACQUIRE(monitor))
        return refuse(why, STARTED_UNSEEN);
    __atomic_compare_exchange_n(&chosen, &first, mpi->init, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    return TPI_LOAD(chosen) == mpi->init ? open_monitor(mpi, path, why) : NULL;
}

static bool calls_into_mpi(const tpi_reference *reference, void *unused) {
    (void)unused;
    return reference->is_import &&
           (starts_with(reference->name, "PMPI_") || starts_with(reference->name, "pmpi_") ||
            starts_with(reference->name, "ompi_send_f"));
}

/* The MPI itself, its Fortran libraries, or a tool in front of them. Not stubs that stand beside
 * it, whose arguments the monitor could not read. */
static bool leads_to(const mpi_library *mpi, void *function) {
    tpi_object object;
    return tpi_object_holds(&mpi->object, function) ||
           (tpi_object_at(function, &object) && tpi_references_any(&object, calls_into_mpi, NULL));
}

void *tpi_monitor_wrap(void *scope, const char *name, void *real) {
    char next_name[128];
    mpi_library mpi;
    void *handle = find_mpi(&mpi, scope) && leads_to(&mpi, real) ? monitor_for(&mpi, NULL) : NULL;
    snprintf(next_name, sizeof next_name, "tpi_next_%s", name);
    void **next = handle ? dlsym(handle, next_name) : NULL;
    void *earlier = NULL;
    return next && (__atomic_compare_exchange_n(next, &earlier, real, false, __ATOMIC_ACQ_REL,
                                                __ATOMIC_ACQUIRE) ||
                    earlier == real)
               ? dlsym(handle, name)
               : real;
}

/* Once for a job, as far as the launcher lets us tell. */
static void say(const tpi_object *library, const char *why) {
    const tpi_core *core = tpi_preload_core();
    int rank = 0, ranks = 1;
    if (!core || !*why || __atomic_exchange_n(&has_explained, true, __ATOMIC_RELAXED))
        return;
    core->launcher(&rank, &ranks);
    if (rank == 0)
        core->warn("MPI calls go through unmeasured, because the MPI in %s %s",
                   tpi_object_name(library), why);
}

void tpi_monitor_explain(void *scope, void *real) {
    char why[WHY_BYTES] = "";
    mpi_library mpi;
    if (TPI_ACQUIRE(monitor) || TPI_LOAD(has_explained))
        return;
    if (find_mpi(&mpi, scope) && leads_to(&mpi, real))
        monitor_for(&mpi, why);
    else if (tpi_object_at(real, &mpi.object))
        refuse(why, NOT_AN_MPI);
    say(&mpi.object, why);
}

static bool is_started_mpi(const tpi_object *object, const void *unused) {
    mpi_library mpi = {.object = *object};
    (void)unused;
    return abi_of(&mpi) && ask(&mpi, "PMPI_Initialized");
}

/* For a program of which no call has reached us. */
__attribute__((destructor)) static void explain_at_exit(void) {
    tpi_object object;
    if (!TPI_ACQUIRE(monitor) && tpi_object_find(is_started_mpi, NULL, &object) &&
        !has_own_monitor())
        say(&object, STARTED_UNSEEN);
}
