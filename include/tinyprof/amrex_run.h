/* What the two AMReX adapters share: the one that programs compile, and the one that `tinyprof run`
 * preloads. Programs do not use it directly. The host and the calls only grow at their ends. */
#ifndef TINYPROF_AMREX_RUN_H
#define TINYPROF_AMREX_RUN_H

#include "status.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gets a key's last definition in AMReX's ParmParse, and whether anything has read or set it. */
typedef void (*tp_private_amrex_visitor)(const char *key, const char *const *values, size_t count,
                                         bool is_used);

/* What an adapter knows of its AMReX. The pointers of the first part last only for `start`. */
typedef struct tp_private_amrex_host {
    size_t size;
    int argc;
    char **argv;
    const char *parser_prefix;
    int dimensions; /* 0 if unknown */
    bool has_device;
    bool is_io_rank;

    bool *aborts_on_unused;
    /* It must not make a key count as used. */
    void (*each_parameter)(tp_private_amrex_visitor visit);
    void (*use_parameter)(const char *key);
    void (*set_parameter)(const char *key, const char *const *values, size_t count);
    void (*print)(void *unused, const char *text, size_t bytes);
    void (*synchronize)(void *unused);
    void (*abort)(const char *message);
    /* ROCTX's, if AMReX's own profiler would call them. */
    int (*push_range)(const char *name);
    int (*pop_range)(void);
} tp_private_amrex_host;

/* What AMReX holds at one moment. */
typedef struct tp_private_amrex_memory {
    /* The device, managed, pinned and comms arenas. The address is NULL if one keeps no pool. */
    struct {
        const void *address;
        size_t held;
    } pools[4];
    size_t device_total, device_free; /* 0 if unknown */
    int device_ranks;
} tp_private_amrex_memory;

typedef struct tp_private_amrex_calls {
    /* The run starts in amrex::Initialize. In amrex::Finalize it `settles` while AMReX still has
     * its parameters, and `ends` when AMReX has emptied its caches, which would look like leaks. */
    void (*start)(const tp_private_amrex_host *host);
    void (*settle)(void);
    void (*end)(void);
    bool (*is_on)(void);
    /* After MPI_Init: whether every rank of the job is known to be profiled. */
    bool (*has_all_ranks)(void);
    /* Before `start`: whether this rank speaks for those that are. */
    bool (*is_first_rank)(void);
    /* tp_flush, with the settings that the program has since given to AMReX. */
    void (*flush)(void);

    /* AMReX names an arena by the address of its statistics. False if it is not to be counted. */
    bool (*add_arena)(const void *stats, const char *name);
    void (*remove_arena)(const void *stats);
    /* AMReX does not say where a block is, but hands this receipt back when it frees it. It may be
     * NULL, and starts with a long of -1, as no amrex::MemStat does. */
    void *(*count_alloc)(const void *stats, size_t bytes);
    void (*count_free)(void *receipt, size_t bytes);

    /* A MultiFab tag's bytes change; or else AMReX keeps them at these places until `end`. */
    void (*count_tag)(const char *name, long bytes);
    void (*watch_tag)(const char *name, const long *live, const long *peak);

    /* The texts of TinyProfiler::PrintCallStack and PrintMemoryUsage. */
    void (*print_stack)(void (*print)(void *user, const char *text, size_t bytes), void *user);
    void (*print_arenas)(void (*print)(void *user, const char *text, size_t bytes), void *user);

    /* When AMReX has started, and before `flush` and `settle`. */
    void (*note_memory)(const tp_private_amrex_memory *memory);
} tp_private_amrex_calls;

TP_API const tp_private_amrex_calls *tp_private_amrex(void);

#ifdef __cplusplus
}
#endif
#endif
