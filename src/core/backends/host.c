/* Plays Kokkos's part for libraries that were written for the Kokkos Tools interface. */
#include "base/callout.h"
#include "base/error.h"
#include "base/text.h"
#include "core/backends/backend.h"
#include "core/backends/kokkos_abi.h"
#include "core/backends/library.h"
#include "core/hooks/hooks.h"

#include <pthread.h>
#include <unistd.h>

enum { MAX_TOOLS = 16, PATIENCE_MS = 1000 };

typedef struct tool {
    void *library;
    tp_hooks hooks;
    bool active;
    bool one_thread;
    pthread_t thread;
    size_t open_regions;

    tpi_kokkos_named *push, *event;
    tpi_symbol pop, finalize;
    tpi_kokkos_data *allocate, *deallocate;
} tool;

static tool tools[MAX_TOOLS];
static size_t tool_count;
static pid_t owner;

/* Kokkos calls its tools from one thread, so few of them are thread-safe. */
static tpi_gate gate;
static TPI_THREAD_LOCAL const tpi_mark *in_tool;

/* Tools abort on a space that they do not know, so the arena's name is the label instead. */
static const tpi_kokkos_space host_space = {"Host"};

static void leave(void) {
    in_tool = NULL;
    tpi_gate_leave(&gate);
}

static bool enter(const tool *t, tpi_mark *here) {
    if (in_tool && tpi_call_is_under_way(in_tool, here))
        return false;
    tpi_gate_enter(&gate, PATIENCE_MS);
    in_tool = tpi_mark_set(here);
    if (t->active)
        return true;
    leave();
    return false;
}

static bool enter_for_region(const tool *t, tpi_mark *here) {
    return (!t->one_thread || pthread_equal(t->thread, pthread_self())) && enter(t, here);
}

static void on_begin(void *user, const tp_event *event) {
    tool *t = user;
    tpi_mark *here = TPI_NEW_MARK();
    if (!enter_for_region(t, here))
        return;
    t->open_regions++;
    if (t->push)
        t->push(event->name);
    leave();
}

static void close_region(tool *t) {
    t->open_regions--;
    if (t->pop)
        t->pop();
}

static void on_end(void *user, const tp_event *event) {
    (void)event;
    tpi_mark *here = TPI_NEW_MARK();
    if (!enter_for_region(user, here))
        return;
    close_region(user);
    leave();
}

static void send_block(const tool *t, tpi_kokkos_data *receive, const tp_event *event) {
    tpi_mark *here = TPI_NEW_MARK();
    if (!receive || !enter(t, here))
        return;
    receive(host_space, event->name, event->block, event->bytes);
    leave();
}

static void on_alloc(void *user, const tp_event *event) {
    send_block(user, ((tool *)user)->allocate, event);
}

static void on_free(void *user, const tp_event *event) {
    send_block(user, ((tool *)user)->deallocate, event);
}

static void on_step(void *user, const tp_event *event) {
    const tool *t = user;
    char name[32];
    tpi_mark *here = TPI_NEW_MARK();
    if (!t->event || !enter(t, here))
        return;
    t->event(tpi_format(name, sizeof name, "step %ld", event->step));
    leave();
}

/* It gets only the hooks that it has a use for: those for memory slow the arenas down. */
static void describe(tool *t, void *library) {
    *t = (tool){
        .library = library,
        .hooks = {.size = sizeof t->hooks, .user = t, .step = on_step},
        .thread = pthread_self(),
        .push = (tpi_kokkos_named *)tpi_library_function(library, "kokkosp_push_profile_region"),
        .pop = tpi_library_function(library, "kokkosp_pop_profile_region"),
        .event = (tpi_kokkos_named *)tpi_library_function(library, "kokkosp_profile_event"),
        .allocate = (tpi_kokkos_data *)tpi_library_function(library, "kokkosp_allocate_data"),
        .deallocate = (tpi_kokkos_data *)tpi_library_function(library, "kokkosp_deallocate_data"),
        .finalize = tpi_library_function(library, "kokkosp_finalize_library")};
    if (t->push || t->pop) {
        t->hooks.begin = on_begin;
        t->hooks.end = on_end;
    }
    if (t->allocate || t->deallocate) {
        t->hooks.alloc = on_alloc;
        t->hooks.free = on_free;
    }
}

static bool refuse(const char *why) {
    tpi_set_error("%s", why);
    return false;
}

static bool start(tool *t, tpi_kokkos_init *init) {
    static tpi_kokkos_device greeting;
    if (tp_hooks_add(&t->hooks) != TP_OK)
        return false;
    greeting.id = TPI_KOKKOS_HOST_IS_TINYPROF;
    if (init)
        init(0, TPI_KOKKOS_VERSION, 0, &greeting);
    if (greeting.id == TPI_KOKKOS_TOOL_IS_TINYPROF) {
        tp_hooks_remove(&t->hooks);
        return refuse("it is tinyprof's own tool for Kokkos, and belongs in KOKKOS_TOOLS_LIBS");
    }
    t->active = true;
    owner = getpid();
    tool_count++;
    return true;
}

bool tpi_host_add(const char *path, bool own_thread_only) {
    if (owner != getpid()) /* a forked child starts its tools afresh */
        tpi_host_finish();
    if (tool_count == MAX_TOOLS)
        return refuse("16 tools are already loaded");
    uint32_t hooks_before = tpi_hooks_added();
    bool was_loaded = tpi_library_is_loaded(path);
    const char *why = NULL;
    void *library = tpi_library_open(path, &why);
    if (!library)
        return refuse(why);
    for (size_t i = 0; i < tool_count; i++)
        if (tools[i].library == library)
            return true;
    tool *t = &tools[tool_count];
    describe(t, library);
    t->one_thread = own_thread_only;
    tpi_symbol init = tpi_library_function(library, "kokkosp_init_library");
    if (init || t->finalize || t->event || t->hooks.begin || t->hooks.alloc)
        return start(t, (tpi_kokkos_init *)init);
    return was_loaded || tpi_hooks_added() != hooks_before ||
           refuse("it has none of the kokkosp_ functions that tinyprof calls, and added no hooks");
}

static void finish(tool *t) {
    tpi_mark *here = TPI_NEW_MARK();
    if (!enter(t, here))
        return;
    t->active = false;
    while (t->open_regions) /* tools abort if one is left open */
        close_region(t);
    if (t->finalize)
        t->finalize();
    leave();
}

/* A tool that calls exit in a callback is not entered again. */
void tpi_host_finish(void) {
    bool is_child = tool_count && owner != getpid();
    if (is_child) {
        leave();
        gate = (tpi_gate){0};
    }
    while (tool_count) {
        tool *t = &tools[--tool_count];
        tp_hooks_remove(&t->hooks);
        if (!is_child)
            finish(t);
    }
}
