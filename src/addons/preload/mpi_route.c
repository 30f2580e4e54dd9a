/* A call must end where it would have without us, through the monitor if there is one.
 *
 * If the process started with a library that has the function, every caller gets that, and the
 * stub's target is set for good. Otherwise callers may differ: one Python module may bring an MPI,
 * and the next its own stubs. Then the stub keeps asking, and each module's own references are
 * pointed past it, at what that module's scope has. */
#include "addons/preload/mpi_route.h"

#include "addons/loader/open.h"
#include "addons/preload/mpi_monitor.h"
#include "addons/preload/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* In strcmp's order. */
#define STUB(number, name) #name,
static const char names[][48] = {
#include "mpi_names.inc"
};

/* A call that no reference of the loader's has made: the program has copied the stub's address. */
typedef struct call_site {
    const struct call_site *next;
    const void *caller;
    unsigned long long generation;
    void *target;
} call_site;

static struct {
    void *latest; /* what a reference was last pointed at */
    const call_site *sites;
} functions[TPI_COUNT(names)];

static void *at_start(const char *name) {
    void *real = dlsym(RTLD_NEXT, name);
    tpi_object object;
    return real && tpi_object_at(real, &object) && tpi_object_came_at_start(&object) ? real : NULL;
}

/* The loader tries the global scope first, as it stood when `user` was loaded. Open MPI joins that
 * in MPI_Init, but by then the modules that came before have been pointed at their own. */
static void *scope_for(const tpi_object *user, void *own_scope, const char *name) {
    void *global = dlsym(RTLD_NEXT, name);
    tpi_object object;
    if (global && tpi_object_at(global, &object) && object.place < user->place)
        return RTLD_NEXT;
    return own_scope && dlsym(own_scope, name) ? own_scope : RTLD_NEXT;
}

/* NULL if there is no such function. */
static void *target_for(const tpi_object *user, const char *name, bool is_called) {
    void *own_scope = tpi_object_open_scope(user), *scope = scope_for(user, own_scope, name);
    void *real = dlsym(scope, name), *target = real ? tpi_monitor_wrap(scope, name, real) : NULL;
    if (real && is_called)
        tpi_monitor_explain(scope, real);
    /* As the loader would, keep a library that `user` leans on but has not asked for. */
    if (real && (scope == RTLD_NEXT || target != real))
        tpi_object_open(tpi_object_holds, real, &(tpi_object){0});
    if (own_scope)
        dlclose(own_scope);
    return target;
}

typedef struct redirection {
    tpi_object self, object;
    size_t next_place;
    bool only_absent; /* leaves alone whatever would need a monitor */
    /* The function that is being called, and what is found about it. */
    const char *name;
    void *target;
    bool is_wanted, is_needed, is_unclear;
} redirection;

static int by_name(const void *name, const void *row) {
    return strcmp(name, row);
}

/* Gives the row of `names`. */
static const char *stub_of(const tpi_reference *reference, const redirection *r) {
    return tpi_object_holds(&r->self, TPI_LOAD(*reference->word))
               ? bsearch(reference->name, names, TPI_COUNT(names), sizeof *names, by_name)
               : NULL;
}

static bool is_to_redirect(const tpi_reference *reference, void *user) {
    const redirection *r = user;
    return (!r->only_absent || (reference->is_weak && reference->is_import)) &&
           stub_of(reference, r);
}

static bool is_next_to_redirect(const tpi_object *object, const void *user) {
    redirection r = *(const redirection *)user;
    return object->place >= r.next_place && tpi_references_any(object, is_to_redirect, &r);
}

static bool redirect(const tpi_reference *reference, void *user) {
    redirection *r = user;
    const char *name = is_to_redirect(reference, r) ? stub_of(reference, r) : NULL;
    if (!name || (r->only_absent && dlsym(RTLD_NEXT, name)))
        return false;
    void *target = target_for(&r->object, name, name == r->name);
    if (r->only_absent && target)
        return false;
    if (name == r->name) {
        r->is_unclear |= r->target && target && r->target != target;
        r->target = target ? target : r->target;
        r->is_wanted = true;
        r->is_needed |= !reference->is_weak;
    }
    if (target)
        TPI_PUBLISH(functions[(size_t)(name - *names) / sizeof *names].latest, target);
    if (target || reference->is_weak)
        tpi_reference_set(&r->object, reference, target);
    return false;
}

static void redirect_all(redirection *r) {
    tpi_object_at(names, &r->self);
    for (void *handle; (handle = tpi_object_open(is_next_to_redirect, r, &r->object));) {
        tpi_references_any(&r->object, redirect, r);
        r->next_place = r->object.place + 1;
        dlclose(handle);
    }
}

static void *known_site(size_t number, const void *caller) {
    for (const call_site *site = TPI_ACQUIRE(functions[number].sites); site; site = site->next)
        if (site->caller == caller)
            return site->generation == tpi_objects_generation() ? site->target : NULL;
    return NULL;
}

static void note_site(size_t number, const void *caller, void *target) {
    call_site *site = malloc(sizeof *site);
    if (!site)
        return;
    *site =
        (call_site){TPI_ACQUIRE(functions[number].sites), caller, tpi_objects_generation(), target};
    while (!__atomic_compare_exchange_n(&functions[number].sites, &site->next, site, false,
                                        __ATOMIC_RELEASE, __ATOMIC_ACQUIRE))
        ;
}

/* For a program that saw a stub behind a weak reference before we could clear that. */
static int fail(void) {
    return 1;
}

/* As the loader would have: to go on could give wrong results. */
static void die_for_lack_of(const char *name) {
    dprintf(STDERR_FILENO, "%s: symbol lookup error: undefined symbol: %s\n",
            program_invocation_name, name);
    _exit(127);
}

/* The caller is one of the objects whose references still led to the stub. Only if those differ
 * does the return address decide, since a tail call falsifies it. */
static void *route_by_caller(size_t number, const void *caller) {
    redirection r = {.name = names[number]};
    tpi_object object;
    redirect_all(&r);
    void *target = r.is_unclear ? NULL : r.target;
    if (!target && tpi_object_at(caller, &object))
        target = target_for(&object, r.name, true);
    if (!target && r.is_unclear && tpi_preload_core())
        tpi_preload_core()->warn("cannot tell which of two modules, each with its own MPI, has "
                                 "called %s: it goes to that of the later one",
                                 r.name);
    if (!target)
        target = TPI_ACQUIRE(functions[number].latest);
    if (!target && r.is_needed)
        die_for_lack_of(r.name);
    if (target && !r.is_wanted)
        note_site(number, caller, target);
    return target ? target : __extension__(void *) fail;
}

/* All at once, so that no later call disturbs dlerror. */
static void set_targets(void **targets) {
    for (size_t i = 0; i < TPI_COUNT(names); i++) {
        void *real = at_start(names[i]);
        if (real)
            TPI_PUBLISH(targets[i], tpi_monitor_wrap(RTLD_NEXT, names[i], real));
    }
}

static void *route(void **targets, size_t number, const void *caller) {
    void *real = at_start(names[number]);
    if (!real)
        return route_by_caller(number, caller);
    tpi_monitor_explain(RTLD_NEXT, real);
    set_targets(targets);
    return TPI_ACQUIRE(targets[number]);
}

/* Any call of the loader forgets its last error. All that can bring the text back is a new error.
 */
static char *take_loader_error(void) {
    const char *error = dlerror();
    return error ? strdup(error) : NULL;
}

static void put_loader_error(char *error) {
    dlerror();
    if (error)
        (void)dlsym(RTLD_DEFAULT, error);
    free(error);
}

void *tpi_mpi_route(void **targets, size_t number, const void *caller) {
    void *target = known_site(number, caller);
    if (target)
        return target;
    int old_errno = errno;
    char *error = take_loader_error();
    target = route(targets, number, caller);
    put_loader_error(error);
    errno = old_errno;
    return target;
}

/* `if (MPI_Init)` must stay false in a program that has no MPI. */
__attribute__((constructor)) static void clear_weak_references(void) {
    int old_errno = errno;
    char *error = take_loader_error();
    redirect_all(&(redirection){.only_absent = true});
    put_loader_error(error);
    errno = old_errno;
}
