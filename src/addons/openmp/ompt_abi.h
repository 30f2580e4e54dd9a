/* The part of OpenMP 5's interface for tools that we use. gcc has no header for it. */
#ifndef TPI_OPENMP_OMPT_ABI_H
#define TPI_OPENMP_OMPT_ABI_H

#include <stdint.h>

/* A word that the runtime keeps for the tool, with each region and each task. */
typedef uint64_t tpi_ompt_data;
typedef void (*tpi_ompt_function)(void);
typedef tpi_ompt_function (*tpi_ompt_lookup)(const char *name);

typedef struct tpi_ompt_tool {
    int (*initialize)(tpi_ompt_lookup lookup, int device, tpi_ompt_data *own);
    void (*finalize)(tpi_ompt_data *own);
    tpi_ompt_data own;
} tpi_ompt_tool;

enum {
    TPI_OMPT_PARALLEL_BEGIN = 3,
    TPI_OMPT_PARALLEL_END = 4,
    TPI_OMPT_TASK_SCHEDULE = 6,
    TPI_OMPT_IMPLICIT_TASK = 7,
    TPI_OMPT_SYNC_REGION_WAIT = 16
};
enum { TPI_OMPT_SET_ALWAYS = 5 };
enum { TPI_OMPT_BEGIN = 1, TPI_OMPT_END = 2 };
enum { TPI_OMPT_LEAGUE = 0x40000000, TPI_OMPT_IMPLICIT = 2 };
/* Kinds of waits. The others are barriers. */
enum { TPI_OMPT_TASKWAIT = 5, TPI_OMPT_TASKGROUP = 6, TPI_OMPT_LAST_BARRIER = 9 };

__attribute__((visibility("default"))) tpi_ompt_tool *ompt_start_tool(unsigned version,
                                                                      const char *runtime);

#endif
