/* Merges what describes the run: its totals, its ending, its hosts, labels and parameters. */
#include "base/compiler.h"
#include "core/profile/merge_rows.h"

#include <string.h>

/* When one rank crashes the launcher ends the others, so anything not listed outranks these. */
static size_t gravity(const char *ending) {
    static const char *const mild[] = {"",           "finalize", "exit",  "flush",
                                       "checkpoint", "SIGTERM",  "SIGINT"};
    size_t i = 0;
    while (i < TPI_COUNT(mild) && strcmp(ending, mild[i]) != 0)
        i++;
    return i;
}

static void merge_ending(tpi_merger *m, tpi_meta *meta, const tpi_meta *other) {
    uint64_t count = meta->ended_ranks ? meta->ended_ranks : meta->ranks;
    uint64_t other_count = other->ended_ranks ? other->ended_ranks : other->ranks;
    int rank = meta->rank >= 0 ? meta->rank : meta->ended_rank;
    int other_rank = other->rank >= 0 ? other->rank : other->ended_rank;
    size_t ours = gravity(meta->ended_by), theirs = gravity(other->ended_by);
    int order = strcmp(meta->ended_by, other->ended_by);
    if (order == 0) {
        count += other_count;
        rank = (unsigned)other_rank < (unsigned)rank ? other_rank : rank;
    } else if (theirs > ours || (theirs == ours && order > 0)) {
        meta->ended_by = tpi_merge_string(m, other->ended_by);
        count = other_count;
        rank = other_rank;
    }
    meta->ended_ranks = count;
    meta->ended_rank = rank;
    meta->complete &= other->complete;
}

static void fill_in(tpi_merger *m, const char **string, const char *other) {
    if (!**string)
        *string = tpi_merge_string(m, other);
}

static void merge_meta(tpi_merger *m, tpi_meta *meta, const tpi_meta *other) {
    uint64_t ours = m->ranks, theirs = m->other_ranks;
    merge_ending(m, meta, other);
    tpi_merge_spread(&meta->seconds, ours, &other->seconds, theirs);
    tpi_merge_spread(&meta->untimed_seconds, ours, &other->untimed_seconds, theirs);
    tpi_merge_spread(&meta->resident_bytes, ours, &other->resident_bytes, theirs);
    tpi_merge_spread(&meta->peak_resident_bytes, ours, &other->peak_resident_bytes, theirs);
    tpi_merge_spread(&meta->outside_arenas_bytes, ours, &other->outside_arenas_bytes, theirs);
    meta->rank = -1;
    meta->ranks += other->ranks;
    meta->job_ranks = TPI_MAX(meta->ranks, TPI_MAX(meta->job_ranks, other->job_ranks));
    meta->threads += other->threads;
    meta->from_log |= other->from_log;
    meta->steps = TPI_MAX(meta->steps, other->steps);
    meta->cpus = TPI_MAX(meta->cpus, other->cpus);
    meta->timer_cost = TPI_MAX(meta->timer_cost, other->timer_cost);
    if (!meta->start_time || (other->start_time && other->start_time < meta->start_time))
        meta->start_time = other->start_time;
    fill_in(m, &meta->run_id, other->run_id);
    fill_in(m, &meta->command, other->command);
    fill_in(m, &meta->job_id, other->job_id);
    fill_in(m, &meta->clock, other->clock);
    fill_in(m, &meta->library_version, other->library_version);
}

static void combine_host(tpi_merger *m, void *into, const void *from, bool fresh) {
    tpi_host *host = into;
    const tpi_host *other = from;
    (void)m, (void)fresh;
    host->ranks += other->ranks;
    host->resident_bytes += other->resident_bytes;
    host->peak_resident_bytes += other->peak_resident_bytes;
    host->limit_bytes = TPI_MAX(host->limit_bytes, other->limit_bytes);
}

static void combine_label(tpi_merger *m, void *into, const void *from, bool fresh) {
    if (fresh)
        ((tpi_label *)into)->value = tpi_merge_string(m, ((const tpi_label *)from)->value);
}

static void combine_param(tpi_merger *m, void *into, const void *from, bool fresh) {
    tpi_param *param = into;
    const tpi_param *other = from;
    param->used |= other->used;
    if (!fresh)
        return;
    param->origin = tpi_merge_string(m, other->origin);
    param->values = tpi_merge_array(m, NULL, 0, other->value_count, sizeof *param->values);
    for (size_t i = 0; param->values && i < other->value_count; i++)
        param->values[param->value_count++] = tpi_merge_string(m, other->values[i]);
}

void tpi_merge_run(tpi_merger *merger, tpi_profile *into, const tpi_profile *other) {
    static const tpi_row_kind hosts = {.bytes = sizeof(tpi_host), .combine = combine_host};
    static const tpi_row_kind labels = {.bytes = sizeof(tpi_label), .combine = combine_label};
    static const tpi_row_kind params = {.bytes = sizeof(tpi_param), .combine = combine_param};
    merge_meta(merger, &into->meta, &other->meta);
    into->hosts = tpi_merge_rows(merger, &hosts, into->hosts, &into->host_count, other->hosts,
                                 other->host_count);
    into->labels = tpi_merge_rows(merger, &labels, into->labels, &into->label_count, other->labels,
                                  other->label_count);
    into->params = tpi_merge_rows(merger, &params, into->params, &into->param_count, other->params,
                                  other->param_count);
}
