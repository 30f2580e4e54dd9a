/* A runtime takes one tool: the first that it finds. Ours gives way to any other. */
#include "addons/loader/objects.h"
#include "addons/openmp/member.h"
#include "addons/openmp/ompt.h"

#include <stdlib.h>

#define ENTRY "ompt_start_tool"
/* With it, LLVM's runtime loads its tool Archer, without which every barrier seems a race. */
#pragma weak __tsan_init
void __tsan_init(void);
#pragma weak __kmpc_global_num_threads
int __kmpc_global_num_threads(void *location);

static bool was_asked;

static void give_way(const char *to) {
    static bool has_spoken;
    const tpi_core *core = tpi_openmp_core();
    int rank = 0, ranks = 1;
    if (!core || __atomic_exchange_n(&has_spoken, true, __ATOMIC_RELAXED))
        return;
    core->launcher(&rank, &ranks);
    if (rank == 0)
        core->warn("OpenMP's threads are not measured: the runtime takes one tool, and %.400s has "
                   "another",
                   to);
}

/* A runtime's own function only asks the next. Another copy of ours is asked like any tool. */
static bool is_tool_from(const tpi_object *object, const void *place) {
    return object->place >= *(const size_t *)place && tpi_object_symbol(object, ENTRY) &&
           !tpi_object_symbol(object, "__kmpc_fork_call");
}

static tpi_ompt_tool *ask_later_tools(unsigned version, const char *runtime) {
    tpi_object object;
    if (!tpi_object_at(&was_asked, &object))
        return NULL;
    for (size_t place; place = object.place + 1, tpi_object_find(is_tool_from, &place, &object);) {
        void *start = tpi_object_symbol(&object, ENTRY);
        tpi_ompt_tool *tool = ((__typeof__(&ompt_start_tool))(uintptr_t)start)(version, runtime);
        if (tool && tool->own != TPI_OMPT_OURS) {
            give_way(tpi_object_name(&object));
            return tool;
        }
    }
    return NULL;
}

/* After NULL, the runtime goes on to the tools that it loads itself. A tool that passes the
 * question on may bring it back here. */
tpi_ompt_tool *ompt_start_tool(unsigned version, const char *runtime) {
    static TPI_THREAD_LOCAL bool is_asking;
    if (is_asking)
        return NULL;
    TPI_STORE(was_asked, true);
    is_asking = true;
    tpi_ompt_tool *other = ask_later_tools(version, runtime);
    is_asking = false;
    const char *listed = getenv("OMP_TOOL_LIBRARIES");
    if (other || !tpi_openmp_core())
        return other;
    if (listed && *listed)
        give_way("OMP_TOOL_LIBRARIES");
    else if (__tsan_init)
        give_way("ThreadSanitizer");
    else
        return &tpi_ompt;
    return NULL;
}

/* A tool that comes before ours is taken without a word to us. */
__attribute__((destructor)) static void look_back(void) {
    tpi_object first;
    size_t place = 0;
    if (!TPI_LOAD(was_asked) && __kmpc_global_num_threads && __kmpc_global_num_threads(NULL) > 0 &&
        tpi_object_find(is_tool_from, &place, &first) && !tpi_object_holds(&first, &was_asked))
        give_way(tpi_object_name(&first));
}
