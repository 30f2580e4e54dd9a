#include "core/analysis/conclude.h"

#include "base/sort.h"
#include "core/analysis/balance.h"
#include "core/analysis/crowding.h"
#include "core/analysis/drift.h"
#include "core/analysis/growth.h"
#include "core/analysis/hang.h"
#include "core/analysis/kernel.h"
#include "core/analysis/threads.h"
#include "core/analysis/waiting.h"

#include <string.h>

/* Findings of any other kind were recorded, and cannot be derived again. */
static const char *const derived_kinds[] = {
    TPI_IMBALANCE,     TPI_COMMUNICATION,  TPI_THREAD_IMBALANCE, TPI_SLOWDOWN, TPI_SLOW_STEP,
    TPI_MEMORY_GROWTH, TPI_OVERSUBSCRIBED, TPI_SYSTEM_TIME,      TPI_IO,       TPI_HANG};

/* A later one may go by what an earlier one has found. */
static void (*const inquiries[])(tpi_inquiry *inquiry) = {
    tpi_derive_imbalance,     /* balance.c */
    tpi_derive_efficiency,    /* balance.c */
    tpi_find_hangs,           /* hang.c */
    tpi_find_crowding,        /* crowding.c */
    tpi_find_kernel_time,     /* kernel.c */
    tpi_find_slow_steps,      /* drift.c */
    tpi_find_waiting,         /* waiting.c */
    tpi_drop_echoes_of_hangs, /* hang.c */
    tpi_find_slowdown,        /* drift.c */
    tpi_find_memory_growth,   /* growth.c */
    tpi_inquire_threads,      /* threads.c */
};

static bool is_derived(const tpi_finding *finding) {
    for (size_t i = 0; i < TPI_COUNT(derived_kinds); i++)
        if (strcmp(finding->kind, derived_kinds[i]) == 0)
            return true;
    return false;
}

static int costliest_first(const void *left, const void *right, const void *unused) {
    const tpi_finding *a = left, *b = right;
    (void)unused;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    if (a->timer != b->timer)
        return a->timer < b->timer ? -1 : 1;
    return strcmp(a->text, b->text);
}

bool tpi_conclude(tpi_profile *profile) {
    if (profile->meta.analysed)
        return true;
    size_t kept = 0;
    for (size_t i = 0; i < profile->finding_count; i++)
        if (!is_derived(&profile->findings[i]))
            profile->findings[kept++] = profile->findings[i];
    profile->finding_count = kept;

    tpi_inquiry inquiry = {profile, {0}};
    for (size_t i = 0; i < TPI_COUNT(inquiries); i++)
        inquiries[i](&inquiry);
    tpi_sort(profile->findings, profile->finding_count, sizeof *profile->findings, costliest_first,
             NULL);
    profile->meta.analysed = !inquiry.scratch.failed && !profile->pool.failed;
    tpi_pool_release(&inquiry.scratch);
    return profile->meta.analysed;
}
