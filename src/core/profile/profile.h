/* The snapshot: plain data that owns its memory. A live run, a saved profile and an imported log
 * all become one. Times are seconds. No string is NULL; an unknown one is "". */
#ifndef TPI_PROFILE_PROFILE_H
#define TPI_PROFILE_PROFILE_H

#include "base/index.h"
#include "base/memory.h"
#include "core/profile/cpu_set.h"
#include "core/profile/function.h"
#include "core/profile/metric.h"
#include "core/profile/series.h"
#include "core/profile/stance.h"
#include "core/profile/traffic.h"

#include <stdint.h>

#define TPI_REGION_PREFIX "REG::"
/* The name in `flat` for blocks allocated outside every timer, as AMReX calls it. */
#define TPI_UNPROFILED "Unprofiled"

/* The row in which a log adds up its smallest timers. */
#define TPI_LOG_OTHER "Other"
/* A log's labels. The last is there only if the log shows several ranks but not how many;
 * meta.ranks is then 1, so that calls stay as they were printed. */
#define TPI_LOG_VERSION_LABEL "AMReX"
#define TPI_LOG_THREADS_LABEL "OpenMP threads"
#define TPI_LOG_RANKS_LABEL "ranks"

/* No figure is larger, so that sums and products of figures never overflow. */
#define TPI_LARGEST_FIGURE 1e30
/* The deepest path in a profile. Python's json module fails near 500 levels of timers. */
enum { TPI_MAX_DEPTH = 256 };

/* A single number that nobody measured is 0, and has its bit set in the `lacks` of its struct.
 * Only the first 64 words of a struct have a bit. */
#define TPI_BIT_AT(offset) ((unsigned long long)((offset) / 8 < 64) << (offset) / 8 % 64)
#define TPI_BIT(type, member) TPI_BIT_AT(offsetof(type, member))
#define TPI_LACKS(row, member)                                                                     \
    (!(row)->member && (row)->lacks & TPI_BIT(__typeof__(*(row)), member))

/* Sums over the phases of OpenMP's regions, which barriers divide, and over ranks. */
typedef struct tpi_thread_balance {
    double slowest_seconds, mean_seconds; /* of the work of a team's threads */
    double lost_seconds;                  /* that even shares would have saved */
    /* A vote in which each phase gives its loss to its slowest thread: the winner, and its lead
     * over all others together, or less. The number means nothing once ranks are merged. */
    uint64_t slow_thread;
    double lead_seconds;
} tpi_thread_balance;

/* Of so many steps or phases, one can be an exception. */
enum { TPI_MANY_TIMES = 13 };

/* Where the time of OpenMP's threads went, summed over threads and ranks. */
typedef struct tpi_openmp {
    uint64_t threads; /* of the largest team */
    double busy_seconds;
    double serial_seconds, imbalance_seconds, scheduling_seconds; /* idle, for these reasons */
    tpi_thread_balance balance;                                   /* of all regions */
    /* The phase that lost most, among those of a timer that has many: its length, and its loss. */
    double worst_phase_seconds, worst_phase_lost_seconds;
} tpi_openmp;

/* One path. Its spreads are over the threads, of all ranks, that entered it. A row that no thread
 * entered (zero calls and threads) only holds the way to a child or a site. */
typedef struct tpi_timer {
    const char *name;
    size_t parent; /* an earlier row, or TPI_NONE at the top */
    uint64_t calls, threads, ranks;
    union {
        struct {
            tpi_spread inclusive, exclusive;
        };
        tpi_spread metrics[TPI_METRIC_COUNT];
    };
    /* 0 if its time is exact. Else the 95 % bound on any one thread's inclusive time. */
    double error_seconds;
    double exclusive_error_seconds; /* it has one if a child has, too: see bounds.h */
    /* Over ranks: the sum of each step's maximum over that of each step's mean. 0 if unknown. */
    double imbalance;
    uint64_t measured_calls;   /* those that its further metrics cover */
    tpi_thread_balance openmp; /* of the regions inside it, and of its own calls inside regions */
    double thread_imbalance;   /* the ratio of the first two of those; 0 if unknown */
    tpi_functions functions;   /* sampled in its exclusive time; not in a flat table */
    /* The rest is only in a flat table. */
    uint64_t max_calls;            /* on any one rank */
    tpi_spread exclusive_with_mpi; /* and the MPI calls that it made itself, if those were timed */
    bool is_mpi;                   /* such a call */
} tpi_timer;

/* The main threads' timers by name. Spreads are over all ranks, and one that lacks the name counts
 * as 0. The rows' `parent`, `threads` and `ranks` are not used. */
typedef struct tpi_flat {
    tpi_timer *rows;
    size_t count;
} tpi_flat;

typedef struct tpi_region {
    const char *name; /* without TPI_REGION_PREFIX */
    tpi_flat flat;
} tpi_region;

/* Spreads are over all ranks; one that lacks the arena, site or name counts as 0. */
typedef struct tpi_usage {
    uint64_t allocs, frees;
    tpi_spread live_bytes, peak_bytes, avg_bytes;
    uint64_t lacks;
} tpi_usage;

typedef struct tpi_site {
    size_t timer; /* a row of `timers`, or TPI_NONE outside every timer */
    tpi_usage usage;
    tpi_spread at_peak_bytes;
    tpi_functions callers; /* that allocated what it held at the peak */
    bool estimated;        /* some of its blocks were sampled */
} tpi_site;

typedef struct tpi_named_usage {
    const char *name; /* the innermost timer's */
    tpi_usage usage;
} tpi_named_usage;

typedef struct tpi_arena_figures {
    const char *name;
    tpi_usage usage;
    tpi_spread resident_bytes;      /* what it holds: in use, or kept for reuse */
    tpi_spread peak_resident_bytes; /* only of supplied memory, and of a pool that tells */
    uint64_t failed, bad_frees;
    uint64_t limit, held_limit; /* bytes per rank; 0 is none */
    uint64_t reserved_bytes;    /* at start-up, on any one rank; no part of the peak */
    bool over_limit;            /* by blocks that it could not refuse */
    bool external;  /* memory that the program supplied or only reported: maybe not in our pages */
    bool on_host;   /* external, but known to be in our pages */
    bool on_device; /* or on the GPU */
    tpi_site *sites;
    size_t site_count;
    tpi_named_usage *flat;
    size_t flat_count;
    double peak_time;   /* into the run, on the rank with the highest peak; 0 if unknown */
    uint64_t peak_step; /* likewise; 0 also if that step has not ended */
    uint64_t lacks;
    bool estimated;                  /* some of its blocks were sampled, as the heap's are */
    tpi_spread estimated_peak_bytes; /* the part of the peak that those stand for */
} tpi_arena_figures;

/* The tag that every MultiFab has. */
#define TPI_TAG_OF_ALL "All"

/* The bytes of AMReX's MultiFabs that have one tag. A MultiFab may have several. Spreads are over
 * all ranks; one that lacks the tag counts as 0. */
typedef struct tpi_tag {
    const char *name;
    tpi_spread live_bytes, peak_bytes;
} tpi_tag;

typedef struct tpi_operation {
    const char *name; /* "MPI_Allreduce" */
    uint64_t calls, bytes;
    tpi_spread seconds; /* over the `ranks` that called it */
    uint64_t ranks;
    uint64_t received_bytes; /* those of `bytes` that came in messages, which senders count too */
    uint64_t lacks;
} tpi_operation;

typedef struct tpi_recent_operation {
    const char *name;
    double start, seconds; /* `start` is since the rank's run began */
    uint64_t bytes;
    int peer; /* the other side, or the root; -1 if there is none */
    bool in_progress;
    uint64_t lacks;
} tpi_recent_operation;

typedef struct tpi_communicator {
    const char *id;     /* the same on all of its ranks: records with one id merge */
    const char *parent; /* an id, or "" */
    const char *name;
    const char *made_by; /* "MPI_Comm_split" */
    uint64_t renames;    /* merging keeps the name that was set last */
    uint64_t size;
    uint64_t ranks;  /* how many ranks' records this one holds */
    uint64_t folded; /* if not 0, this record adds up that many older freed ones, over ranks */
    bool freed;
    tpi_spread made_bytes, freed_bytes; /* change in the process's resident size, over `ranks` */
    tpi_operation *operations;
    size_t operation_count;
    /* One rank's view. Merging keeps that of a rank with an operation in progress, else the
     * lowest rank's. */
    int job_rank, rank;           /* that rank, in the job and in this communicator */
    tpi_recent_operation *recent; /* oldest first */
    size_t recent_count;
    uint64_t lacks;
} tpi_communicator;

typedef struct tpi_param {
    const char *key;
    const char **values;
    size_t value_count;
    const char *origin; /* "inputs:14", "command line", ... */
    bool used;          /* on any rank */
} tpi_param;

typedef struct tpi_label {
    const char *key, *value;
} tpi_label;

/* The innermost timer that was open on one thread. */
typedef struct tpi_open_timer {
    int rank;
    int thread; /* 0 is the main thread */
    size_t timer;
    uint64_t others; /* more threads in the same timer, whose own entries a merge left out */
} tpi_open_timer;

/* The kinds of findings. The first says that a timer's time was touched by wrong nesting. */
#define TPI_NESTING "nesting"
#define TPI_IMBALANCE "imbalance"
#define TPI_COMMUNICATION "communication"
#define TPI_THREAD_IMBALANCE "thread_imbalance"
#define TPI_SLOWDOWN "slowdown"
#define TPI_SLOW_STEP "slow_step"
#define TPI_MEMORY_GROWTH "memory_growth"
#define TPI_OVERSUBSCRIBED "oversubscribed"
#define TPI_SYSTEM_TIME "system_time"
#define TPI_IO "io"
#define TPI_HANG "hang"

/* Something that the reader should know, in a sentence or two. */
typedef struct tpi_finding {
    const char *text, *kind;
    size_t timer;   /* or TPI_NONE */
    int rank;       /* the one that it is about, or the lowest that has it, or -1 */
    uint64_t step;  /* or 0 */
    double seconds; /* that it cost the run, or 0 */
} tpi_finding;

typedef struct tpi_thread_efficiency {
    double parallel, serialization, load_balance, scheduling; /* the first is the others' product */
} tpi_thread_efficiency;

/* POP's factors, from 0 to 1. A factor of 0 was not measured. */
typedef struct tpi_efficiency {
    double parallel, load_balance, communication;
    tpi_thread_efficiency threads;
} tpi_efficiency;

/* How the run waited for its device. All zeros if it has none. */
typedef struct tpi_synchronization {
    bool has_device;
    bool always;     /* around every timer or kernel, in every step */
    double fraction; /* of the steps that was asked for */
    uint64_t steps;  /* that were synchronized */
    /* The mean time of one of the others, and of one of those. Step 1 is neither. */
    tpi_spread step_seconds, synchronized_step_seconds;
} tpi_synchronization;

/* Bytes are summed over the host's ranks. */
typedef struct tpi_host {
    const char *name;
    uint64_t ranks;
    uint64_t resident_bytes, peak_resident_bytes;
    uint64_t limit_bytes; /* the cgroup's; 0 if there is none or it cannot be read */
    uint64_t lacks;
} tpi_host;

/* Each rank's GPU. The arenas of other ranks that share it count as outside. */
typedef struct tpi_device_memory {
    tpi_spread total_bytes, free_bytes, outside_arenas_bytes;
    uint64_t ranks; /* the most that share one */
} tpi_device_memory;

typedef struct tpi_meta {
    uint64_t ranks;     /* how many this snapshot covers */
    uint64_t job_ranks; /* how many the job has */
    int rank;           /* in one MPI rank's own snapshot; else -1 */
    tpi_spread seconds;
    tpi_spread untimed_seconds;  /* main threads, outside every timer */
    tpi_spread left_out_seconds; /* paused, or before a reset: no part of `seconds` */
    tpi_spread cpu_seconds;      /* of all the process's threads */
    tpi_spread work_seconds;     /* main threads, outside MPI calls; only if those are timed */
    bool complete;               /* the program reached its end: "finalize" or "exit" */
    const char *ended_by;        /* also "flush", "checkpoint", "abort", "SIGTERM", ... */
    bool from_log;               /* read from an AMReX log: only the flat tables are known */
    bool partial;                /* from an excerpt: any row or time may be missing */
    bool shortened;              /* for lack of memory: only the largest rows are here */
    bool analysed;               /* it has what tpi_conclude adds */
    bool plain;                  /* a program with no timers: the only one is its whole process */
    uint64_t processes; /* of a plain run's command, of which this took the most CPU time */
    bool times_mpi;     /* MPI calls are timers; only flattening needs it: never saved */
    uint64_t steps;
    uint64_t threads; /* that used a timer, over all ranks; each main thread counts */
    uint64_t cpus;    /* allowed to one process; the most over ranks */
    tpi_spread resident_bytes, peak_resident_bytes;
    tpi_spread outside_arenas_bytes; /* resident, and in no arena */
    double timer_cost;               /* of one begin and end; 0 if unknown */
    double profiler_seconds;         /* see tpi_profile_add_cost; 0 if unknown */
    double print_threshold;          /* the run's own, in per cent */
    int64_t start_time;              /* seconds since 1970 */
    const char *run_id;              /* the same on all ranks of one run, and only on those */
    const char *command, *job_id;
    const char *clock; /* "tsc", "cntvct" or "clock_gettime" */
    const char *library_version;
    const char *note;       /* sentences on what a log lacks, and which of its runs this is */
    double implied_seconds; /* by the per cents of an excerpt that lacks `seconds`; else 0 */
    /* Set by a merge: how many ranks `ended_by` is true of (0 is all), and the lowest of them. */
    uint64_t ended_ranks;
    int ended_rank;
    uint64_t lacks;
    tpi_openmp openmp;
} tpi_meta;
_Static_assert(offsetof(tpi_meta, lacks) <= 64 * sizeof(uint64_t), "each number needs a bit");

typedef struct tpi_profile {
    tpi_pool pool; /* owns everything below, strings that are not literals included */
    tpi_meta meta;
    tpi_label *labels;
    size_t label_count;
    tpi_host *hosts;
    size_t host_count;
    tpi_device_memory device_memory;
    tpi_param *params;
    size_t param_count;
    tpi_timer *timers;
    size_t timer_count;
    tpi_open_timer *open;
    size_t open_count;
    tpi_flat flat;
    tpi_region *regions;
    size_t region_count;
    tpi_arena_figures *arenas; /* in order of creation */
    size_t arena_count;
    tpi_tag *tags;
    size_t tag_count;
    tpi_communicator *communicators;
    size_t communicator_count;
    tpi_traffic traffic;
    tpi_finding *findings;
    size_t finding_count;
    tpi_functions functions; /* sampled in the whole run */
    tpi_module *modules;
    size_t module_count;
    tpi_cpu_sets cpu_sets;
    tpi_hangs hangs;
    tpi_timer main_thread; /* only its further metrics: those of the whole run */
    tpi_efficiency efficiency;
    tpi_synchronization synchronization;
    tpi_series series;
    tpi_pool series_pool; /* a series that the next merge replaces */
} tpi_profile;

/* An empty profile of one rank. Both are safe in a signal handler. */
void tpi_profile_init(tpi_profile *profile);
void tpi_profile_release(tpi_profile *profile);

/* Each source of data, add-ons included, adds what it has cost the one thread that it cost most,
 * without what tp_pause and tp_reset leave out. A merge keeps the largest sum of any rank. */
static inline void tpi_profile_add_cost(tpi_profile *profile, double seconds) {
    if (seconds > 0)
        profile->meta.profiler_seconds += seconds;
}

/* Visits the run's functions, each timer's, and each site's callers. */
void tpi_functions_each(tpi_profile *profile,
                        void (*visit)(tpi_functions *list, bool are_callers, void *user),
                        void *user);

/* So that shares can be worked out, `seconds` gets the implied figure, but stays not measured. */
static inline void tpi_profile_imply_seconds(tpi_profile *profile) {
    double seconds = profile->meta.implied_seconds;
    if (!profile->meta.seconds.measured)
        profile->meta.seconds = (tpi_spread){seconds, seconds, seconds, -1, false, 0};
}

/* AMReX reserves an arena's init_size in a timer such as "The_Pinned_Arena::Initialize()". */
bool tpi_is_reserver(const char *timer);
/* That timer's row in the arena's `flat`, or NULL. */
const tpi_usage *tpi_reserver_of(const tpi_arena_figures *arena);

/* For tpi_sort: by timer, rank and thread. */
int tpi_open_timer_order(const void *left, const void *right, const void *unused);

static inline const char *tpi_communicator_title(const tpi_communicator *communicator) {
    return *communicator->name ? communicator->name : communicator->id;
}

/* Whether one of its recent operations is in progress. */
bool tpi_communicator_is_busy(const tpi_communicator *communicator);

#endif
