/* How long a thread that had work to do was kept from a CPU. Sleep is no stall. */
#ifndef TPI_TIMER_STALL_H
#define TPI_TIMER_STALL_H

#include <stdint.h>

/* One thread's counters, as last read. It starts as zeros. */
typedef struct tpi_stalls {
    const void *thread;
    int64_t read_at; /* in ticks; the next three are nanoseconds */
    int64_t wall, cpu, queued;
    long sleeps;
    int credit; /* how many more waits are followed by a look at `queued` */
} tpi_stalls;

/* These go around a stretch of work, and leave errno alone. Each makes a system call only if the
 * last was 250 us ago or more, so shorter stalls go unseen. The first gives the tick at which the
 * work can begin; the second, the ticks of it that were stalls. */
int64_t tpi_stalls_start(tpi_stalls *stalls, int64_t now);
int64_t tpi_stalls_stop(tpi_stalls *stalls, int64_t since, int64_t now);

/* For tests, whose clock the kernel does not follow: `stalled` stands for the second from now on.
 */
void tpi_stalls_fake(int64_t (*stalled)(void));

/* `value` times `part` over `whole`, for a part that is no larger. A timer's code must leave the
 * floating-point flags alone. */
static inline int64_t tpi_part_of(int64_t value, int64_t part, int64_t whole) {
    for (; whole >> 30; whole >>= 4)
        part >>= 4;
    return whole > 0 ? value / whole * part + value % whole * part / whole : 0;
}

#endif
