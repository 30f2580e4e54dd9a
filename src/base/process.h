/* What the operating system knows of this process. A figure that cannot be read is 0. */
#ifndef TPI_BASE_PROCESS_H
#define TPI_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tpi_resident {
    uint64_t bytes, peak_bytes;
} tpi_resident;

/* These are safe in a signal handler, and leave errno alone. */
tpi_resident tpi_process_resident(void);
long tpi_thread_id(void);
uint64_t tpi_process_threads(void);
/* Since the process or the thread began, whatever programs it has run. */
int64_t tpi_process_cpu_nanoseconds(void);
int64_t tpi_thread_cpu_nanoseconds(void);

/* What the scheduler knows of one of the process's threads. */
typedef struct tpi_scheduling {
    int64_t cpu_nanoseconds, queued_nanoseconds;
    int64_t sleeps, preemptions; /* its voluntary and involuntary switches */
} tpi_scheduling;

/* These too are safe in a signal handler, and leave errno alone. The first skips hidden names. */
void tpi_folder_visit(const char *path, void (*visit)(const char *name, void *user), void *user);
void tpi_process_each_thread(void (*visit)(long id, void *user), void *user);
int64_t tpi_cpu_nanoseconds_of(long id);
tpi_scheduling tpi_scheduling_of(long id);

/* Takes a lock that is its holder's thread id, or 0 while it is free. Gives false if the caller has
 * it already, or after that long (negative is for ever). Safe in a signal handler. */
bool tpi_claim(long *holder, long milliseconds);

/* The tightest memory limit on our cgroup and those above it. `root` is "", except in tests. */
uint64_t tpi_process_memory_limit(const char *root);

uint64_t tpi_process_cpus(void);

/* Whether the main thread has called pthread_exit, and only the caller is left. */
bool tpi_thread_is_last(void);

#endif
