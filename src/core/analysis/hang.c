#include "core/analysis/hang.h"

#include "core/analysis/hang_words.h"

#include <string.h>

/* With no hang_seconds, a wait is a hang if it is this long, and so many times the run's usual. A
 * launcher takes more than a second to end a job in which one rank has crashed. A long run may also
 * be killed in a phase that it has not had before, so the wait must be a share of it, or long. */
#define LEAST_SECONDS 2.0
#define TIMES_THE_USUAL 4.0
#define SHARE_OF_RUN 0.1
#define LONG_SECONDS 60.0
/* A rank that has been still for this share of the time may be about to join the hang. */
#define HALTING_SHARE 0.25
/* That become findings. Each copies the list of those before it. */
enum { MOST_STALLS = 64 };

static double setting_of(const tpi_hangs *hangs) {
    double seconds = 0;
    for (size_t i = 0; i < hangs->stance_count; i++)
        seconds = TPI_MAX(seconds, hangs->stances[i].hang_seconds);
    return seconds;
}

/* The first stretch has the start-up, and time alone may cut a hang into stretches. */
static double guess_seconds(const tpi_profile *profile) {
    const tpi_series *series = &profile->series;
    double usual = 0;
    for (size_t i = 0; i < profile->hangs.stance_count; i++)
        usual = TPI_MAX(usual, profile->hangs.stances[i].usual_seconds);
    for (size_t i = series->count > 1; i < series->count; i++)
        if (strcmp(series->stretches[i].cut, TPI_CUT_BY_TIME) != 0)
            usual = TPI_MAX(usual, series->stretches[i].slowest.seconds);
    double share = TPI_MIN(SHARE_OF_RUN * profile->meta.seconds.max, LONG_SECONDS);
    return TPI_MAX(TPI_MAX(LEAST_SECONDS, share), TIMES_THE_USUAL * usual);
}

static bool is_halting(const tpi_wait_graph *graph, double seconds) {
    for (size_t node = 0; node < graph->ranks; node++)
        if (graph->nodes[node].standing == TPI_STANDS_MOVING &&
            graph->nodes[node].stance->still_seconds >= HALTING_SHARE * seconds)
            return true;
    return false;
}

/* How long the ranks that are caught in it have all been still; 0 if none has for long enough.
 * Without the setting, only a wait in MPI counts: a long call of the program's own may be work. */
static double length_of(const tpi_wait_graph *graph, const tpi_suspicion *blame, double seconds,
                        bool is_asked) {
    double shortest = 0;
    bool counts = false;
    for (size_t node = 0; node < graph->ranks; node++) {
        double still = graph->nodes[node].stance->still_seconds;
        if (still < seconds || !(blame->is_held[node] || blame->is_blamed[node]))
            continue;
        shortest = shortest > 0 ? TPI_MIN(shortest, still) : still;
        counts |= is_asked || blame->is_held[node];
    }
    return counts ? shortest : 0;
}

static int lowest_absent(const tpi_wait_graph *graph) {
    size_t rank = 0;
    while (rank < graph->ranks && (size_t)graph->nodes[rank].stance->rank == rank)
        rank++;
    return (int)rank;
}

static void describe(tpi_hang *hang, tpi_pool *pool, const tpi_wait_graph *graph,
                     const tpi_suspicion *blame) {
    const tpi_stance *stance = graph->nodes[blame->suspects->node].stance;
    const tpi_thread_stance *thread = stance ? tpi_chief_thread(stance) : NULL;
    bool is_known = stance && (blame->kind != TPI_HANG_SILENT || *stance->ended_by);
    tpi_text text = {0};
    tpi_put_blame(&text, graph, blame);
    hang->text = text.failed || graph->pool->failed ? NULL : tpi_pool_string(pool, text.data);
    hang->where = is_known && thread ? thread->where : "";
    hang->step = is_known ? stance->step : 0;
    if (graph->job_ranks > 1)
        hang->rank = stance ? stance->rank : lowest_absent(graph);
    tpi_text_release(&text);
}

tpi_hang tpi_judge_hang(tpi_profile *profile, tpi_hang_case what, bool *is_sure) {
    tpi_pool scratch = {0};
    tpi_wait_graph graph = {
        .pool = &scratch, .job_ranks = profile->meta.job_ranks, .is_from_files = !what.is_live};
    tpi_hang hang = {.where = "", .rank = -1};
    double setting = setting_of(&profile->hangs);
    double seconds = setting > 0 ? setting : guess_seconds(profile);
    if (tpi_wait_graph_build(&graph, &profile->hangs, seconds, what.is_one_node) &&
        !(what.is_live && is_halting(&graph, seconds))) {
        tpi_suspicion blame = tpi_blame_find(&graph);
        *is_sure = !what.is_one_node || blame.kind == TPI_HANG_CYCLE ||
                   blame.kind == TPI_HANG_SILENT || blame.kind == TPI_HANG_STUCK;
        if (blame.kind && (*is_sure || graph.nodes[0].stance->rank == 0))
            hang.seconds = length_of(&graph, &blame, seconds, setting > 0);
        if (hang.seconds > 0)
            describe(&hang, &profile->pool, &graph, &blame);
    }
    tpi_wait_graph_release(&graph);
    tpi_pool_release(&scratch);
    return hang;
}

/* A timer's name may have slashes of its own. */
static size_t timer_at(const tpi_profile *profile, const char *where) {
    size_t found = TPI_NONE;
    for (size_t i = 0; i < profile->timer_count && *where; i++) {
        const tpi_timer *timer = &profile->timers[i];
        size_t length = timer->parent == found ? strlen(timer->name) : 0;
        if (length && strncmp(where, timer->name, length) == 0 && strchr("/", where[length])) {
            where += length + (where[length] == '/');
            found = i;
        }
    }
    return found;
}

static void add_finding(tpi_inquiry *inquiry, const tpi_hang *hang, const char *before,
                        const char *after) {
    char *words = tpi_pool_string(&inquiry->scratch, hang->text);
    if (!words)
        return;
    for (char *end = words; (end = strchr(end, '\n'));)
        *end = ' ';
    tpi_find(inquiry,
             (tpi_finding){.kind = TPI_HANG,
                           .timer = timer_at(inquiry->profile, hang->where),
                           .rank = hang->rank,
                           .step = hang->step,
                           .seconds = hang->seconds},
             "%s%s%s %s", before, TPI_TIME_WORDS(hang->seconds), after, words);
}

/* Where most files are missing, that is likelier the reader's choice than the ranks' death. */
void tpi_find_hangs(tpi_inquiry *inquiry) {
    tpi_profile *profile = inquiry->profile;
    const tpi_hangs *hangs = &profile->hangs;
    bool is_sure = false;
    bool has_verdict = false;
    for (size_t i = 0; i < hangs->stall_count; i++) {
        const tpi_hang *stall = &hangs->stalls[i];
        if (!stall->unresolved && i < MOST_STALLS)
            add_finding(inquiry, stall, "The run stalled for ", ", and then went on. At the time:");
        else if (stall->unresolved && !has_verdict)
            add_finding(inquiry, stall, TPI_NO_PROGRESS, ".");
        has_verdict |= stall->unresolved;
    }
    if (has_verdict ||
        hangs->stance_count * (hangs->has_all_files ? 2 : 1) < TPI_MAX(profile->meta.job_ranks, 1))
        return;
    tpi_hang hang = tpi_judge_hang(profile, (tpi_hang_case){0}, &is_sure);
    if (hang.text)
        add_finding(inquiry, &hang, TPI_NO_PROGRESS, ".");
}

void tpi_drop_echoes_of_hangs(tpi_inquiry *inquiry) {
    tpi_profile *profile = inquiry->profile;
    double stalled = 0;
    size_t kept = 0;
    for (size_t i = 0; i < profile->finding_count; i++)
        if (strcmp(profile->findings[i].kind, TPI_HANG) == 0)
            stalled += profile->findings[i].seconds;
    for (size_t i = 0; i < profile->finding_count; i++) {
        const tpi_finding *finding = &profile->findings[i];
        bool is_waiting = strcmp(finding->kind, TPI_IMBALANCE) == 0 ||
                          strcmp(finding->kind, TPI_COMMUNICATION) == 0;
        if (!is_waiting || finding->seconds >= 2 * stalled)
            profile->findings[kept++] = *finding;
    }
    profile->finding_count = kept;
}
