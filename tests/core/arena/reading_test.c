/* Reading an arena's figures changes nothing, so one reader may interrupt another. */
#include "core/arena/arena.h"
#include "core/run/snapshot.h"
#include "support/run.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { SITES = 2000, INTERRUPTIONS = 10 };
static tp_arena *arena;

/* So few bytes that the latest sites stay unposted. */
static void allocate_at_many_sites(void) {
    start_fake_run("");
    arena = tp_arena_create("a");
    for (int i = 0; i < SITES; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        tp_begin(name);
        tp_arena_alloc(arena, 10);
        tp_end(name);
    }
}

/* -1 on failure. Safe in a signal handler. */
static double live_bytes_when_dying(void) {
    tpi_profile profile;
    double bytes = tpi_snapshot(&profile, true) ? profile.arenas[0].usage.live_bytes.max : -1;
    tpi_profile_release(&profile);
    return bytes;
}

TEST(no_reader_writes_to_the_arena) {
    static char before[sizeof *arena];
    allocate_at_many_sites();
    memcpy(before, arena, sizeof before);
    snapshot();
    for (tp_stat which = 0; which <= TP_STAT_BAD_FREES; which++)
        tp_arena_stat(arena, which);
    tpi_lock_take(&arena->ledger.lock);
    ck_assert_double_eq(live_bytes_when_dying(), 10 * SITES);
    tpi_lock_drop(&arena->ledger.lock);
    ck_assert_mem_eq(before, arena, sizeof before);
    tp_arena_destroy(arena);
}

static pthread_t reader;
static int handled, wrong;

static void report_in_handler(int number) {
    (void)number;
    __atomic_add_fetch(&wrong, live_bytes_when_dying() != 10 * SITES, __ATOMIC_RELAXED);
    __atomic_add_fetch(&handled, 1, __ATOMIC_RELAXED);
}

static void *interrupt_reader(void *unused) {
    for (int sent = 0; sent < INTERRUPTIONS; sent++) {
        pthread_kill(reader, SIGUSR1);
        while (TPI_LOAD(handled) == sent)
            usleep(1000);
    }
    return unused;
}

TEST(a_dying_report_that_interrupts_a_reader_leaves_both_right) {
    pthread_t thread;
    allocate_at_many_sites();
    reader = pthread_self();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = report_in_handler}, NULL);
    pthread_create(&thread, NULL, interrupt_reader, NULL);
    while (TPI_LOAD(handled) < INTERRUPTIONS)
        __atomic_add_fetch(&wrong, tp_arena_stat(arena, TP_STAT_ALLOCS) != SITES, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    ck_assert_int_eq(wrong, 0);
    tp_arena_destroy(arena);
}
