/* Starting a run on a clock that the test moves, and looking into its snapshot. */
#ifndef TESTS_SUPPORT_RUN_H
#define TESTS_SUPPORT_RUN_H

#include "base/compiler.h"
#include "core/profile/profile.h"
#include "support/test.h"
#include "tinyprof.h"

#define KIB ((size_t)1024)
#define MIB (1024 * KIB)

#define assert_ms(seconds, ms) ck_assert_double_eq_tol(1e3 * (seconds), ms, 1e-6)

/* `params` is inputs-file text. The report goes nowhere unless it says otherwise. */
tp_status start_run(const char *params);
/* Likewise, on the fake clock. A timer's second call takes the hot path, as in a real run. */
void start_fake_run(const char *params);
void pass_ms(double milliseconds);

/* Lasts until the next call. */
const tpi_profile *snapshot(void);

/* "main/step". NULL if absent. */
const tpi_timer *find_timer(const tpi_profile *profile, const char *path);
/* These fail the test if it is absent. The path "" is outside every timer. */
const tpi_timer *timer_at(const tpi_profile *profile, const char *path);
const tpi_timer *flat_row(const tpi_flat *flat, const char *name);
const tpi_arena_figures *arena_named(const tpi_profile *profile, const char *name);
const tpi_site *site_at(const tpi_profile *profile, const char *arena, const char *path);
const tpi_usage *usage_by_name(const tpi_profile *profile, const char *arena, const char *name);

/* Runs `body` on that many threads at once, each given its number, and waits for them. */
void on_threads(int count, void (*body)(int number));

size_t count_of(const char *text, const char *part);

#endif
