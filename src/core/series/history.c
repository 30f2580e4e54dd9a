#include "core/series/history.h"

/* Deeper timers get no column, so that one chain cannot take them all. */
enum { DEEPEST = 48 };

void tpi_history_clear(tpi_history *history) {
    memset(history, 0, offsetof(tpi_history, spans) + sizeof *history->spans);
    history->columns = 1;
    history->in_spans[0][0] = 0;
}

void tpi_history_copy(tpi_history *copy, const tpi_history *history) {
    memcpy(copy, history,
           offsetof(tpi_history, in_spans) + history->columns * sizeof *copy->in_spans);
    for (size_t c = 0; history->kept && c < history->columns; c++)
        memcpy(copy->in_singles[c], history->in_singles[c],
               history->kept * sizeof **copy->in_singles);
}

bool tpi_history_wants(const tpi_history *history, uint64_t ticket) {
    return history->kept <= TPI_SAMPLED_STEPS || ticket < history->singles[history->worst].ticket;
}

void tpi_history_find_owners(tpi_history *history, const tpi_roster *roster) {
    for (size_t i = 1; i < roster->count; i++)
        if (roster->members[i].column)
            history->owners[roster->members[i].column] = (uint16_t)i;
}

/* Its time so far, and that of so long a run at its present pace: so a late riser counts at once.
 */
static int64_t weight_of(const tpi_member *member, int64_t horizon) {
    return member->seen + member->usual * horizon;
}

/* A free column, or else the lightest that no other needs as its parent. 0 if there is none. */
static size_t lightest(const tpi_history *history, const tpi_member *members, size_t spared,
                       int64_t horizon) {
    bool is_needed[TPI_COLUMNS] = {0};
    is_needed[spared] = true;
    for (size_t c = 1; c < history->columns; c++) {
        if (!history->owners[c])
            return c;
        is_needed[members[members[history->owners[c]].parent].column] = true;
    }
    size_t best = 0;
    int64_t least = INT64_MAX;
    for (size_t c = 1; c < history->columns; c++) {
        int64_t weight = weight_of(&members[history->owners[c]], horizon);
        if (!is_needed[c] && weight < least) {
            least = weight;
            best = c;
        }
    }
    return best;
}

/* Its time before this look was small, and is spread evenly. */
static void fill_past(tpi_history *history, const tpi_member *member, const tpi_member *whole) {
    int64_t before = member->seen - member->gain, all = whole->seen - whole->gain;
    int64_t in_mpi = member->mpi_seen - member->mpi_gain;
    for (size_t i = 0; i <= history->open; i++)
        history->in_spans[member->column][i] =
            before ? tpi_scale_ticks(before, history->in_spans[0][i], all) : 0;
    for (size_t i = 0; i < history->kept; i++) {
        int64_t step = history->in_singles[0][i].all;
        history->in_singles[member->column][i] =
            (tpi_step_ticks){before ? tpi_scale_ticks(before, step, all) : 0,
                             in_mpi ? tpi_scale_ticks(in_mpi, step, all) : 0};
    }
}

/* A member must be twice as heavy as the one whose column it takes, so that equals do not swap. */
void tpi_history_choose(tpi_history *history, tpi_roster *roster) {
    tpi_member *members = roster->members;
    int64_t horizon = members->usual ? members->seen / members->usual : 0, floor = 0;
    for (size_t c = 1; c < history->columns; c++)
        if (members[history->owners[c]].is_vague) {
            members[history->owners[c]].column = 0;
            history->owners[c] = 0;
        }
    for (size_t i = 1; i < roster->count; i++) {
        tpi_member *member = &members[i];
        int64_t weight = weight_of(member, horizon);
        size_t above = members[member->parent].column;
        if (TPI_LIKELY(weight <= 2 * floor || member->column) || member->is_vague ||
            member->depth > DEEPEST || (member->parent && !above))
            continue;
        size_t column = history->columns < TPI_COLUMNS ? history->columns++
                                                       : lightest(history, members, above, horizon);
        tpi_member *loser = history->owners[column] ? &members[history->owners[column]] : NULL;
        floor = loser ? weight_of(loser, horizon) : floor;
        if (!column || weight <= 2 * floor)
            continue;
        if (loser)
            loser->column = 0;
        member->column = (uint8_t)column;
        history->owners[column] = (uint16_t)i;
        fill_past(history, member, members);
    }
}

void tpi_history_add_to_span(tpi_history *history, const tpi_roster *roster) {
    history->spans[history->open].in_mpi += roster->members[0].mpi_gain;
    for (size_t c = 0; c < history->columns; c++)
        history->in_spans[c][history->open] += roster->members[history->owners[c]].gain;
}

void tpi_history_keep_step(tpi_history *history, const tpi_roster *roster, tpi_kept_step step,
                           int64_t own) {
    size_t at = step.step && history->kept > TPI_SAMPLED_STEPS ? history->worst : history->kept++;
    int64_t most = TPI_MAX(roster->members[0].gain - own, 0);
    history->singles[at] = step;
    for (size_t c = 0; c < history->columns; c++) {
        const tpi_member *member = &roster->members[history->owners[c]];
        int64_t all = TPI_MIN(member->gain, most);
        history->in_singles[c][at] = (tpi_step_ticks){all, TPI_MIN(member->mpi_gain, all)};
    }
    history->worst = 1;
    for (size_t i = 2; i < history->kept; i++)
        if (history->singles[i].ticket > history->singles[history->worst].ticket)
            history->worst = i;
}

void tpi_history_note(tpi_history *history, tpi_gauges *gauges) {
    tpi_step_span *span = &history->spans[history->open];
    span->queued = gauges->queued;
    span->resident_bytes = gauges->resident_bytes;
    for (size_t a = 0; a < gauges->arena_count; a++) {
        span->arena_bytes[a] = gauges->arenas[a].bytes;
        for (size_t i = 0; gauges->arenas[a].is_newcomer && i < history->open; i++)
            history->spans[i].arena_bytes[a] = -1;
        gauges->arenas[a].is_newcomer = false;
    }
}

static void widen(tpi_history *history) {
    for (size_t i = 1; i <= TPI_SPANS / 2; i++) {
        tpi_step_span first = history->spans[2 * i - 1], *both = &history->spans[i];
        *both = history->spans[2 * i];
        both->in_mpi += first.in_mpi;
        both->synchronizing += first.synchronizing;
        if (first.slowest.ticks >= both->slowest.ticks && first.slowest.step)
            both->slowest = first.slowest;
        for (size_t c = 0; c < history->columns; c++)
            history->in_spans[c][i] = history->in_spans[c][2 * i - 1] + history->in_spans[c][2 * i];
    }
    history->open = TPI_SPANS / 2;
    history->shift++;
}

void tpi_history_close_span(tpi_history *history) {
    if (history->open == TPI_SPANS - 1)
        widen(history);
    tpi_step_span *span = &history->spans[++history->open];
    *span = span[-1];
    span->synchronizing = span->in_mpi = 0;
    memset(&span->slowest, 0, sizeof span->slowest);
    for (size_t c = 0; c < history->columns; c++)
        history->in_spans[c][history->open] = 0;
}
