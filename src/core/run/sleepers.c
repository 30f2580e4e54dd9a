#include "core/run/sleepers.h"

#include "base/clock.h"
#include "base/index.h"
#include "base/process.h"
#include "base/text.h"
#include "base/usage.h"
#include "base/watcher.h"

#include <string.h>
#include <unistd.h>

enum { MOST_GENERATIONS = 64, MOST_LISTED = 256 };

/* These sleep while their work goes on elsewhere. */
static const char *const launchers[] = {"srun",   "mpirun", "mpiexec", "orterun", "prterun",
                                        "aprun",  "jsrun",  "flux",    "ssh",     "salloc",
                                        "sbatch", "qsub",   "bsub",    "docker",  "podman"};

typedef struct family_search {
    tpi_index parents; /* by process */
    long process;      /* whose threads are being read */
    uint64_t mark;
    bool is_unknown;
    tpi_pool *pool;
    tpi_stance *stance; /* or NULL */
} family_search;

static bool read_thread_file(const family_search *search, long thread, const char *name, char *text,
                             size_t bytes) {
    char path[96];
    tpi_format(path, sizeof path, "/proc/%ld/task/%ld/%s", search->process, thread, name);
    bool has_text = tpi_kernel_file(path, text, bytes);
    text[strcspn(text, "\n")] = '\0';
    return has_text;
}

/* "python3 (futex_wait)" */
static void list_thread(const family_search *search, long thread, const char *name) {
    char call[64], words[96];
    bool has_call = read_thread_file(search, thread, "wchan", call, sizeof call) && *call != '0';
    tpi_format(words, sizeof words, has_call ? "%s (%s)" : "%s%.0s", name, call);
    const char *where = tpi_pool_string(search->pool, words);
    if (where)
        TPI_APPEND(search->pool, search->stance->threads, search->stance->thread_count,
                   (tpi_thread_stance){-1, where});
}

static void visit_thread(const char *entry, void *user) {
    family_search *search = user;
    char name[32], figures[96];
    const char *at = figures;
    long thread = (long)tpi_next_number(&entry);
    read_thread_file(search, thread, "comm", name, sizeof name);
    if (strcmp(name, TPI_WATCHER_NAME) == 0)
        return;
    for (size_t i = 0; i < TPI_COUNT(launchers); i++)
        search->is_unknown |= strncmp(name, launchers[i], strlen(launchers[i])) == 0;
    search->is_unknown |= !read_thread_file(search, thread, "schedstat", figures, sizeof figures);
    search->mark += (uint64_t)thread + (uint64_t)tpi_next_number(&at);
    if (search->stance && search->stance->thread_count < MOST_LISTED)
        list_thread(search, thread, name);
}

static long process_named(const char *entry) {
    return *entry >= '1' && *entry <= '9' ? (long)tpi_next_number(&entry) : 0;
}

static void note_parent(const char *entry, void *user) {
    family_search *search = user;
    char path[64], status[128];
    long process = process_named(entry);
    tpi_format(path, sizeof path, "/proc/%ld/stat", process);
    const char *rest =
        process && tpi_kernel_file(path, status, sizeof status) ? strrchr(status, ')') : NULL;
    if (rest)
        search->is_unknown |= tpi_index_add(&search->parents, (size_t)process, "",
                                            (size_t)tpi_next_number(&rest)) == TPI_NONE;
}

static void visit_process(const char *entry, void *user) {
    family_search *search = user;
    char path[64];
    size_t self = (size_t)getpid(), ancestor = (size_t)(search->process = process_named(entry));
    for (int i = 0; i < MOST_GENERATIONS && ancestor != self && ancestor != TPI_NONE; i++)
        ancestor = tpi_index_find(&search->parents, ancestor, "");
    if (ancestor == self)
        tpi_folder_visit(tpi_format(path, sizeof path, "/proc/%ld/task", search->process),
                         visit_thread, search);
}

static void search_family(family_search *search) {
    tpi_folder_visit("/proc", note_parent, search);
    tpi_folder_visit("/proc", visit_process, search);
    tpi_index_release(&search->parents);
}

uint64_t tpi_sleepers_mark(void) {
    family_search search = {0};
    search_family(&search);
    return search.is_unknown || !search.mark ? (uint64_t)tpi_monotonic_nanoseconds() : search.mark;
}

void tpi_sleepers_stand(tpi_pool *pool, tpi_stance *stance) {
    search_family(&(family_search){.pool = pool, .stance = stance});
}
